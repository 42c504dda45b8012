package train

import (
	"context"
	"image"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/solve"
	"example.com/ssvr.git/filter/train/internal/bundle"
	"example.com/ssvr.git/kernels"
)

// A gradient is one example's loss, times its weight, and the derivative by W.
type gradient struct {
	total float64
	slope []float64
}

// streamed returns a risk that takes a pass over the examples of some groups.
func (p *problem) streamed(ctx context.Context, step string, part part, of func(context.Context, *engine.Trial, *sample) (gradient, error)) bundle.Risk {
	var indexes []int
	for position, i := range p.training {
		if part(position % len(p.groups)) {
			indexes = append(indexes, i)
		}
	}
	weight := 0.0
	for i, group := range p.groups {
		if part(i) {
			weight += group.weight
		}
	}
	return func(w, slope []float64) (risk float64, err error) {
		trial := p.linear.Try(narrow(w))
		clear(slope)
		err = pass(ctx, p.set, p.name+": "+step, indexes, func(x *sample) (gradient, error) { return of(ctx, trial, x) }, func(_ int, g gradient) {
			risk += g.total / weight
			floats.AddScaled(slope, 1/weight, g.slope)
		})
		return risk, err
	}
}

func narrow(w []float64) []float32 {
	out := make([]float32, len(w))
	for i, v := range w {
		out[i] = float32(v)
	}
	return out
}

// unary is a per-pixel loss of a stage without edges.
func (p *problem) unary(ctx context.Context, trial *engine.Trial, x *sample) (gradient, error) {
	sums, err := trial.Gradient(ctx, x.job, func(r image.Rectangle, output, slope engine.Plane) float64 {
		l := x.labels(p.channel, r.Min.X, r.Min.Y, r.Dx(), r.Dy())
		defer l.release()
		return p.penalise(output, l, slope)
	})
	return gradient{sums[trial.Size], sums[:trial.Size]}, err
}

// neighbours prepares a whole image's labels for eq. 1. Unknown pixels leave the graph, so
// a pixel's neighbours are its known ones.
func neighbours(l *labels) engine.Neighbours {
	w, h := l.target.W, l.target.H
	n, known := engine.Neighbours{Labels: kernels.NewPlane(w+2, h+2), Count: kernels.NewPlane(w, h)}, kernels.NewPlane(w+2, h+2)
	kernels.Copy(n.Labels.Inset(1), l.target)
	known.Inset(1).Fill(1)
	for y := range l.weights.H {
		for x, weight := range l.weights.Row(y) {
			if weight == 0 {
				known.Row(y + 1)[x+1] = 0
			}
		}
	}
	solve.CountNeighbours(n.Count, known)
	return n
}

// projected is a per-pixel loss of F(X, Y, W) in eq. 2, with the true labels as Y.
func (p *problem) projected(ctx context.Context, trial *engine.Trial, x *sample) (gradient, error) {
	s, err := trial.System(ctx, x.job)
	if err != nil {
		return gradient{}, err
	}
	l := x.wholeLabels(p.channel)
	defer l.release()
	n, output, slope := neighbours(l), s.Diagonal, s.Unary
	s.Diagonal = n.Count
	kernels.Multiply(s.Unary, s.Unary, n.Count)
	s.Jacobi(output, n.Labels, s.Unary)
	total := p.penalise(output, l, slope)
	return backwards(ctx, trial, x, s, overDiagonal(s, slope, 1), n.Labels, float32(math.Inf(1)), total, 1)
}

// solved is any loss of the output of inference, eq. 13. Its gradient takes one more solve,
// and since the system is symmetric, that is of the same system.
func (p *problem) solved(ctx context.Context, trial *engine.Trial, x *sample) (gradient, error) {
	s, err := trial.System(ctx, x.job)
	if err != nil {
		return gradient{}, err
	}
	y, _, err := s.Solve(ctx, x.job.Options)
	if err != nil {
		return gradient{}, err
	}
	l := x.wholeLabels(p.channel)
	defer l.release()
	output, slope := y.Inset(1), kernels.NewPlane(l.target.W, l.target.H)
	if p.clamped {
		output = s.Unary
		kernels.Clamp(output, y.Inset(1), 0, 1)
	}
	total, derivative := p.finish(p.penalise(output, l, slope), l.weight())
	// The solve's tolerance is absolute, so it gets slopes of size 1.
	size := 1e-30
	for row := range slope.H {
		slopes, raw := slope.Row(row), y.Row(row + 1)[1:]
		for i, v := range output.Row(row) {
			if v != raw[i] {
				slopes[i] = 0
			}
			size += float64(slopes[i]) * float64(slopes[i])
		}
	}
	size = math.Sqrt(size / float64(slope.W*slope.H))
	lambda, _, err := solve.Solve(ctx, s.Stencil, overDiagonal(s, slope, float32(1/size)).Inset(1), x.job.Options)
	if err != nil {
		return gradient{}, err
	}
	return backwards(ctx, trial, x, s, lambda, y, solve.Clip, total, derivative*size)
}

// overDiagonal returns scale×p/D, with a border of zeros, and overwrites p.
func overDiagonal(s engine.System, p engine.Plane, scale float32) engine.Plane {
	out := kernels.NewPlane(p.W+2, p.H+2)
	kernels.Mix(p, 0, kernels.Scaled{Weight: scale, Plane: p})
	s.Jacobi(out.Inset(1), engine.Plane{Pix: out.Row(0), W: out.W, H: out.H}, p)
	return out
}

// backwards takes λ, the derivative by each row of (D − K) y = D u, on to the weights: by u
// it is Dλ, and by a coupling that is not clipped, λ_i y_j + λ_j y_i. It overwrites s.
func backwards(ctx context.Context, trial *engine.Trial, x *sample, s engine.System, lambda, y engine.Plane, clip float32, total, scale float64) (gradient, error) {
	kernels.Multiply(s.Unary, s.Diagonal, lambda.Inset(1))
	for row := range s.Unary.H {
		ownL, ownY := lambda.Row(row + 1)[1:], y.Row(row + 1)[1:]
		for _, side := range [2]struct{ k, lambda, y []float32 }{
			{s.Across.Row(row), lambda.Row(row + 1), y.Row(row + 1)},
			{s.Down.Row(row), lambda.Row(row)[1:], y.Row(row)[1:]},
		} {
			for i, k := range side.k[:s.Unary.W] {
				if side.k[i] = 0; k*k < clip*clip {
					side.k[i] = ownL[i]*side.y[i] + side.lambda[i]*ownY[i]
				}
			}
		}
	}
	slope, err := trial.Adjoint(ctx, x.job, s.Unary, s.Across, s.Down)
	floats.Scale(scale, slope)
	return gradient{total, slope}, err
}
