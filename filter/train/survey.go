package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/parallel"
)

// A finding is what the survey learns of one example.
type finding struct {
	name            string
	source, target  filter.Samples
	pixels          int
	inside, outside bool // whether pixels are known in the band, and beyond it
}

// survey reads every example once, so that a bad one stops training before it starts.
// It finds what the images hold, and chooses what to hold out.
func survey(ctx context.Context, examples Examples, o Options) (*set, error) {
	if examples == nil || examples.Len() == 0 {
		return nil, errors.New("there are no examples")
	}
	if o.Pixels > 0 && slices.ContainsFunc(o.Recipe.Stages, func(s recipe.Stage) bool { return s.Diffusion }) {
		return nil, errors.New("a diffusion stage is trained on whole examples, not on a sample of pixels")
	}
	s := &set{
		examples: examples, recipe: o.Recipe, threads: parallel.Threads(o.Threads), progress: o.Progress,
		cache: map[int]*sample{}, room: cmp.Or(o.CacheBytes, defaultCache(o.Recipe)),
	}
	all := make([]int, examples.Len())
	for i := range all {
		all[i] = i
	}
	// Until all have been seen, the size of the first says how many to open at once.
	first, err := s.take(0)
	if err != nil {
		return nil, err
	}
	s.keep(0, first)
	s.largest = first.truth.W * first.truth.H
	var found []finding
	if err := pass(ctx, s, "reading the examples", all, examine, func(_ int, f finding) { found = append(found, f) }); err != nil {
		return nil, err
	}
	s.largest = 0
	usable := slices.DeleteFunc(all, func(i int) bool { return !found[i].inside && !found[i].outside })
	if len(usable) == 0 {
		return nil, fmt.Errorf("%s: no pixel of this or any other target is known", found[0].name)
	}
	for _, i := range usable {
		f, first := found[i], found[usable[0]]
		if o.Recipe.Output() == recipe.Depth && f.target.Bits != first.target.Bits {
			return nil, fmt.Errorf("%s: the depth map has %d bits, but that of %s has %d, so their units may differ", f.name, f.target.Bits, first.name, first.target.Bits)
		}
		s.source, s.target, s.largest = widen(s.source, f.source), widen(s.target, f.target), max(s.largest, f.pixels)
	}
	s.settleUnits()
	s.split(usable, found, o.HoldOut)
	return s, nil
}

func defaultCache(r *recipe.Recipe) int {
	for _, spec := range r.Maps {
		m, _ := feature.New(spec.Feature, spec.Params) // the recipe is valid
		if _, global := m.(feature.Global); global {
			return 1 << 30
		}
	}
	return 32 << 20
}

func examine(x *sample) (finding, error) {
	f := finding{name: x.Name, pixels: x.truth.W * x.truth.H}
	top, bottom := band(x.truth.H)
	f.source = describe(&pixels.Truth{Source: x.job.Source()}, func(int) {})
	f.target = describe(x.truth, func(y int) {
		inside := y >= top && y < bottom
		f.inside, f.outside = f.inside || inside, f.outside || !inside
	})
	return f, nil
}

// describe judges an image by its known pixels, since grey ones are often saved as colour.
// It calls known for each row that has any.
func describe(t *pixels.Truth, known func(y int)) filter.Samples {
	d := filter.Samples{Bits: t.Depth, Unit: 1}
	t.Scan(func(y int, layers [][]float32, weights []float32) {
		if !slices.ContainsFunc(weights, func(w float32) bool { return w > 0 }) {
			return
		}
		known(y)
		if t.Colour == d.Colour && t.Depth != pixels.Float {
			return
		}
		for _, layer := range layers {
			for x, v := range layer {
				if weights[x] > 0 {
					d.Colour, d.Unit = d.Colour || v != layers[0][x], max(d.Unit, v, -v)
				}
			}
		}
	})
	return d
}

func widen(a, b filter.Samples) filter.Samples {
	return filter.Samples{Colour: a.Colour || b.Colour, Bits: max(a.Bits, b.Bits), Unit: max(a.Unit, b.Unit)}
}

// settleUnits puts floating-point images on a 0..1 scale, by their largest sample. One
// that strays a little past 1, as a noisy picture does, is on that scale already.
func (s *set) settleUnits() {
	kind := s.recipe.Output()
	for _, side := range []*filter.Samples{&s.source, &s.target} {
		if side.Unit < 2 {
			side.Unit = 1
		}
	}
	switch {
	case s.recipe.Unit != 0:
		s.target.Unit = s.recipe.Unit
	case s.recipe.Sparse:
		s.source.Unit = s.target.Unit
	case kind == recipe.Depth && s.target.Bits != pixels.Float:
		s.target.Unit = float32(pixels.Format{Depth: s.target.Bits}.Peak())
	case kind == recipe.Picture && s.source.Bits == pixels.Float && s.target.Bits == pixels.Float:
		s.target.Unit = max(s.source.Unit, s.target.Unit)
		s.source.Unit = s.target.Unit
	}
	s.target.Colour = s.target.Colour && kind == recipe.Picture
}

// split holds out evenly spaced examples, or a band of each where there are too few.
func (s *set) split(usable []int, found []finding, share float64) {
	n, count := len(usable), 0
	switch {
	case share > 0 && n > 1:
		count = min(max(int(math.Round(share*float64(n))), 1), n-1)
	case share == 0 && n >= 5:
		count = min(max(n/10, 1), 16)
	case share >= 0:
		s.held = slices.DeleteFunc(slices.Clone(usable), func(i int) bool { return !found[i].inside })
		s.banded = len(s.held) > 0 && !slices.ContainsFunc(usable, func(i int) bool { return !found[i].outside })
	}
	if !s.banded {
		s.held = nil
	}
	for position, i := range usable {
		if (position+1)*count/n > position*count/n {
			s.held = append(s.held, i)
		} else {
			s.training = append(s.training, i)
		}
	}
}
