package kernels

import "math"

// Ratio sets dst to a/max(b, least).
func Ratio(dst, a, b Plane, least float32) {
	if !plain() {
		(&call{scalars: [8]float32{least}}).over(opRatio, dst, a, b)
		return
	}
	for y := range dst.H {
		out, a, b := dst.Row(y), a.Row(y), b.Row(y)
		for x := range out {
			out[x] = a[x] / max(b[x], least)
		}
	}
}

// Hypot sets dst to √(a²+b²).
func Hypot(dst, a, b Plane) {
	if !plain() {
		new(call).over(opHypot, dst, a, b)
		return
	}
	for y := range dst.H {
		out, a, b := dst.Row(y), a.Row(y), b.Row(y)
		for x := range out {
			out[x] = float32(math.Sqrt(float64(a[x]*a[x] + b[x]*b[x])))
		}
	}
}
