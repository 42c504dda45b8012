// Package solve is the paper's inference, eq. 13: it solves the symmetric five-point
// system (D − K) y = b without forming a matrix. The linear coupling, whose K may be
// negative, and the diffusion coupling share conjugate gradients, and differ in their preconditioners.
package solve

import (
	"cmp"
	"context"
	"math"

	"example.com/ssvr.git/kernels"
)

// Plane is the kernels' plane.
type Plane = kernels.Plane

// Clip bounds a coupling. It makes the system diagonally dominant on every image,
// so that both methods converge, and an error at most 1/(1 − Clip) times the residual.
const Clip = 0.99

// Options tune a solve. The zero value gives the defaults.
type Options struct {
	Jacobi    bool    // iterate eq. 1 itself, in place of conjugate gradients; not for diffusion
	Tolerance float64 // the Residual at which to stop; 0 means 1e-6, or DiffusionTolerance
	Threads   int     // 0 means all cores
}

// A Result says how a solve ended.
type Result struct {
	Iterations int `json:"iterations"`
	// Residual is the RMS of F(y) − y in eq. 3, divided by the RMS of the unary
	// output where that is above 1. For diffusion, see [Diffusion.Solve].
	Residual float64 `json:"residual"`
	// Converged is false if rounding error kept the residual above the tolerance. Any
	// other failure is an error.
	Converged bool `json:"converged"`
}

// NewStencil returns a stencil with nothing coupled and a zero diagonal.
func NewStencil(w, h int) kernels.Stencil {
	return kernels.Stencil{Diagonal: kernels.NewPlane(w, h), Across: kernels.NewPlane(w+1, h), Down: kernels.NewPlane(w, h+1)}
}

// CountNeighbours sets dst to how many of each pixel's four neighbours are present,
// or 1 if none is. present holds 0 or 1, and has a border of one pixel.
func CountNeighbours(dst, present Plane) {
	sides := []float32{1, 1}
	kernels.Across(dst, Plane{}, present.View(0, 1, dst.W+2, dst.H), sides, 2)
	kernels.Down(dst, dst, present.View(1, 0, dst.W, dst.H+2), sides, 2)
	kernels.Clamp(dst, dst, 1, 4)
}

// Couple turns a stencil that holds the edge sums <w_e, x_ij> into the paper's
// system: it clips them, cuts the edges that leave the image, and sets D to the
// number of neighbours.
func Couple(s kernels.Stencil) {
	w, h := s.Diagonal.W, s.Diagonal.H
	for _, k := range [2]Plane{s.Across, s.Down} {
		kernels.Clamp(k, k, -Clip, Clip)
	}
	s.Across.View(0, 0, 1, h).Fill(0)
	s.Down.View(0, 0, w, 1).Fill(0)
	present := kernels.NewPlane(w+2, h+2)
	present.Inset(1).Fill(1)
	CountNeighbours(s.Diagonal, present)
}

// Solve returns the y for which y = unary + K y / D, starting from unary. The result
// has a border of zeros one pixel wide, and does not depend on the number of threads.
func Solve(ctx context.Context, s kernels.Stencil, unary Plane, o Options) (Plane, Result, error) {
	w, h := unary.W, unary.H
	v := &solver{descent: descent{ctx: ctx, limit: maxIterations}, Stencil: s, threads: o.Threads, b: kernels.NewPlane(w, h), y: kernels.NewPlane(w+2, h+2), p: kernels.NewPlane(w+2, h+2)}
	kernels.Copy(v.y.Inset(1), unary)
	kernels.Multiply(v.b, unary, s.Diagonal)
	_, size := v.sweep(func(b band) (_, _ float64) {
		return b.Step(b.inner(v.p), b.inner(v.y), b.of(unary), b.of(unary), 0)
	})
	v.scale = max(float64(w*h), size)
	v.aim(cmp.Or(o.Tolerance, 1e-6))
	var squares float64
	if o.Jacobi {
		squares = v.jacobi()
	} else {
		squares = v.restarted()
	}
	result, err := v.result(squares)
	return v.y, result, err
}

// maxIterations is past where Jacobi, at a rate of Clip, reaches rounding error.
const maxIterations = 2000

type solver struct {
	kernels.Stencil
	descent
	threads       int
	b, y, p, z, q Plane // y and p have borders
}

// A band is some rows of the system.
type band struct {
	kernels.Stencil
	y int
}

func (b band) of(p Plane) Plane       { return p.View(0, b.y, p.W, b.Diagonal.H) }
func (b band) bordered(p Plane) Plane { return p.View(0, b.y, p.W, b.Diagonal.H+2) }
func (b band) inner(p Plane) Plane    { return b.bordered(p).Inset(1) }

// sweep runs work on fixed bands, and adds up its two sums in order.
func (v *solver) sweep(work func(band) (_, _ float64)) (first, second float64) {
	return crew{v.ctx, v.threads}.bands(v.b.W, v.b.H, func(y, rows int) (_, _ float64) { return work(band{v.Rows(y, rows), y}) })
}

// project sets p to F(y), and returns the sum of the squared residuals.
func (v *solver) project() float64 {
	squares, _ := v.sweep(func(b band) (_, _ float64) { return b.Jacobi(b.inner(v.p), b.bordered(v.y), b.of(v.b)), 0 })
	return squares
}

func (v *solver) jacobi() float64 {
	squares := v.project()
	for ; v.unfinished(squares); squares = v.project() {
		v.y, v.p = v.p, v.y
		v.iterations++
	}
	return squares
}

// restarted is conjugate gradients, preconditioned by the diagonal. Its running residual drifts
// from the true one in float32, so it restarts while that helps.
func (v *solver) restarted() float64 {
	v.z, v.q = kernels.NewPlane(v.b.W, v.b.H), kernels.NewPlane(v.b.W, v.b.H)
	squares := v.project()
	for before := math.Inf(1); v.unfinished(squares) && squares < before/2; squares = v.project() {
		before = squares
		rz, _ := v.sweep(func(b band) (_, _ float64) {
			z := b.of(v.z)
			kernels.Mix(z, 0, kernels.Scaled{Weight: 1, Plane: b.inner(v.p)}, kernels.Scaled{Weight: -1, Plane: b.inner(v.y)})
			kernels.Copy(b.inner(v.p), z)
			return b.Step(b.inner(v.y), z, z, z, 0)
		})
		v.conjugateGradients(v, rz, squares)
	}
	return squares
}

func (v *solver) curvature() float64 {
	sum, _ := v.sweep(func(b band) (_, _ float64) { return b.Product(b.of(v.q), b.bordered(v.p)), 0 })
	return sum
}

func (v *solver) advance(alpha float32) (rz, squares float64) {
	return v.sweep(func(b band) (_, _ float64) { return b.Step(b.inner(v.y), b.of(v.z), b.inner(v.p), b.of(v.q), alpha) })
}

func (v *solver) turn(beta float32) {
	v.sweep(func(b band) (_, _ float64) {
		kernels.Mix(b.inner(v.p), 0, kernels.Scaled{Weight: 1, Plane: b.of(v.z)}, kernels.Scaled{Weight: beta, Plane: b.inner(v.p)})
		return 0, 0
	})
}
