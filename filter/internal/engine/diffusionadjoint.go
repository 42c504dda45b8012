package engine

import (
	"context"
	"image"
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/internal/solve"
	"example.com/ssvr.git/kernels"
)

// A Diffusion is a diffusion stage in one channel, for training. The stages before it must have
// their weights. It is safe for concurrent use.
type Diffusion struct {
	Size    int // the number of weights
	coupled bool
	model   *Model
	scope   scope
	adjoint *programs
}

// Diffusion returns a stage's view for training.
func (m *Model) Diffusion(stage, channel int) *Diffusion {
	spec, s := m.Recipe.Stages[stage], scope{stage, m.Space().Names[channel]}
	return &Diffusion{spec.Weights(), len(spec.Edges) > 0, m, s, m.programs(func(b *builder) (effects []edge) {
		for i, e := range slices.Concat(b.exponents(s)) {
			for _, p := range e.pieces {
				n := b.moments(p, b.slope(i, value{}))
				n.effect = true
				effects = append(effects, edge{value: value{node: n}})
			}
		}
		return effects
	})}
}

// A DiffusionTrial returns a penalty on a job's whole output, and its gradient by the weights.
type DiffusionTrial func(ctx context.Context, j *Job, penalty Penalty) (float64, []float64, error)

// adjointSlack is how much looser the adjoint solve may be: it only has to give a direction.
const adjointSlack = 5

// Try returns the stage with the given weights. With A y = b and A λ = the penalty's slope, the derivative
// by a candidate's weight is λ×(candidate − y), and by a coupling, −Δλ×Δy across its edge.
func (d *Diffusion) Try(weights []float32) DiffusionTrial {
	forward := d.model.programs(func(b *builder) []edge { return edges(reach{}, slices.Concat(b.diffusion(d.scope, weights))...) })
	return func(ctx context.Context, j *Job, penalty Penalty) (float64, []float64, error) {
		p, err := j.prepare(ctx, forward)
		if err != nil {
			return 0, nil, err
		}
		var memory pixels.Loans
		defer memory.Repay()
		planes := make([]Plane, len(p.outputs))
		for i := range planes {
			planes[i] = memory.Plane(j.w, j.h)
		}
		y, lambda, scratch := planes[planeMean], planes[planeSum], planes[planeGuess]
		value, pairs := 0.0, planes[planeLeft:]
		if d.coupled {
			pairs = planes[planeTop+1:]
			value, err = j.solveBothWays(ctx, p, planes, penalty)
		} else if err = j.gather(ctx, p, planes...); err == nil {
			value = penalty(j.bounds(), y, lambda)
			kernels.Mean(lambda, lambda, planes[planeMass], Plane{}, 0)
		}
		if err != nil {
			return 0, nil, err
		}

		var slopes []Plane
		for pair := range slices.Chunk(pairs, 2) {
			subtract(pair[1], pair[1], y)
			kernels.Multiply(pair[1], pair[1], lambda)
			slopes = append(slopes, candidateBound.byExponent(pair[1], pair[0]))
		}
		for i := 1; d.coupled && i < len(sites); i++ {
			at, slope := sites[i], memory.Plane(j.w, j.h)
			slope.Fill(0)
			here := func(p Plane) Plane { return p.View(at.left, at.top, j.w-at.left, j.h-at.top) }
			if here(y).Pix != nil {
				subtract(here(slope), y, here(y))
				subtract(here(scratch), here(lambda), lambda)
				kernels.Multiply(here(slope), here(slope), here(scratch))
			}
			slopes = append(slopes, edgeBound.byExponent(slope, planes[planeLeft+i-1]))
		}
		gradient, err := j.transpose(ctx, d.adjoint, d.Size, slopes...)
		return value, gradient, err
	}
}

func subtract(dst, a, b Plane) {
	kernels.Mix(dst, 0, kernels.Scaled{Weight: 1, Plane: a}, kernels.Scaled{Weight: -1, Plane: b})
}

// solveBothWays gathers a program's planes, with y in place of the mean and λ in place of the sum.
func (j *Job) solveBothWays(ctx context.Context, p *program, planes []Plane, penalty Penalty) (float64, error) {
	system := solve.NewDiffusion(j.w, j.h)
	defer system.Close()
	y, lambda, guess := planes[planeMean], planes[planeSum], planes[planeGuess]
	if err := j.diffuse(ctx, p, system, y, func(r image.Rectangle, outputs []Plane) {
		for i := planeLeft; i < len(planes); i++ {
			kernels.Copy(part(planes[i], r), outputs[i])
		}
	}); err != nil {
		return 0, err
	}
	value, o := penalty(j.bounds(), y, lambda), j.Options
	guess.Fill(0)
	system.Pose(0, 0, lambda, guess)
	if o.Tolerance == 0 {
		o.Tolerance = adjointSlack * solve.DiffusionTolerance
	}
	_, err := system.Solve(ctx, lambda, o)
	return value, err
}

// byExponent turns derivatives by some weights into derivatives by their logarithms. At a bound it keeps
// only what leads back inside, so that a table can return from there.
func (b bound) byExponent(slope, weight Plane) Plane {
	lo, hi := float32(math.Exp2(float64(b.lo))), float32(math.Exp2(float64(b.hi)))
	for y := range slope.H {
		row := slope.Row(y)
		for x, w := range weight.Row(y) {
			if row[x] *= w * math.Ln2; w <= lo && row[x] > 0 || w >= hi && row[x] < 0 {
				row[x] = 0
			}
		}
	}
	return slope
}
