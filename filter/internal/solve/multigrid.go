package solve

import (
	"context"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// The columns of a level alternate between those that the next level keeps, and those between them.
const even, odd = 0, 1

// pad is the widest vector.
const pad = 16

// A field is a number for each pixel of a level, with its even columns above its odd ones and zeros above and
// below each half. Rows are whole vectors, so kernels need no tails, and columns of padding solve to zero.
// Nothing lies between rows: what is read beyond the end of one is multiplied by a coupling of 0.
type field struct {
	pix     []float32
	columns int // of the level
	w, h    int // of each half
}

// gap is the number of rows of zeros before, between and after the halves.
const gap = 2

func newField(memory *pixels.Loans, w, h int) field {
	f := field{columns: w, w: ((w+1)/2 + pad - 1) / pad * pad, h: h}
	// Kernels read several fields at one place, which should not fall into one cache set.
	const starts, apart = 8, 8 * pad
	start := len(*memory) % starts * apart
	f.pix = memory.Floats(starts*apart + (2*h+3*gap)*f.w)[start:]
	for i := range 3 {
		clear(f.pix[i*(h+gap)*f.w:][:gap*f.w])
	}
	return f
}

// at returns a rectangle of one half, which may reach into the zeros.
func (f field) at(half, x, y, w, h int) Plane {
	return Plane{Pix: f.pix[(gap+half*(f.h+gap)+y)*f.w+x:], Stride: f.w, W: w, H: h}
}

// shifted returns one half, moved by some columns and rows.
func (f field) shifted(half, x, y int) Plane { return f.at(half, x, y, f.w, f.h) }
func (f field) half(half int) Plane          { return f.shifted(half, 0, 0) }

// rows returns some rows of the two halves, taken as one plane of 2h+gap.
func (f field) rows(y, h int) Plane { return f.at(even, 0, y, f.w, h) }

// write stores a rectangle that starts at (x, y). One that reaches the last column also sets the padding.
func (f field) write(x, y int, src Plane) {
	kernels.Split(f.at(x&1, x/2, y, (src.W+1)/2, src.H), f.at(1-x&1, (x+1)/2, y, src.W/2, src.H), src)
	if x+src.W >= f.columns {
		f.clearFrom(x+src.W, y, src.H)
	}
}

// clearFrom zeroes some rows, from a column on.
func (f field) clearFrom(x, y, rows int) {
	for half := range 2 {
		first := (x + 1 - half) / 2
		for i, p := 0, f.at(half, first, y, f.w-first, rows); p.W > 0 && i < rows; i++ {
			clear(p.Row(i))
		}
	}
}

// A level is the system on every 2ⁿth column. Multigrid that coarsens along one axis and solves lines
// exactly along the other (Schaffer, 1998) follows edges of any contrast, and needs no transposes.
type level struct {
	mass, across, down, inverse field  // across and down are each pixel's left and upper edge
	b, u                        field  // what a cycle takes and gives
	coarser                     *level // or nil
}

func newLevel(memory *pixels.Loans, w, h int) *level {
	l := new(level)
	for _, f := range [...]*field{&l.mass, &l.across, &l.down, &l.inverse, &l.b, &l.u} {
		*f = newField(memory, w, h)
	}
	return l
}

func (l *level) lines(half int) kernels.Lines {
	return kernels.Lines{
		Mass: l.mass.half(half), Left: l.across.half(half), Right: l.across.shifted(1-half, half, 0),
		Down: l.down.at(half, 0, 0, l.down.w, l.down.h+1), Inverse: l.inverse.half(half),
	}
}

// sides returns what lies beside the lines of one half.
func (f field) sides(half int) Plane { return f.at(1-half, half-1, 0, f.w+1, f.h) }

// bordered returns one half with a row of zeros above and below.
func (f field) bordered(half int) Plane { return f.at(half, 0, -1, f.w, f.h+2) }

// A crew shares the work on a level among threads. Each gives up if the context ends.
type crew struct {
	ctx     context.Context
	threads int
}

// leastShare is the number of samples that are worth a thread.
const leastShare = 1 << 15

// strips calls work for runs of a field's columns.
func (c crew) strips(f field, work func(x, w int)) {
	n := max(1, min(parallel.Threads(c.threads), f.w*f.h/leastShare))
	_ = parallel.Bands(c.ctx, n, f.w, (f.w/pad+n-1)/n*pad, work)
}

// bands calls work for runs of rows, and adds up its two sums in an order that does not depend on the threads.
func (c crew) bands(w, h int, work func(y, rows int) (_, _ float64)) (first, second float64) {
	rows := max(1, leastShare/w)
	if h <= rows {
		return work(0, h)
	}
	_ = parallel.Ordered(c.ctx, c.threads, (h+rows-1)/rows, func(i int) (sums [2]float64, _ error) {
		sums[0], sums[1] = work(i*rows, min(rows, h-i*rows))
		return sums, nil
	}, func(_ int, sums [2]float64) { first, second = first+sums[0], second+sums[1] })
	return first, second
}

// each calls work for bands of a field, with the first row and a function that cuts a plane to the band.
func (c crew) each(f field, work func(y int, cut func(Plane) Plane)) {
	c.bands(f.w, f.h, func(y, rows int) (_, _ float64) {
		work(y, func(p Plane) Plane { return p.View(0, y, p.W, rows) })
		return 0, 0
	})
}

// relax solves the lines of one half.
func (c crew) relax(l *level, half int, u, b, sides Plane) {
	c.strips(l.u, func(x, w int) {
		beside := sides
		if sides.Pix != nil {
			beside = sides.View(x, 0, w+1, sides.H)
		}
		l.lines(half).View(x, w).Solve(u.View(x, 0, w, u.H), b.View(x, 0, w, b.H), beside)
	})
}

// coarsen factors a level's lines, and builds the levels above it by eliminating the odd ones. An odd
// pixel follows its left neighbours, its right ones and its own mass in shares that add up to 1.
func (c crew) coarsen(l *level, memory *pixels.Loans) {
	kept, gone, scratch := l.lines(even), l.lines(odd), l.b.half(even)
	c.strips(l.u, func(x, w int) {
		kept.View(x, w).Factor(scratch.Row(0)[x:])
		gone.View(x, w).Factor(scratch.Row(0)[x:])
	})
	if l.u.columns < 3 {
		return
	}
	c.relax(l, odd, l.u.bordered(even), gone.Mass, Plane{})
	// Where mass holds every pixel, errors do not reach across lines, and relaxing is enough.
	if exceeds(l.u.at(even, 0, 0, l.u.columns/2, l.u.h), 0.5) {
		return
	}
	c.relax(l, odd, l.u.bordered(odd), gone.Left, Plane{})
	c.relax(l, odd, l.b.bordered(odd), gone.Right, Plane{})

	next := newLevel(memory, (l.u.columns+1)/2, l.u.h)
	c.each(l.u, func(y int, cut func(Plane) Plane) {
		// Of the odd line after an even one, and of that before it.
		after := func(f field, half, up int) Plane { return cut(f.shifted(half, 0, -up)) }
		before := func(f field, half, up int) Plane { return cut(f.shifted(half, -1, -up)) }
		t := cut(scratch)
		kernels.MultiplyAdd(t, cut(kept.Mass), cut(kept.Left), before(l.u, even, 0), cut(kept.Right), after(l.u, even, 0))
		next.mass.write(0, y, t)
		kernels.MultiplyAdd(t, Plane{}, before(l.across, odd, 0), before(l.b, odd, 0), cut(kept.Left), before(l.u, odd, 0))
		kernels.Mix(t, 0, kernels.Scaled{Weight: 0.5, Plane: t})
		next.across.write(0, y, t)
		// An odd line's edge stiffens a neighbour's as far as both its ends follow that neighbour.
		kernels.AddLesser(t, cut(kept.Down), cut(gone.Down), after(l.u, odd, 0), after(l.u, odd, 1))
		kernels.AddLesser(t, t, before(l.down, odd, 0), before(l.b, odd, 0), before(l.b, odd, 1))
		next.down.write(0, y, t)
	})
	l.coarser = next
	c.coarsen(next, memory)
	next.b.clearFrom(l.u.w, 0, l.u.h)
}

// exceeds reports whether all of a plane lies above a bound. The first rows usually show that it does not.
func exceeds(p Plane, bound float32) bool {
	const rows = 32
	for y := 0; y < p.H; y += rows {
		if least, _ := kernels.Extremes(p.View(0, y, p.W, min(rows, p.H-y)), Plane{}); !(least > bound) {
			return false
		}
	}
	return true
}

// cycle sets u to an approximate solution for b. It is a symmetric, positive definite map, as
// conjugate gradients need. Once the odd lines are solved, only the even ones have a residual.
func (c crew) cycle(l *level) {
	relax := func(half int, sides Plane) { c.relax(l, half, l.u.bordered(half), l.b.half(half), sides) }
	relax(even, Plane{})
	relax(odd, l.u.sides(odd))
	if next := l.coarser; next != nil {
		lines, u := l.lines(even), l.u.half(even)
		c.each(l.u, func(_ int, cut func(Plane) Plane) {
			to := func(half int) Plane { return cut(next.b.at(half, 0, 0, u.W/2, u.H)) }
			kernels.Lines{Left: cut(lines.Left), Right: cut(lines.Right)}.Inflow(to(even), to(odd), cut(l.u.sides(even)))
		})
		c.cycle(next)
		c.each(l.u, func(_ int, cut func(Plane) Plane) {
			kernels.Merge(cut(u), cut(u), cut(next.u.half(even)), cut(next.u.half(odd)))
		})
		relax(odd, l.u.sides(odd))
	}
	relax(even, l.u.sides(even))
}
