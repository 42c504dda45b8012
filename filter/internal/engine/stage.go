package engine

import (
	"context"
	"fmt"

	"example.com/ssvr.git/filter/internal/solve"
	"example.com/ssvr.git/kernels"
)

// base returns what a stage's terms are added to.
func (b *builder) base(s scope) value {
	if b.Recipe.Stages[s.stage].Fresh {
		return value{}
	}
	return b.estimate(s.stage, s.channel)
}

// projection returns the parts of eq. 1: the unary output <w_v, x_i> and, if the stage
// has edges, <w_e, x_ij> for each pixel's left and upper edge. Unless it is quick, they
// are linear in the weights, as training needs.
func (b *builder) projection(s scope, weights []float32, quick bool) []value {
	terms, couplings := place(b.Recipe.Stages[s.stage])
	parts := []value{b.sum(b.base(s), terms, s, atPixel, weights, quick)}
	if len(couplings) > 0 {
		parts = append(parts, b.sum(value{}, couplings, s, atLeft, weights, false), b.sum(value{}, couplings, s, atTop, weights, false))
	}
	return parts
}

// stage returns the output of a trained stage in one of the model's channels.
func (b *builder) stage(stage, channel int) value {
	key := derive(fmt.Sprint("stage ", stage, channel, b.grey, b.greyOnly))
	return b.shared(key, func() *node {
		s, weights, coupled := scope{stage, b.Space().Names[channel]}, b.Weights[stage][channel], b.linearStage
		if b.Recipe.Stages[stage].Diffusion {
			coupled = b.diffusionStage
		}
		out := coupled(key, s, weights)
		if b.Recipe.Stages[stage].Clamp {
			out = pure(edges(reach{}, value{node: out}), func(dst Plane, in []Plane) { kernels.Clamp(dst, in[0], 0, 1) })
			out.inPlace = true
		}
		if b.Recipe.Quick {
			out = mirror(value{node: out})
		}
		return out
	})
}

func (b *builder) linearStage(key string, s scope, weights []float32) *node {
	parts := b.projection(s, weights, b.Recipe.Quick)
	if len(parts) == 1 {
		return parts[0].node
	}
	p := b.compile(edges(reach{}, parts...))
	return whole(&barrier{key: key, compute: func(ctx context.Context, j *Job) (Plane, error) {
		s, err := j.system(ctx, p)
		if err != nil {
			return Plane{}, err
		}
		y, result, err := s.Solve(ctx, j.Options)
		j.Solves = append(j.Solves, result)
		return y.Inset(1), err
	}}, 0)
}

// A System is a stage with edges, on a whole image. Its couplings are not yet clipped,
// and its diagonal is not yet set.
type System struct {
	kernels.Stencil
	Unary Plane
}

func (j *Job) system(ctx context.Context, p *program) (System, error) {
	s := System{solve.NewStencil(j.w, j.h), kernels.NewPlane(j.w, j.h)}
	return s, j.gather(ctx, p, s.Unary, s.Across, s.Down)
}

// Solve couples the system and returns the stage's output, with a border of zeros.
func (s System) Solve(ctx context.Context, o solve.Options) (Plane, solve.Result, error) {
	solve.Couple(s.Stencil)
	return solve.Solve(ctx, s.Stencil, tame(s.Unary), o)
}
