package kernels

// Divide sets dst to a/b.
func Divide(dst, a, b Plane) {
	if !plain() {
		new(call).over(opDivide, dst, a, b)
		return
	}
	for y := range dst.H {
		out, a, b := dst.Row(y), a.Row(y), b.Row(y)
		for x := range out {
			out[x] = a[x] / b[x]
		}
	}
}

// DivideDamped sets dst to a/(b + least + weight×level²).
func DivideDamped(dst, a, b, level Plane, weight, least float32) {
	if !plain() {
		(&call{scalars: [8]float32{weight, least}}).over(opDivideDamped, dst, a, b, level)
		return
	}
	for y := range dst.H {
		out, a, b, level := dst.Row(y), a.Row(y), b.Row(y), level.Row(y)
		for x := range out {
			out[x] = a[x] / (b[x] + least + weight*level[x]*level[x])
		}
	}
}

// Affinity sets dst to max(0, 1 − sharpness×d)⁴, which is close to exp(−4×sharpness×d), where
// d is the sum of n rows of distances that start at the pixel's own.
func Affinity(dst, distances, sharpness Plane, n int) {
	if dst.W <= 0 || dst.H <= 0 {
		return
	}
	if !plain() {
		refer(distances.Pix, distances.Stride, dst.W, dst.H+n-1)
		(&call{n: n, step: distances.Stride}).over(opAffinity, dst, distances, sharpness)
		return
	}
	Down(dst, Plane{}, distances, ones[:n], 1)
	for y := range dst.H {
		out, sharpness := dst.Row(y), sharpness.Row(y)
		for x, d := range out {
			t := clamp(1-sharpness[x]*d, 0, 1)
			out[x] = t * t * (t * t)
		}
	}
}

// Gather adds two planes of values, each times its weights, to sum, and the weights to total.
func Gather(sum, total Plane, weights, values [2]Plane) {
	if !plain() {
		new(call).over(opGather, sum, total, weights[0], weights[1], values[0], values[1])
		return
	}
	for i := range weights {
		for y := range sum.H {
			sum, total, values := sum.Row(y), total.Row(y), values[i].Row(y)
			for x, w := range weights[i].Row(y)[:len(sum)] {
				sum[x] += w * values[x]
				total[x] += w
			}
		}
	}
}
