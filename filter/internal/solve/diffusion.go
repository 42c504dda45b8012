package solve

import (
	"cmp"
	"context"
	"math"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// A Diffusion is the system Mass×y + Σ k×(y − neighbour's y) = b, with positive masses and couplings
// that are not negative. Its parts may be set concurrently, on rectangles that do not overlap.
type Diffusion struct {
	crew
	w, h   int
	fine   *level // whose b is the residual, and u in turn the preconditioned one and the system times p
	y, p   field
	ready  bool
	memory pixels.Loans
}

// NewDiffusion returns a system for the caller to set up, and to close.
func NewDiffusion(w, h int) *Diffusion {
	d := &Diffusion{w: w, h: h}
	d.fine = newLevel(&d.memory, w, h)
	d.y, d.p = newField(&d.memory, w, h), newField(&d.memory, w, h)
	return d
}

// Close lets later systems reuse the memory.
func (d *Diffusion) Close() { d.memory.Repay() }

// Couple sets the masses of the rectangle that starts at (x, y), and the couplings of each pixel's
// left and upper edge. It comes before the first solve.
func (d *Diffusion) Couple(x, y int, mass, left, top Plane) {
	d.fine.mass.write(x, y, mass)
	d.fine.across.write(x, y, left)
	d.fine.down.write(x, y, top)
}

// Pose sets a rectangle of the right side, and of the guess that the next solve starts from.
func (d *Diffusion) Pose(x, y int, b, guess Plane) {
	d.p.write(x, y, b)
	d.y.write(x, y, guess)
}

// DiffusionTolerance is the default for [Diffusion.Solve].
const DiffusionTolerance = 0.01

// Solve sets dst to the solution, by conjugate gradients with a multigrid cycle as preconditioner. The
// Residual is that cycle's estimate of the RMS error, as a share of the guess's standard deviation or,
// if that is less, of the guess's own error.
func (d *Diffusion) Solve(ctx context.Context, dst Plane, o Options) (Result, error) {
	d.crew = crew{ctx, o.Threads}
	if !d.ready {
		d.fine.across.at(even, 0, 0, 1, d.h).Fill(0)
		d.fine.down.at(even, 0, 0, d.y.w, 1).Fill(0)
		d.fine.down.at(odd, 0, 0, d.y.w, 1).Fill(0)
		d.coarsen(d.fine, &d.memory)
		d.ready = true
	}
	spread := d.spread()
	d.multiply(d.y)
	d.vectors(func(of func(field) Plane) (_, _ float64) {
		kernels.Mix(of(d.fine.b), 0, kernels.Scaled{Weight: 1, Plane: of(d.p)}, kernels.Scaled{Weight: -1, Plane: of(d.fine.u)})
		return 0, 0
	})
	rz, squares := d.precondition()
	run := descent{ctx: ctx, limit: maxCycles, scale: max(spread, squares)}
	run.aim(cmp.Or(o.Tolerance, DiffusionTolerance))
	if run.unfinished(squares) {
		d.p, d.fine.u = d.fine.u, d.p
		squares = run.conjugateGradients(d, rz, squares)
	}
	d.each(d.y, func(_ int, cut func(Plane) Plane) {
		// The last estimate of the error is worth adding.
		for half := range 2 {
			y := cut(d.y.half(half))
			kernels.Mix(y, 0, kernels.Scaled{Weight: 1, Plane: y}, kernels.Scaled{Weight: 1, Plane: cut(d.fine.u.half(half))})
		}
		kernels.Merge(cut(dst), Plane{}, cut(d.y.half(even)), cut(d.y.half(odd)))
	})
	return run.result(squares)
}

// maxCycles is many times what the widest contrast that a stage can have takes.
const maxCycles = 300

// spread returns the guess's sum of squares about its mean, judged by its even columns. A flat guess
// counts as varying by a thousandth of its size, of which float32 still resolves a ten-thousandth.
func (d *Diffusion) spread() float64 {
	y := d.y.at(even, 0, 0, (d.w+1)/2, d.h)
	t, n := d.fine.u.at(even, 0, 0, y.W, y.H), float64(y.W*y.H)
	mean := float64(y.Pix[0]) // near enough to keep the sums from cancelling
	sum, squares := d.bands(y.W, y.H, func(top, rows int) (_, _ float64) {
		band := t.View(0, top, y.W, rows)
		kernels.Mix(band, float32(-mean), kernels.Scaled{Weight: 1, Plane: y.View(0, top, y.W, rows)})
		return kernels.Inner(Plane{}, band)
	})
	mean += sum / n
	return float64(d.w*d.h) * max(squares/n-sum*sum/(n*n), 1e-6*mean*mean, math.SmallestNonzeroFloat32)
}

// vectors runs work on bands of both halves.
func (d *Diffusion) vectors(work func(of func(field) Plane) (_, _ float64)) (first, second float64) {
	return d.bands(d.y.w, 2*d.h+gap, func(y, rows int) (_, _ float64) {
		return work(func(f field) Plane { return f.rows(y, rows) })
	})
}

// multiply sets u to the system times v, and returns their inner product.
func (d *Diffusion) multiply(v field) float64 {
	sum, _ := d.bands(2*v.w, v.h, func(y, rows int) (sum, _ float64) {
		for half := range 2 {
			sum += d.fine.lines(half).Rows(y, rows).Product(d.fine.u.at(half, 0, y, v.w, rows), v.at(half, 0, y-1, v.w, rows+2), v.sides(half).View(0, y, v.w+1, rows))
		}
		return sum, 0
	})
	return sum
}

func (d *Diffusion) precondition() (rz, squares float64) {
	d.cycle(d.fine)
	return d.vectors(func(of func(field) Plane) (_, _ float64) { return kernels.Inner(of(d.fine.b), of(d.fine.u)) })
}

func (d *Diffusion) curvature() float64 { return d.multiply(d.p) }

func (d *Diffusion) advance(alpha float32) (rz, squares float64) {
	d.vectors(func(of func(field) Plane) (_, _ float64) {
		kernels.Mix(of(d.y), 0, kernels.Scaled{Weight: 1, Plane: of(d.y)}, kernels.Scaled{Weight: alpha, Plane: of(d.p)})
		kernels.Mix(of(d.fine.b), 0, kernels.Scaled{Weight: 1, Plane: of(d.fine.b)}, kernels.Scaled{Weight: -alpha, Plane: of(d.fine.u)})
		return 0, 0
	})
	return d.precondition()
}

func (d *Diffusion) turn(beta float32) {
	d.vectors(func(of func(field) Plane) (_, _ float64) {
		kernels.Mix(of(d.p), 0, kernels.Scaled{Weight: 1, Plane: of(d.fine.u)}, kernels.Scaled{Weight: beta, Plane: of(d.p)})
		return 0, 0
	})
}
