package testimages

import (
	"image"
	"math"
)

// A Grain describes noise as cameras deliver it, before any compression. Deviations are
// in 8-bit levels.
type Grain struct {
	// Luma is the deviation of the part that is the same in red, green and blue, and Chroma
	// that of the part that differs.
	Luma, Chroma float64
	// LumaBlur and ChromaBlur are the deviations, in pixels, of the Gaussians that make the
	// two parts correlated. 0 leaves a part white.
	LumaBlur, ChromaBlur float64
	// Slope makes the noise depend on brightness: it is 2^Slope times as strong at white
	// as at black.
	Slope float64
	// Patchy makes it stronger in some places than in others, as a camera's own denoising
	// does. It is the deviation of the logarithm of the strength.
	Patchy float64
}

// Camera adds a grain, and clips.
func Camera(g Grain) Degradation {
	return func(img image.Image, seed uint64) image.Image {
		s, size := newSamples(img), img.Bounds().Size()
		layers, luma := min(s.stride/s.size, 3), field(size, g.LumaBlur, seed)
		var chroma [][]float32
		for c := range uint64(layers / 3 * 3) {
			chroma = append(chroma, field(size, g.ChromaBlur, seed+(c+1)<<40))
		}
		patches := field(size, 5*math.Ceil(min(g.Patchy, 1)), seed+4<<40)
		i := -1
		return s.change(func(v float64) float64 {
			i++
			noise := g.Luma * float64(luma[i/layers])
			if chroma != nil {
				noise += g.Chroma * float64(chroma[i%layers][i/layers])
			}
			return v + noise/255*math.Exp(g.Slope*math.Ln2*(v-0.5)+g.Patchy*float64(patches[i/layers]))
		})
	}
}

// field returns blurred Gaussian noise with a deviation of 1, row after row.
func field(size image.Point, blur float64, seed uint64) []float32 {
	radius, r := int(math.Ceil(2.5*blur)), random(seed, 'f')
	taps, squares := make([]float64, 2*radius+1), 0.0
	for i := range taps {
		d := float64(i-radius) / max(blur, 1e-9)
		taps[i] = math.Exp(-d * d / 2)
		squares += taps[i] * taps[i]
	}
	w, h := size.X+2*radius, size.Y+2*radius
	values := make([]float32, w*h)
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	// Each pass filters the rows and transposes.
	for range 2 {
		out := make([]float32, (w-2*radius)*h)
		for y := range h {
			for x := range w - 2*radius {
				var sum float64
				for i, v := range values[y*w+x:][:len(taps)] {
					sum += taps[i] * float64(v)
				}
				out[x*h+y] = float32(sum / math.Sqrt(squares))
			}
		}
		values, w, h = out, h, w-2*radius
	}
	return values
}
