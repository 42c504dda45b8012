package kernels

import "math"

// Across filters along rows: dst(x, y) = base(x, y) + Σ taps[i]·src(x + i·step, y).
// A zero Plane as base stands for 0. base may be dst; src may not.
func Across(dst, base, src Plane, taps []float32, step int) {
	convolve(opConvolve, dst, base, src, taps, step)
}

// Down is [Across] along columns.
func Down(dst, base, src Plane, taps []float32, step int) {
	convolve(opConvolve, dst, base, src, taps, step*src.Stride)
}

// MaxWindow is the largest size of [RMS].
const MaxWindow = 33

// RMS sets dst(x, y) to the root mean square of the size×size window of src that
// starts at (x, y). scratch is as wide as dst and as high as src.
func RMS(dst, scratch, src Plane, size int) {
	var mean [MaxWindow]float32
	for i := range size {
		mean[i] = 1 / float32(size*size)
	}
	SumSquares(scratch, src, size, 1)
	convolve(opConvolveRoot, dst, Plane{}, scratch, mean[:size], scratch.Stride)
}

// SumSquares sets dst(x, y) to the sum of the squares of n pixels of src that start at
// (x, y) and lie step apart in its Pix.
func SumSquares(dst, src Plane, n, step int) {
	convolve(opConvolveSquares, dst, Plane{}, src, ones[:n], step)
}

func convolve(o op, dst, base, src Plane, taps []float32, step int) {
	if dst.W <= 0 || dst.H <= 0 {
		return
	}
	base = base.or(zeros, dst)
	if step < 0 {
		panic("kernels: negative step")
	}
	if !plain() {
		refer(src.Pix, src.Stride, dst.W+(len(taps)-1)*step, dst.H)
		(&call{n: len(taps), table: &taps[0], step: step}).over(o, dst, base, src)
		return
	}
	for y := range dst.H {
		out := dst.Row(y)
		copy(out, base.Row(y))
		for i, tap := range taps {
			in := src.Pix[y*src.Stride+i*step:][:len(out)]
			if o == opConvolveSquares {
				for x, v := range in {
					out[x] += v * v
				}
				continue
			}
			for x, v := range in {
				out[x] += tap * v
			}
		}
		if o == opConvolveRoot {
			for x, v := range out {
				out[x] = float32(math.Sqrt(float64(v)))
			}
		}
	}
}

// Gaussian fills an odd number of taps with a centred bell that adds up to 1, and returns them.
func Gaussian(taps []float32, sigma float64) []float32 {
	var total float32
	for i := range taps {
		x := float64(i-len(taps)/2) / sigma
		taps[i] = float32(math.Exp(-x * x / 2))
		total += taps[i]
	}
	for i := range taps {
		taps[i] /= total
	}
	return taps
}
