package engine

import (
	"slices"

	"example.com/ssvr.git/kernels"
)

// A bend says that a node is a [feature.Bend] of some map.
type bend struct {
	kernels.Bend
	of value
}

// steered returns how many of the first pieces are bends of one map under the same two gates,
// which one kernel computes together.
func (b *builder) steered(pieces []piece) (n int) {
	first := pieces[0]
	for _, p := range pieces {
		if b.General || p.planes != 2 || p.carrier.node == nil || p.carrier.bend == nil ||
			p.carrier.bend.of != first.carrier.bend.of || !slices.Equal(p.gates, first.gates) {
			break
		}
		n++
	}
	return n
}

// steer returns base plus such pieces.
func steer(base value, pieces []piece, weights []float32) value {
	p := pieces[0]
	given, size := conditions(p.gates[2:]), p.gates[0].Size()*p.gates[1].Size()
	var tables []float32
	for first := 0; first < p.entries; first += size {
		for _, p := range pieces {
			tables = append(tables, weights[p.first+first:][:size]...)
		}
	}
	var bends []kernels.Bend
	margin := 0
	for _, p := range pieces {
		bend := p.carrier.bend.Bend
		bends, margin = append(bends, bend), max(margin, bend.X, -bend.X, bend.Y, -bend.Y)
	}
	before := []edge{{value: base}, {value: p.carrier.bend.of, reach: around(margin)}}
	p.carrier, p.gates = value{}, p.gates[:2]
	n := p.node(before, reach{}, func(t *tile, dst Plane, in []Plane, _ Plane, gates []kernels.Gate) {
		kernels.Steer(dst, in[0], in[1], bends, given.blend(t.job, tables, &t.scratch[1]), gates[0], gates[1], &t.scratch[0])
	})
	n.inPlace, n.barriers = true, append(n.barriers, given.barriers()...)
	return value{node: n}
}
