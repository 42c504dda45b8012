package engine

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"sync"

	"example.com/ssvr.git/filter/internal/solve"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// A bound holds the logarithm of a weight. Bounds keep every pixel tied to a candidate and to its
// neighbours, and the contrast within what float32 and a few multigrid cycles can solve.
type bound struct{ lo, hi float32 }

var candidateBound, edgeBound = bound{-18, 8}, bound{-8, 8}

// An exponent is the pieces that add up to the logarithm of a weight.
type exponent struct {
	bound
	pieces    []piece
	candidate value // or none, for an edge
	known     value // a factor of the weight, or none
}

// exponents returns those of a diffusion stage's candidates, then those of its left and upper edges if it has any.
func (b *builder) exponents(s scope) (candidates, couplings []exponent) {
	stage := b.Recipe.Stages[s.stage]
	terms, edgeTerms := place(stage)
	for _, ref := range stage.Candidates() {
		e := exponent{bound: candidateBound, candidate: b.resolve(ref, s)}
		if name, _, _ := strings.Cut(ref, "."); name == recipe.Source && b.Recipe.Sparse {
			e.known = b.input(recipe.Known, "y")
		}
		for _, t := range terms {
			if t.Carrier == ref {
				t.Carrier = ""
				e.pieces = append(e.pieces, b.pieces([]placed{t}, s, atPixel)...)
			}
		}
		candidates = append(candidates, e)
	}
	for i := 1; i < len(sites) && len(edgeTerms) > 0; i++ {
		e := exponent{bound: edgeBound}
		for _, t := range edgeTerms {
			for _, p := range b.pieces([]placed{t}, s, atPixel) {
				p.carrier = b.onEdge(t.Carrier, s, sites[i])
				for g := range p.planes {
					p.gates[g].value = b.onEdge(p.gates[g].Map, s, sites[i])
				}
				e.pieces = append(e.pieces, p)
			}
		}
		couplings = append(couplings, e)
	}
	return candidates, couplings
}

// An edgewise feature, if it says so, can fill dst from the differences between its inputs and the same moved by (x, y).
type edgewise interface {
	Edgewise() bool
	FillAcross(dst Plane, in []Plane, x, y int)
}

// onEdge returns what a name stands for on the edges of a diffusion stage.
func (b *builder) onEdge(ref string, s scope, at site) value {
	v := b.resolve(ref, s)
	if v.node == nil || v.number != nil {
		return v
	}
	if name, channel, suffixed := strings.Cut(ref, "."); b.Recipe.Maps[name].Across {
		if suffixed {
			s.channel = channel
		}
		inputs := b.arguments(name, s)
		// A feature that takes its own differences saves a pass over each input.
		if plugin, ok := b.plugin(name).(edgewise); ok && plugin.Edgewise() && !slices.ContainsFunc(inputs, func(v value) bool { return v.number != nil }) {
			return b.shared(derive(fmt.Sprint("across ", name, at), inputs...), func() *node {
				return pure(edges(reach(at), inputs...), func(dst Plane, in []Plane) { plugin.FillAcross(dst, in, at.left, at.top) })
			})
		}
		for i, input := range inputs {
			if input.number == nil {
				inputs[i] = b.difference(input, at)
			}
		}
		return b.apply(name, b.plugin(name), 0, Level{Factor: 1}, inputs)
	}
	return b.shared(derive(fmt.Sprint("mean ", at), v), func() *node {
		return pure(edges(reach(at), v), func(dst Plane, in []Plane) {
			kernels.Mix(dst, 0, kernels.Scaled{Weight: 0.5, Plane: in[0]}, kernels.Scaled{Weight: 0.5, Plane: in[0].View(at.left, at.top, dst.W, dst.H)})
		})
	})
}

func (e exponent) sum(weights []float32) (sum value) {
	for _, p := range e.pieces {
		sum = p.lookup(sum, weights)
	}
	return sum
}

// weight returns the weight that has a logarithm.
func (e exponent) weight(logarithm value) value {
	n := pure(edges(reach{}, logarithm, e.known), func(dst Plane, in []Plane) { kernels.Power(dst, in[1], in[0], e.lo, e.hi) })
	n.inPlace = true
	return value{node: n}
}

// constant returns a candidate's weight, if nothing makes it vary.
func (e exponent) constant(weights []float32) (weight float32, ok bool) {
	one := Plane{Pix: []float32{0}, W: 1, H: 1}
	for _, p := range e.pieces {
		if one.Pix[0] += weights[p.first]; len(p.gates) > 0 {
			return 0, false
		}
	}
	kernels.Power(one, Plane{}, one, e.lo, e.hi)
	return one.Pix[0], e.known.node == nil
}

// weigh adds a candidate to a multiple of some sums. Of one layer, the result is their mean; of two, the sums.
func (e exponent) weigh(layers int, scale float32, sum, mass, logarithm value) *node {
	n := pure(edges(reach{}, sum, mass, e.candidate, e.known, logarithm), func(dst Plane, in []Plane) {
		h := dst.H / layers
		kernels.Sums{Values: dst.View(0, 0, dst.W, h), Weights: dst.View(0, h, dst.W, dst.H-h)}.
			Weigh(scale, kernels.Sums{Values: in[0], Weights: in[1]}, in[2], in[3], in[4], e.lo, e.hi)
	})
	n.layers = layers
	return n
}

// The planes of a diffusion stage. With edges, the couplings follow. For training, each candidate's
// weight and the candidate itself follow those.
const (
	planeMean = iota // of the candidates, by their weights
	planeMass        // the sum of those weights
	planeSum         // mean × mass
	planeGuess
	planeLeft
	planeTop
)

// diffusion returns a stage's planes, and each candidate's pair.
func (b *builder) diffusion(s scope, weights []float32) (planes, pairs []value) {
	candidates, couplings := b.exponents(s)
	var mean, mass, sum value
	var scale float32 // of the sums so far
	for i, e := range candidates {
		logarithm := e.sum(weights)
		pairs = append(pairs, e.weight(logarithm), e.candidate)
		if weight, constant := e.constant(weights); constant && i == 0 && len(candidates) > 1 {
			sum, scale = e.candidate, weight
			continue
		}
		mean = value{node: e.weigh(1, scale, sum, mass, logarithm)}
		both := e.weigh(2, scale, sum, mass, logarithm)
		sum, mass, scale = value{both, 0}, value{both, 1}, 1
	}
	if len(couplings) > 0 { // which need both sums anyway
		mean.node = pure(edges(reach{}, sum, mass), func(dst Plane, in []Plane) { kernels.Mean(dst, in[0], in[1], Plane{}, 0) })
	}
	planes = []value{mean, mass, sum, candidates[0].candidate}
	for _, e := range couplings {
		planes = append(planes, e.weight(e.sum(weights)))
	}
	return planes, pairs
}

func (b *builder) diffusionStage(key string, s scope, weights []float32) *node {
	planes, _ := b.diffusion(s, weights)
	if len(planes) == planeLeft {
		return planes[planeMean].node
	}
	p := b.compile(edges(reach{}, planes...))
	return whole(&barrier{key: key, compute: func(ctx context.Context, j *Job) (Plane, error) {
		// Earlier solves come first, so that this one can reuse their memory.
		if err := j.pass(ctx, p); err != nil {
			return Plane{}, err
		}
		system, y := solve.NewDiffusion(j.w, j.h), j.memory.Plane(j.w, j.h)
		defer system.Close()
		return y, j.diffuse(ctx, p, system, y, func(image.Rectangle, []Plane) {})
	}}, 0)
}

// diffuse sets a system up from the tiles of a program, which also go to visit, and solves it into y.
func (j *Job) diffuse(ctx context.Context, p *program, system *solve.Diffusion, y Plane, visit func(image.Rectangle, []Plane)) error {
	var mu sync.Mutex
	lo, hi := float32(math.Inf(1)), float32(math.Inf(-1))
	if err := j.eachOf(ctx, p, func(r image.Rectangle, planes []Plane) {
		system.Couple(r.Min.X, r.Min.Y, planes[planeMass], planes[planeLeft], planes[planeTop])
		system.Pose(r.Min.X, r.Min.Y, planes[planeSum], planes[planeGuess])
		visit(r, planes)
		least, most := kernels.Extremes(planes[planeMean], Plane{})
		mu.Lock()
		defer mu.Unlock()
		lo, hi = min(lo, least), max(hi, most)
	}); err != nil {
		return err
	}
	result, err := system.Solve(ctx, y, j.Options)
	j.Solves = append(j.Solves, result)
	// The exact solution lies within this range, so one that is near it may as well.
	kernels.Clamp(y, y, lo, hi)
	return err
}
