package kernels

import "slices"

// Least sets dst(x, y) to the least of n samples of src, which start at (x, y) and lie
// step elements of Pix apart: 1 along a row, Stride down a column.
func Least(dst, src Plane, n, step int) { extreme(opLeast, dst, src, n, step) }

// Greatest is [Least] for the greatest.
func Greatest(dst, src Plane, n, step int) { extreme(opGreatest, dst, src, n, step) }

func extreme(o op, dst, src Plane, n, step int) {
	if dst.W <= 0 || dst.H <= 0 {
		return
	}
	if n < 1 || step < 0 {
		panic("kernels: no samples, or a negative step")
	}
	if !plain() {
		refer(src.Pix, src.Stride, dst.W+(n-1)*step, dst.H)
		(&call{n: n, step: step}).over(o, dst, src)
		return
	}
	for y := range dst.H {
		out := dst.Row(y)
		copy(out, src.Row(y))
		for i := 1; i < n; i++ {
			for x, v := range src.Pix[y*src.Stride+i*step:][:len(out)] {
				if o == opLeast {
					out[x] = min(out[x], v)
				} else {
					out[x] = max(out[x], v)
				}
			}
		}
	}
}

// WindowMedian sets dst(x, y) to the median of the size×size window of src that starts
// at (x, y). The size is 3 or 5.
func WindowMedian(dst, src Plane, size int) {
	o, ok := map[int]op{3: opWindowMedian3, 5: opWindowMedian5}[size]
	if !ok {
		panic("kernels: a median's size is 3 or 5")
	}
	if dst.W <= 0 || dst.H <= 0 {
		return
	}
	if !plain() {
		refer(src.Pix, src.Stride, dst.W+size-1, dst.H+size-1)
		planes := [6]Plane{dst}
		for row := range size {
			planes[1+row] = src.View(0, row, dst.W, dst.H)
		}
		new(call).over(o, planes[:1+size]...)
		return
	}
	var memory [25]float32
	window := memory[:size*size]
	for y := range dst.H {
		for x := range dst.W {
			for row := range size {
				copy(window[row*size:], src.Row(y + row)[x:x+size])
			}
			slices.Sort(window)
			dst.Row(y)[x] = window[len(window)/2]
		}
	}
}

// AddComparison adds (a−b)×scale, held within ±limit, to dst.
func AddComparison(dst, a, b Plane, scale, limit float32) {
	if !plain() {
		(&call{scalars: [8]float32{scale, -limit, limit}}).over(opAddComparison, dst, a, b)
		return
	}
	for y := range dst.H {
		out, a, b := dst.Row(y), a.Row(y), b.Row(y)
		for x := range out {
			out[x] += clamp((a[x]-b[x])*scale, -limit, limit)
		}
	}
}
