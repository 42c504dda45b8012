package feature

import "example.com/ssvr.git/kernels"

// A Survey is a [Statistic] of several numbers, such as a noise spectrum or a JPEG's grid
// and quantisers. Where a recipe uses it as one number, that is the first.
type Survey interface {
	Map
	// Survey returns at least one number for w×h inputs, of which it reads what it needs.
	Survey(w, h int, read Reader) []float32
}

// A Spectrum is a survey that has a level for each band of a DCT. As the scale of a gate
// on bands, it gives each band its own.
type Spectrum interface {
	Survey
	// Bands sets dst's (horizontal, vertical) to the level of that band, for square
	// blocks of dst's size whose pixels lie a dilation apart.
	Bands(dst Plane, numbers []float32, dilation int)
}

// A ByChannel survey has a run of numbers for each channel, so that it can weigh them together
// and is taken only once.
type ByChannel interface {
	Survey
	// Start returns where the numbers for a channel begin.
	Start(channel string) int
}

// An Informed map is a [Local] one whose first input is a [Survey], and which knows
// where it lies in the image.
type Informed interface {
	Map
	// Reads names the feature that its first input must be.
	Reads() string
	Radius() int
	// FillAt is Local's Fill. The survey is not among the planes.
	FillAt(dst Plane, in []Plane, at Place, scratch *kernels.Buffer)
}

// A Place is what an [Informed] map knows besides its planes.
type Place struct {
	X, Y    int       // of dst's top left pixel, which may lie outside the image
	Numbers []float32 // the survey's
}

// Numeric reports whether a map is the same all over the image: a [Statistic] or a [Survey].
func Numeric(m Map) bool {
	switch m.(type) {
	case Statistic, Survey:
		return true
	}
	return false
}
