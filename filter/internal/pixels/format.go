package pixels

// Huge bounds every sample, far enough from overflow that squares can be summed.
const Huge = 1e6

// Float is the Depth of floating-point images.
const Float = 32

// A Format says how an image's samples are stored.
type Format struct {
	Colour bool
	Depth  int     // 8, 16 or Float
	Unit   float32 // the floating-point sample that stands for 1
}

// Layers is the number of planes that an image of this format has.
func (f Format) Layers() int {
	if f.Colour {
		return 3
	}
	return 1
}

// Peak is the stored value that stands for 1.
func (f Format) Peak() float64 {
	if f.Depth == Float {
		return float64(f.Unit)
	}
	return float64(int(1)<<f.Depth - 1)
}
