package engine

import (
	"context"
	"fmt"
	"image"

	"example.com/ssvr.git/kernels"
)

// A Trial is a stage with weights to try. It is safe for concurrent use.
type Trial struct {
	*Linear
	forward, both *programs
}

// Try returns the stage with the given weights.
func (l *Linear) Try(weights []float32) *Trial {
	return &Trial{l,
		l.model.programs(func(b *builder) []edge { return edges(reach{}, b.projection(l.scope, weights, false)...) }),
		l.model.programs(func(b *builder) []edge {
			output := b.projection(l.scope, weights, false)[0]
			return b.adjoint(l.scope, func(site) value { return b.slope(0, output) })
		}),
	}
}

// System returns a stage with edges on a job's whole image.
func (t *Trial) System(ctx context.Context, j *Job) (System, error) {
	p, err := t.forward.of(j)
	if err != nil {
		return System{}, err
	}
	return j.system(ctx, p)
}

// A Penalty sets slope to its derivative by the output on a tile, and returns its value.
type Penalty func(r image.Rectangle, output, slope Plane) float64

// Gradient runs a stage without edges forwards and backwards in one pass. It returns
// the penalty's gradient by the weights, followed by its value.
func (t *Trial) Gradient(ctx context.Context, j *Job, penalty Penalty) ([]float64, error) {
	return j.backwards(ctx, t.both, t.Size, func(_ int, r image.Rectangle, output, slope Plane) float64 { return penalty(r, output, slope) })
}

// Adjoint is the transpose of [Trial.System]: it turns derivatives by the unary output,
// and by the couplings of each pixel's left and upper edge, into a gradient by the weights.
func (l *Linear) Adjoint(ctx context.Context, j *Job, unary, left, top Plane) ([]float64, error) {
	return j.transpose(ctx, l.adjoint, l.Size, unary, left, top)
}

// transpose runs an adjoint program on whole planes of slopes.
func (j *Job) transpose(ctx context.Context, c *programs, size int, slopes ...Plane) ([]float64, error) {
	sums, err := j.backwards(ctx, c, size, func(i int, r image.Rectangle, _, slope Plane) float64 {
		kernels.Copy(slope, part(slopes[i], r))
		return 0
	})
	return sums[:size], err
}

// adjointTile suits the general kernels, which keep more planes in use than fused ones.
func adjointTile(p *program) image.Point { return p.atLeast(image.Pt(192, 96)) }

func (j *Job) backwards(ctx context.Context, c *programs, size int, slope func(int, image.Rectangle, Plane, Plane) float64) ([]float64, error) {
	total := make([]float64, size+1)
	return total, reduce(ctx, j, c, adjointTile, func(p *program, t *tile) []float64 {
		t.slope, t.sums = slope, make([]float64, len(total))
		p.run(t)
		return t.sums
	}, func(sums []float64) {
		for i, v := range sums {
			total[i] += v
		}
	})
}

// slope returns the ith derivative that flows back from a tile. It is 0 outside the tile,
// so that the tiles' gradients add up.
func (b *builder) slope(i int, output value) value {
	return b.shared(derive(fmt.Sprint("slope ", i)), func() *node {
		return &node{inputs: []edge{{value: output, tileOnly: true}}, fill: func(t *tile, dst Plane, x, y int, in []Plane) {
			dst.Fill(0)
			t.sums[len(t.sums)-1] += t.slope(i, t.Rectangle, in[0], part(dst, t.Sub(image.Pt(x, y))))
		}}
	})
}

// adjoint builds effects that add Φᵀ times the slopes to the tile's sums. The transpose
// of a band's inverse is the band's own transform, over the number of blocks.
func (b *builder) adjoint(s scope, slope func(site) value) []edge {
	return b.eachPiece(s, func(p piece, at site) *node { return b.moments(p, slope(at)) })
}

// moments returns the effect that adds one piece's part of a gradient.
func (b *builder) moments(p piece, slope value) *node {
	r, blocks := p.band.covering(), float64(max(p.band.size*p.band.size, 1))
	return p.node(edges(r, b.coefficient(slope, p.band)), r, func(t *tile, _ Plane, slope []Plane, carrier Plane, gates []kernels.Gate) {
		// Without gates, the one weight is the first of a table that never leaves it.
		first, rest, knots := kernels.Gate{Map: slope[0], Knots: 2}, gates, 1
		if len(gates) > 0 {
			first, rest, knots = gates[0], gates[1:], gates[0].Knots
		}
		moments := make([]float64, first.Knots)
		expand(carrier, rest, t.scratch[:], 0, func(row int, feature Plane) {
			clear(moments)
			kernels.AddMoments(moments, slope[0], feature, first)
			for k, v := range moments[:knots] {
				t.sums[p.first+row*knots+k] += v / blocks
			}
		})
	})
}
