package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// A transform is a sliding DCT. A coefficient belongs to its block's top left pixel.
// The zero transform is none.
type transform struct{ size, dilation int }

func transformOf(t recipe.Term) transform {
	if t.Bands == 0 {
		return transform{}
	}
	return transform{t.Bands, cmp.Or(t.Dilation, 1)}
}

func (t transform) shape(sources int) kernels.Shape {
	return kernels.Shape{Size: t.size, Dilation: t.dilation, Sources: sources}
}

func (t transform) span() int { return t.shape(1).Span() }

// A band is one coefficient of a transform.
type band struct {
	transform
	horizontal, vertical int
}

// inverse returns the taps that invert one axis of a band, with its share of the
// averaging over blocks. They apply to the blocks that start up to span earlier.
func (t transform) inverse(frequency int) []float32 {
	taps := kernels.DCT(t.size, frequency, 1/float64(t.size))
	slices.Reverse(taps)
	return taps
}

// filter returns a node for base plus taps, across or down, over a window of src.
func (t transform) filter(base, src value, r reach, taps []float32) *node {
	apply := kernels.Down
	if r.top+r.bottom == 0 {
		apply = kernels.Across
	}
	n := pure([]edge{{value: base}, {value: src, reach: r}}, func(dst Plane, in []Plane) { apply(dst, in[0], in[1], taps, t.dilation) })
	n.inPlace = true
	return n
}

// coefficient returns a band of a map. Bands of one horizontal frequency share its pass.
func (b *builder) coefficient(v value, band band) value {
	if band.size == 0 || v.node == nil {
		return v
	}
	rows := b.shared(derive(fmt.Sprint("across ", band.transform, band.horizontal), v), func() *node {
		return band.filter(value{}, v, reach{right: band.span()}, kernels.DCT(band.size, band.horizontal, 1))
	})
	return b.shared(derive(fmt.Sprint("down ", band), rows), func() *node {
		return band.filter(value{}, rows, reach{bottom: band.span()}, kernels.DCT(band.size, band.vertical, 1))
	})
}

// A family is the terms that one fused kernel computes: the bands of one map, gated
// by their own size, and optionally those of a second map under the same gate.
type family struct {
	transform
	gates   []recipe.Gate // that one, and any conditions
	members [2]*placed    // the other map's, then the gate's own
}

// fuse takes the terms that a fused kernel can compute out of a list.
func (b *builder) fuse(terms []placed, s scope) (families []family, rest []placed) {
	for _, t := range terms {
		if b.General || !transformOf(t.Term).shape(1).Fused() || b.split(t.Gates, s) != 1 {
			rest = append(rest, t)
			continue
		}
		g, role := t.Gates[0], 0
		if !g.Abs || g.Pool != 0 || g.Min != 0 || g.Size() > kernels.ShrinkKnots {
			rest = append(rest, t)
			continue
		}
		if t.Carrier == g.Map {
			role = 1
		}
		i := slices.IndexFunc(families, func(f family) bool {
			return f.transform == transformOf(t.Term) && slices.Equal(f.gates, t.Gates) && f.members[role] == nil
		})
		if i < 0 {
			i, families = len(families), append(families, family{transform: transformOf(t.Term), gates: t.Gates})
		}
		families[i].members[role] = &t
	}
	return families, rest
}

// pictorial reports whether a map lies near 0..1 if the source does.
func pictorial(ref string) bool {
	name, _, _ := strings.Cut(ref, ".")
	return name == recipe.Source || name == recipe.Estimate
}

// shrink returns base plus a family's terms.
func (b *builder) shrink(base value, f family, s scope, weights []float32, quick bool) value {
	g, members := b.gate(f.gates[0], s), f.members[:]
	sources := []value{g.value}
	if other := members[0]; other != nil {
		sources = []value{b.resolve(other.Carrier, s), g.value}
	} else {
		members = members[1:]
	}
	shape := f.shape(len(sources))
	shape.Uneven = g.Times != "" || g.scale.spectrum() != nil
	bands, barriers := []gate{g}, g.scale.barriers()
	for i := 1; shape.Uneven && i < f.size*f.size; i++ {
		bands = append(bands, g)
		bands[i].scale = g.scale.in(band{f.transform, i / f.size, i % f.size})
		barriers = append(barriers, bands[i].scale.barriers()...)
	}
	quick = quick && pictorial(f.gates[0].Map) && (f.members[0] == nil || pictorial(f.members[0].Carrier))
	var given conditions
	for _, spec := range f.gates[1:] {
		given = append(given, b.gate(spec, s))
	}
	kernel, tables := kernels.NewShrinker(shape, g.Size()), f.tables(members, weights)
	return value{node: &node{
		inputs:  append([]edge{{value: base}}, edges(around(f.span()), append(sources, b.resolve(g.Times, s))...)...),
		inPlace: true, barriers: append(barriers, given.barriers()...),
		fill: func(t *tile, dst Plane, _, _ int, in []Plane) {
			gains := kernels.Gains{Tables: given.blend(t.job, tables, &t.scratch[1]), Local: in[len(in)-1]}
			if format := t.job.Source().Format; quick && format.Depth != pixels.Float {
				gains.Rounding = float32(1 / format.Peak())
			}
			for i, g := range bands {
				gains.Bands[i/f.size][i%f.size] = g.over(t.job, Plane{}).Scale
			}
			kernel.Add(dst, in[0], &gains, &t.scratch[0], in[1:len(in)-1]...)
		},
	}}
}

// tables lays out the members' weights as the kernel takes them, once for each combination of
// the conditions' knots.
func (f family) tables(members []*placed, weights []float32) (tables []float32) {
	knots := f.gates[0].Size()
	for first := 0; first < (recipe.Term{Gates: f.gates}).Entries(); first += knots {
		for i := range f.size * f.size {
			for _, t := range members {
				if t == nil || i == 0 {
					tables = append(tables, make([]float32, knots)...)
				} else {
					tables = append(tables, weights[t.tableAt(i/f.size, i%f.size)+first:][:knots]...)
				}
			}
		}
	}
	return tables
}
