package kernels

import "unsafe"

// A Bend is one tap of a steered filter: the pixels at an offset and at its opposite, less
// twice the one between them.
type Bend struct{ X, Y int }

// A steerTap is a bend, and up to four cells of its table, laid out as the assembly loads them.
// At position (t, u), a cell's value is a + b×t + (c + d×t)×u.
type steerTap struct {
	a, b, c, d    [steerCells]float32
	ahead, behind int64 // in bytes
}

// steerCells is how many cells of a table one shuffle of bytes looks up.
const steerCells = 4

// Steer sets dst to base plus each bend of src times its own table of the same two gates. The
// tables follow each other, and in each the first gate varies fastest. src is larger than dst by the
// same margin on every side, which covers the bends. A zero Plane as base stands for 0, and base
// may be dst. Tables of 3×3 knots are the fastest.
func Steer(dst, base, src Plane, bends []Bend, tables []float32, g, h Gate, scratch *Buffer) {
	if dst.W <= 0 || dst.H <= 0 {
		return
	}
	margin := (src.W - dst.W) / 2
	refer(src.Pix, src.Stride, src.W, dst.H+2*margin)
	taps := unsafe.Slice((*steerTap)(unsafe.Pointer(&scratch.Floats(len(bends) * int(unsafe.Sizeof(steerTap{})/4))[0])), len(bends))
	across, cells := g.Knots-1, (g.Knots-1)*(h.Knots-1)
	for first := 0; first < cells; first += steerCells {
		for i, bend := range bends {
			if max(bend.X, -bend.X, bend.Y, -bend.Y) > margin {
				panic("kernels: a bend reaches past the margin")
			}
			tap, offset := &taps[i], int64(4*(bend.Y*src.Stride+bend.X))
			*tap = steerTap{ahead: offset, behind: -offset}
			for k := range min(steerCells, cells-first) {
				x, y := (first+k)%across, (first+k)/across
				below, above := tables[(i*h.Knots+y)*g.Knots+x:], tables[(i*h.Knots+y+1)*g.Knots+x:]
				t, u, rise := float32(x), float32(y), above[0]-below[0]
				tap.d[k] = above[1] - below[1] - rise
				tap.b[k], tap.c[k] = below[1]-below[0]-u*tap.d[k], rise-t*tap.d[k]
				tap.a[k] = below[0] - t*tap.b[k] - u*rise
			}
		}
		steer(dst, base.or(zeros, dst), src, margin, taps, g, h, first)
		base = dst
	}
}

// steer adds the part of the pixels that lie in the taps' cells, of which the first is given.
func steer(dst, base, src Plane, margin int, taps []steerTap, g, h Gate, first int) {
	if !plain() {
		c := call{table: &taps[0].a[0], n: len(taps), sums: [12]float32{float32(g.Knots - 1), float32(first)}}
		g.arguments(c.scalars[:])
		h.arguments(c.scalars[4:])
		c.over(opSteer, dst, base, src.Inset(margin), g.Map, h.Map)
		return
	}
	sign, last := g.sign(), limit(g.Knots)
	for y := range dst.H {
		out, base, gate := dst.Row(y), base.Row(y), g.Map.Row(y)
		h.positions(y, func(x int, u float32) {
			t, at, sum := position(gate[x], sign, g.Scale, g.Offset, last), (y+margin)*src.Stride+x+margin, base[x]
			if k := int(t) + (g.Knots-1)*int(u) - first; k >= 0 && k < steerCells {
				for i := range taps {
					tap, step := &taps[i], int(taps[i].ahead/4)
					sum += (src.Pix[at+step] + src.Pix[at-step] - 2*src.Pix[at]) * (tap.a[k] + tap.b[k]*t + (tap.c[k]+tap.d[k]*t)*u)
				}
			}
			out[x] = sum
		})
	}
}

// The weights of the middle row, and of those beside it, in [Tensor]'s central differences. They
// make the gradient's direction nearly exact.
const tensorMiddle, tensorSide = 0.31, 0.095

// Tensor takes the gradient (dx, dy) of src, which is a pixel larger on every side. It sets energy
// to dx² + dy², and lean to dx² − dy², or if diagonal to 2×dx×dy.
func Tensor(energy, lean, src Plane, diagonal bool) {
	w, h := energy.W, energy.H
	if !plain() && w > 0 && h > 0 {
		refer(src.Pix, src.Stride, w+2, h+2)
		c := call{scalars: [8]float32{tensorMiddle, tensorSide}}
		o := opTensor
		if diagonal {
			o = opTensorDiagonal
		}
		c.over(o, energy, lean, src, src.View(0, 1, w, h), src.View(0, 2, w, h))
		return
	}
	for y := range h {
		energy, lean, above, row, below := energy.Row(y), lean.Row(y), src.Row(y), src.Row(y+1), src.Row(y+2)
		for x := range energy {
			falling, rising := below[x+2]-above[x], above[x+2]-below[x]
			dx := tensorMiddle*(row[x+2]-row[x]) + tensorSide*(falling+rising)
			dy := tensorMiddle*(below[x+1]-above[x+1]) + tensorSide*(falling-rising)
			if energy[x], lean[x] = dx*dx+dy*dy, dx*dx-dy*dy; diagonal {
				lean[x] = 2 * dx * dy
			}
		}
	}
}
