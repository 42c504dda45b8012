package kernels

import "unsafe"

// MaxPatch is the largest patch of [Affinity].
const MaxPatch = 15

// Overrun is the most that [Affinity] reads or writes past the end of a row.
const Overrun = widest - 1

// Affinity sets dst to max(0, 1 − sharpness×d)⁴, which is close to exp(−4×sharpness×d), where d
// is the sum of (a−b)² over the patch that starts at the pixel. The patch's side is odd.
// It works on whole vectors: see [Overrun].
func Affinity(dst, a, b, sharpness Plane, patch int) {
	if dst.W <= 0 || dst.H <= 0 {
		return
	}
	if o := affinityOps[patch]; o == 0 {
		panic("kernels: no Affinity has this patch")
	} else if !plain() {
		w, grown := roundUp(dst.W, widest), patch-1
		c := call{n: w / widest, h: dst.H}
		c.planes[0], c.planes[1] = refer(dst.Pix, dst.Stride, w, c.h), refer(sharpness.Pix, sharpness.Stride, w, c.h)
		c.planes[2], c.planes[3] = refer(a.Pix, a.Stride, w+grown, c.h+grown), refer(b.Pix, b.Stride, w+grown, c.h+grown)
		c.run(o)
		return
	}
	dst.Fill(0)
	for y := range dst.H + patch - 1 {
		a, b := a.Pix[y*a.Stride:], b.Pix[y*b.Stride:]
		for x := range dst.W {
			var sum float32
			for i, v := range a[x:][:patch] {
				sum += (v - b[x+i]) * (v - b[x+i])
			}
			for row := max(y-patch+1, 0); row <= min(y, dst.H-1); row++ {
				dst.Pix[row*dst.Stride+x] += sum
			}
		}
	}
	for y := range dst.H {
		out, sharpness := dst.Row(y), sharpness.Row(y)
		for x, d := range out {
			t := clamp(1-sharpness[x]*d, 0, 1)
			out[x] = t * t * (t * t)
		}
	}
}

// A Pick says where in two planes' Pix the weights and the values of the top left pixel lie.
type Pick struct{ Weight, Value int }

// Gather adds each pick's values, times its weights, to sum, and the weights to total.
func Gather(sum, total, weights, values Plane, picks []Pick) {
	if sum.W <= 0 || sum.H <= 0 || len(picks) == 0 {
		return
	}
	if !plain() {
		for _, p := range picks {
			refer(weights.Pix[p.Weight:], weights.Stride, sum.W, sum.H)
			refer(values.Pix[p.Value:], values.Stride, sum.W, sum.H)
		}
		(&call{n: len(picks), table: (*float32)(unsafe.Pointer(&picks[0]))}).over(opGather, sum, total, weights, values)
		return
	}
	for _, p := range picks {
		for y := range sum.H {
			sum, total, values := sum.Row(y), total.Row(y), values.Pix[p.Value+y*values.Stride:]
			for x, w := range weights.Pix[p.Weight+y*weights.Stride:][:len(sum)] {
				sum[x] += w * values[x]
				total[x] += w
			}
		}
	}
}
