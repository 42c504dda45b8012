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

// DivideDamped sets dst to a/(b + least + weight×level²). A zero Plane as b stands for 0.
func DivideDamped(dst, a, b, level Plane, weight, least float32) {
	b = b.or(zeros, dst)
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
