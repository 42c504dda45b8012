package engine

import (
	"fmt"
	"slices"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// A placed term knows where its weights start.
type placed struct {
	recipe.Term
	first int
}

// place returns a stage's node terms and its edge terms.
func place(s recipe.Stage) (terms, couplings []placed) {
	first := 0
	for _, t := range slices.Concat(s.Terms, s.Edges) {
		terms = append(terms, placed{t, first})
		first += t.Tables() * t.Entries()
	}
	return terms[:len(s.Terms)], terms[len(s.Terms):]
}

// tableAt returns where the weights of a band's table start.
func (t placed) tableAt(horizontal, vertical int) int {
	if t.Bands == 0 {
		return t.first
	}
	return t.first + t.Table(horizontal, vertical)*t.Entries()
}

type gate struct {
	recipe.Gate
	value value
	scale *number // or nil
}

func (b *builder) gate(spec recipe.Gate, s scope) gate {
	g := gate{Gate: spec, value: b.resolve(spec.Map, s)}
	if spec.Index != 0 {
		g.value = b.numberAt(g.value, g.value.number.at.X+spec.Index)
	}
	if spec.Scale != "" {
		g.scale = b.resolve(spec.Scale, s).number
	}
	return g
}

// leastScale keeps a flat image's statistic from dividing by zero.
const leastScale = 1e-5

func (g gate) over(j *Job, p Plane) kernels.Gate {
	lo, hi := g.Range()
	perUnit, scale := float64(g.Size()-1)/(hi-lo), 1.0
	if g.scale != nil {
		scale = max(float64(g.scale.of(j)), leastScale)
	}
	return kernels.Gate{Map: p, Abs: g.Abs, Scale: float32(perUnit / scale), Offset: float32(-lo * perUnit), Knots: g.Size(), Vanishes: g.Vanish}
}

// A piece is a term, or one band of it: carrier × table(gates).
type piece struct {
	band           band
	first, entries int
	carrier        value
	gates          []gate
	planes         int // how many of the gates come before its conditions
}

// node returns a node that reads some edges and then, over r, the piece's maps.
func (p piece) node(before []edge, r reach, fill func(t *tile, dst Plane, before []Plane, carrier Plane, gates []kernels.Gate)) *node {
	n := &node{inputs: append(before, edge{value: p.carrier, reach: r})}
	for _, g := range p.gates {
		n.inputs, n.barriers = append(n.inputs, edge{value: g.value, reach: r}), append(n.barriers, g.scale.barriers()...)
	}
	n.fill = func(t *tile, dst Plane, _, _ int, in []Plane) {
		for i, g := range p.gates {
			if t.gates[i] = g.over(t.job, in[len(before)+1+i]); i >= p.planes {
				t.gates[i].Map.Stride = 0
			}
		}
		fill(t, dst, in[:len(before)], in[len(before)], t.gates[:len(p.gates)])
	}
	return n
}

// A site is where a term's maps are taken: at pixels, or across the edge to the left
// or upper neighbour.
type site reach

var atPixel, atLeft, atTop = site{}, site{left: 1}, site{top: 1}

// pieces expands terms. Those of one band come together, and bands of one horizontal
// frequency follow each other, so that few planes are alive at once.
func (b *builder) pieces(terms []placed, s scope, at site) (pieces []piece) {
	for _, t := range serving(terms, s) {
		for i := range max(t.Bands*t.Bands, 1) {
			p := piece{entries: t.Entries(), planes: b.split(t.Gates, s)}
			if t.Bands > 0 {
				if p.band = (band{transformOf(t.Term), i / t.Bands, i % t.Bands}); i == 0 {
					continue
				}
			}
			take := func(v value) value { return b.difference(b.coefficient(v, p.band), at) }
			p.first, p.carrier = t.tableAt(p.band.horizontal, p.band.vertical), take(b.resolve(t.Carrier, s))
			for i, spec := range t.Gates {
				g := b.gate(spec, s)
				if i < p.planes {
					g.value, g.scale = b.times(b.pool(take(g.value), g.Pool), b.resolve(g.Times, s), p.band.span()), g.scale.in(p.band)
				}
				p.gates = append(p.gates, g)
			}
			pieces = append(pieces, p)
		}
	}
	order := func(b band) []int { return []int{b.size, b.dilation, b.horizontal, b.vertical} }
	slices.SortStableFunc(pieces, func(p, q piece) int { return slices.Compare(order(p.band), order(q.band)) })
	return pieces
}

func serving(terms []placed, s scope) []placed {
	return slices.DeleteFunc(slices.Clone(terms), func(t placed) bool { return !t.Serves(s.channel) })
}

// times multiplies the values of blocks by a map at their middles.
func (b *builder) times(v, by value, span int) value {
	if by.node == nil {
		return v
	}
	return b.shared(derive(fmt.Sprint("times ", span), v, by), func() *node {
		return pure([]edge{{value: v}, {value: by, reach: reach{right: span / 2, bottom: span / 2}}}, func(dst Plane, in []Plane) {
			kernels.Multiply(dst, in[0], in[1].View(span/2, span/2, dst.W, dst.H))
		})
	})
}

func (b *builder) difference(v value, at site) value {
	if at == atPixel || v.node == nil {
		return v
	}
	return b.shared(derive(fmt.Sprint("difference ", at), v), func() *node {
		return pure(edges(reach(at), v), func(dst Plane, in []Plane) {
			kernels.AbsDiff(dst, Plane{}, in[0], in[0].View(at.left, at.top, dst.W, dst.H))
		})
	})
}

func (b *builder) pool(v value, size int) value {
	if size == 0 {
		return v
	}
	return b.shared(derive(fmt.Sprint("pool ", size), v), func() *node {
		return &node{inputs: edges(around(size/2), v), fill: func(t *tile, dst Plane, _, _ int, in []Plane) {
			kernels.RMS(dst, t.scratch[0].Plane(dst.W, in[0].H), in[0], size)
		}}
	})
}

// sum returns base plus terms with the given weights.
func (b *builder) sum(base value, terms []placed, s scope, at site, weights []float32, quick bool) value {
	if terms = serving(terms, s); len(terms) == 0 {
		// The caller names the node that it gets, so it needs one of its own.
		return piece{entries: 1}.lookup(base, []float32{0})
	}
	families, terms := b.fuse(terms, s)
	pieces := b.pieces(terms, s, at)
	for len(pieces) > 0 && pieces[0].band.size == 0 {
		if n := b.steered(pieces); n > 0 {
			base, pieces = steer(base, pieces[:n], weights), pieces[n:]
		} else {
			base, pieces = pieces[0].lookup(base, weights), pieces[1:]
		}
	}
	var coefficients, columns value // of the band, and of its horizontal frequency
	for i, p := range pieces {
		band, next := p.band, band{}
		if i+1 < len(pieces) {
			next = pieces[i+1].band
		}
		if coefficients = p.lookup(coefficients, weights); next == band {
			continue
		}
		columns, coefficients = value{node: band.filter(columns, coefficients, reach{top: band.span()}, band.inverse(band.vertical))}, value{}
		if next.transform != band.transform || next.horizontal != band.horizontal {
			base, columns = value{node: band.filter(base, columns, reach{left: band.span()}, band.inverse(band.horizontal))}, value{}
		}
	}
	for _, f := range families {
		base = b.shrink(base, f, s, weights, quick)
	}
	return base
}

// lookup returns base plus the piece, interpolated in its table.
func (p piece) lookup(base value, weights []float32) value {
	weights = weights[p.first:][:p.entries]
	given := conditions(p.gates[p.planes:])
	p.gates = p.gates[:p.planes]
	n := p.node([]edge{{value: base}}, reach{}, func(t *tile, dst Plane, base []Plane, carrier Plane, gates []kernels.Gate) {
		switch {
		case len(gates) > 0:
			table := t.scratch[1].Table(given.blend(t.job, weights, &t.scratch[2]), gates[0].Knots)
			table.Lookup(dst, base[0], carrier, &t.scratch[0], gates...)
		case carrier.Pix == nil:
			kernels.Mix(dst, weights[0], kernels.Scaled{Weight: 1, Plane: base[0]})
		default:
			kernels.Mix(dst, 0, kernels.Scaled{Weight: 1, Plane: base[0]}, kernels.Scaled{Weight: weights[0], Plane: carrier})
		}
	})
	n.inPlace, n.barriers = true, append(n.barriers, given.barriers()...)
	return value{node: n}
}

// expand calls visit with carrier × hats for each combination of the gates' knots, in
// the order of a table's entries. It takes one scratch buffer per gate.
func expand(carrier Plane, gates []kernels.Gate, scratch []kernels.Buffer, index int, visit func(index int, feature Plane)) {
	if len(gates) == 0 {
		visit(index, carrier)
		return
	}
	last := len(gates) - 1
	g := gates[last]
	product := scratch[last].Plane(g.Map.W, g.Map.H)
	for knot := range g.Knots {
		if g.Map.Stride == 0 && g.Share(knot) == 0 {
			continue // a condition that does not hold
		}
		kernels.Hat(product, carrier, g, knot)
		expand(product, gates[:last], scratch, index*g.Knots+knot, visit)
	}
}
