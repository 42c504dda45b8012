package kernels

import "unsafe"

// Lines are every second column of a diffusion system, whose row for a pixel is
// Mass×y + Σ k×(y − neighbour's y). No two of them touch, so each can be solved exactly,
// given the columns between them. Those are passed as a plane "sides", one wider, in which
// the neighbours of x are x and x+1.
type Lines struct {
	Mass, Left, Right Plane // W×H
	Down              Plane // k on each pixel's upper edge, and the last one's lower: W×(H+1)
	Inverse           Plane // of the pivots, which Factor sets: W×H
}

// View returns w of the lines, starting at x.
func (l Lines) View(x, w int) Lines { return l.part(x, 0, w, l.Mass.H) }

// Rows returns h rows of the lines, starting at y.
func (l Lines) Rows(y, h int) Lines { return l.part(0, y, l.Mass.W, h) }

func (l Lines) part(x, y, w, h int) Lines {
	return Lines{l.Mass.View(x, y, w, h), l.Left.View(x, y, w, h), l.Right.View(x, y, w, h), l.Down.View(x, y, w, h+1), l.Inverse.View(x, y, w, h)}
}

// leastPivot lets a column of padding, which is all zeros, solve to zeros.
const leastPivot = 1e-20

// Factor eliminates down each line. It tracks what a pivot has beyond the coupling below, and
// so never subtracts: a small mass survives beside large couplings. scratch is one row.
func (l Lines) Factor(scratch []float32) {
	w, h := l.Mass.W, l.Mass.H
	carry := scratch[:w]
	clear(carry)
	if !plain() {
		(&call{scalars: [8]float32{leastPivot}}).over(opFactorLines, l.Inverse, Plane{Pix: carry}, l.Mass, l.Left, l.Right, l.Down, l.Down.View(0, 1, w, h))
		return
	}
	for y := range h {
		inverse, mass, left, right, up, down := l.Inverse.Row(y), l.Mass.Row(y), l.Left.Row(y), l.Right.Row(y), l.Down.Row(y), l.Down.Row(y+1)
		for x := range inverse {
			excess := mass[x] + left[x] + right[x] + leastPivot + up[x]*carry[x]
			inverse[x] = 1 / (excess + down[x])
			carry[x] = excess * inverse[x]
		}
	}
}

// Solve sets u to the lines' solution for the right side b. u has one more row above and below,
// which it only reads. A zero Plane as sides stands for 0.
func (l Lines) Solve(u, b, sides Plane) {
	w, h := l.Mass.W, l.Mass.H
	left, right, own, alone := l.Left, l.Right, u.View(0, 1, w, h), sides.Pix == nil
	if alone {
		sides = sides.or(zeros, Plane{W: w + 1, H: h})
		left, right = sides, sides
	}
	if !plain() {
		if refer(sides.Pix, sides.Stride, w+1, h); alone {
			new(call).over(opDescendAlone, own, u, b, l.Down, l.Inverse)
		} else {
			new(call).over(opDescendLines, own, u, b, left, right, sides, l.Down, l.Inverse)
		}
		c := call{w: w, h: h}
		for i, p := range [...]Plane{own, u.View(0, 2, w, h), l.Down.View(0, 1, w, h), l.Inverse} {
			c.planes[i] = refer(p.Pix, p.Stride, w, h).upwards(h)
		}
		c.run(opAscendLines)
		return
	}
	for y := range h {
		out, above, b, left, right, sides, up, inverse := own.Row(y), u.Row(y), b.Row(y), left.Row(y), right.Row(y), sides.Row(y), l.Down.Row(y), l.Inverse.Row(y)
		for x := range out {
			out[x] = (b[x] + left[x]*sides[x] + right[x]*sides[x+1] + up[x]*above[x]) * inverse[x]
		}
	}
	for y := h - 1; y >= 0; y-- {
		out, below, down, inverse := own.Row(y), u.Row(y+2), l.Down.Row(y+1), l.Inverse.Row(y)
		for x := range out {
			out[x] += down[x] * inverse[x] * below[x]
		}
	}
}

// upwards refers to the same h rows, last first.
func (r ref) upwards(h int) ref { return ref{unsafe.Add(r.first, (h-1)*r.stride), -r.stride} }

// Product sets dst to the lines' rows of the system times u, and returns its inner product
// with u. u has one more row above and below.
func (l Lines) Product(dst, u, sides Plane) (sum float64) {
	w, h := l.Mass.W, l.Mass.H
	if !plain() {
		refer(sides.Pix, sides.Stride, w+1, h)
		refer(u.Pix, u.Stride, w, h+2)
		c := call{step: u.Stride}
		c.over(opMultiplyLines, dst, u, l.Mass, l.Left, l.Right, sides, l.Down, l.Down.View(0, 1, w, h))
		return float64(c.sums[0])
	}
	for y := range h {
		out, above, centre, below, sides := dst.Row(y), u.Row(y), u.Row(y+1), u.Row(y+2), sides.Row(y)
		mass, left, right, up, down := l.Mass.Row(y), l.Left.Row(y), l.Right.Row(y), l.Down.Row(y), l.Down.Row(y+1)
		for x := range out {
			own := centre[x]
			out[x] = mass[x]*own + left[x]*(own-sides[x]) + right[x]*(own-sides[x+1]) + up[x]*(own-above[x]) + down[x]*(own-below[x])
			sum += float64(own * out[x])
		}
	}
	return sum
}

// Inflow is [Split] of what the sides add to the lines' right side. It reads twice as many
// columns as even has.
func (l Lines) Inflow(even, odd, sides Plane) {
	w, h := 2*even.W, even.H
	l.Left, l.Right, sides = l.Left.View(0, 0, w, h), l.Right.View(0, 0, w, h), sides.View(0, 0, w+1, h)
	done := pairs(opSplitInflow, even, odd, w, l.Left, l.Right, sides, sides.View(1, 0, w, h))
	for y := 0; y < h && done < even.W; y++ {
		left, right, sides := l.Left.Row(y), l.Right.Row(y), sides.Row(y)
		for x := 2 * done; x < w; x += 2 {
			even.Row(y)[x/2] = left[x]*sides[x] + right[x]*sides[x+1]
			odd.Row(y)[x/2] = left[x+1]*sides[x+1] + right[x+1]*sides[x+2]
		}
	}
}

// pairs runs a kernel on as many whole vectors of column pairs as w columns have, and
// returns the number of those pairs.
func pairs(o op, even, odd Plane, w int, whole ...Plane) int {
	tier := Current()
	if tier == AVX512 && w/2%widest >= AVX2.lanes() {
		tier = AVX2 // which leaves less to plain Go
	}
	if tier == Go || w/2 < tier.lanes() || even.H == 0 {
		return 0
	}
	c := call{w: w / 2 / tier.lanes() * tier.lanes(), h: even.H}
	c.planes[0], c.planes[1] = refer(even.Pix, even.Stride, c.w, c.h), refer(odd.Pix, odd.Stride, c.w, c.h)
	for i, p := range whole {
		c.planes[2+i] = refer(p.Pix, p.Stride, 2*c.w, c.h)
	}
	c.dispatch(tier, o)
	return c.w
}

// Split deals the columns of src to even and odd in turn.
func Split(even, odd, src Plane) {
	done := pairs(opSplitColumns, even.View(0, 0, even.W, src.H), odd, src.W, src)
	for y := 0; y < src.H && 2*done < src.W; y++ {
		in, halves := src.Row(y), [2][]float32{even.Row(y), odd.Row(y)}
		for x := 2 * done; x < len(in); x++ {
			halves[x&1][x>>1] = in[x]
		}
	}
}

// Merge sets dst to base plus the columns of even and odd in turn. A zero Plane as base
// stands for 0.
func Merge(dst, base, even, odd Plane) {
	base = base.or(zeros, dst)
	done := pairs(opMergeColumns, even.View(0, 0, even.W, dst.H), odd, dst.W, dst, base)
	for y := 0; y < dst.H && 2*done < dst.W; y++ {
		out, base, halves := dst.Row(y), base.Row(y), [2][]float32{even.Row(y), odd.Row(y)}
		for x := 2 * done; x < len(out); x++ {
			out[x] = base[x] + halves[x&1][x>>1]
		}
	}
}
