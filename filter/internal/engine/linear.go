package engine

import (
	"context"
	"image"
	"slices"
	"sync"

	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// A Linear is one stage in one channel, seen as the linear function of its weights
// that eq. 2 makes it: F = base + Φ W. The stages before it must have their weights.
// It is safe for concurrent use.
type Linear struct {
	Size    int  // the number of weights
	Coupled bool // whether it has edges

	model            *Model
	scope            scope
	columns, adjoint *programs
}

// Linear returns a stage's view for training.
func (m *Model) Linear(stage, channel int) *Linear {
	spec := m.Recipe.Stages[stage]
	l := &Linear{Size: spec.Weights(), Coupled: len(spec.Edges) > 0, model: m, scope: scope{stage, m.Space().Names[channel]}}
	l.columns = m.programs(func(b *builder) []edge { return b.columns(l.scope) })
	l.adjoint = m.programs(func(b *builder) []edge {
		return b.adjoint(l.scope, func(at site) value { return b.slope(slices.Index(sites, at), value{}) })
	})
	return l
}

// learning is the part of a tile that only training uses.
type learning struct {
	columns    []Plane
	neighbours Neighbours
	slope      func(i int, r image.Rectangle, output, slope Plane) float64
	sums       []float64 // the gradient, then the value
}

// Neighbours are the true labels that Algorithm 1 puts in place of the neighbours'
// outputs in eq. 1.
type Neighbours struct {
	Labels Plane // with a border of one pixel; 0 there and where unknown
	Count  Plane // of each pixel's known neighbours, and at least 1
}

// columnTile bounds a tile's part of Φ to 24 MiB. Its products dwarf the cost of the margins.
func (l *Linear) columnTile(*program) image.Point {
	const width = 192
	return image.Pt(width, min((6<<20)/(width*(l.Size+1)), 96))
}

var columnMemory = sync.Pool{New: func() any { return new(kernels.Buffer) }}

// Columns expands Φ tile by tile. It calls visit concurrently, and merge with the
// results in a fixed order. visit gets the tile, its base, and Φ's columns followed by
// one of zeros for its own use; each column's Pix is contiguous, and padded with zeros.
// A zero Plane as base stands for 0.
func Columns[T any](ctx context.Context, l *Linear, j *Job, n Neighbours, visit func(r image.Rectangle, base Plane, columns []Plane) T, merge func(T)) error {
	return reduce(ctx, j, l.columns, l.columnTile, func(p *program, t *tile) T {
		memory := columnMemory.Get().(*kernels.Buffer)
		defer columnMemory.Put(memory)
		all := memory.Plane((t.Dx()*t.Dy()+15)/16*16, l.Size+1)
		clear(all.Pix)
		t.neighbours, t.columns = n, make([]Plane, all.H)
		for i := range t.columns {
			t.columns[i] = Plane{Pix: all.Row(i), Stride: t.Dx(), W: t.Dx(), H: t.Dy()}
		}
		return visit(t.Rectangle, p.run(t)[0], t.columns)
	}, merge)
}

// reduce runs work on each tile, and merges the results in order.
func reduce[T any](ctx context.Context, j *Job, c *programs, size func(*program) image.Point, work func(*program, *tile) T, merge func(T)) error {
	p, err := j.prepare(ctx, c)
	if err != nil {
		return err
	}
	n, rectangle := j.tiles(size(p))
	return parallel.Ordered(ctx, j.Threads, n, func(i int) (T, error) {
		t := j.newTile(rectangle(i))
		defer t.release()
		return work(p, t), nil
	}, func(_ int, result T) { merge(result) })
}

var sites = []site{atPixel, atLeft, atTop}

// eachPiece returns the effects that visit makes of a stage's pieces.
func (b *builder) eachPiece(s scope, visit func(piece, site) *node) (effects []edge) {
	terms, couplings := place(b.Recipe.Stages[s.stage])
	for _, at := range sites {
		for _, p := range b.pieces(terms, s, at) {
			n := visit(p, at)
			n.effect = true
			effects = append(effects, edge{value: value{node: n}})
		}
		terms = couplings
	}
	return effects
}

// covering is the blocks of a band that cover some pixels.
func (b band) covering() reach { return reach{left: b.span(), top: b.span()} }

// columns builds the base, and effects that add each piece's features to the columns.
func (b *builder) columns(s scope) []edge {
	return append(edges(reach{}, b.base(s)), b.eachPiece(s, func(p piece, at site) *node {
		// A pixel has an edge on each side.
		r, add := reach{right: at.left, bottom: at.top}, func(t *tile, column, feature Plane) { t.addEdges(column, feature, at) }
		if p.band.size > 0 {
			across, down := p.band.inverse(p.band.horizontal), p.band.inverse(p.band.vertical)
			r, add = p.band.covering(), func(t *tile, column, feature Plane) {
				half := t.scratch[3].Plane(feature.W, column.H)
				kernels.Down(half, Plane{}, feature, down, p.band.dilation)
				kernels.Across(column, column, half, across, p.band.dilation)
			}
		} else if at == atPixel {
			add = func(_ *tile, column, feature Plane) { accumulate(column, feature) }
		}
		return p.node(nil, r, func(t *tile, _ Plane, _ []Plane, carrier Plane, gates []kernels.Gate) {
			if carrier.Pix == nil && len(gates) == 0 {
				carrier = t.scratch[0].Plane(t.Dx()+r.right, t.Dy()+r.bottom)
				carrier.Fill(1)
			}
			expand(carrier, gates, t.scratch[:], 0, func(i int, feature Plane) { add(t, t.columns[p.first+i], feature) })
		})
	})...)
}

func accumulate(sum, p Plane) {
	kernels.Mix(sum, 0, kernels.Scaled{Weight: 1, Plane: sum}, kernels.Scaled{Weight: 1, Plane: p})
}

// addEdges adds (1/N) Σ x_ij y_j, over the edges of one direction, to a column.
func (t *tile) addEdges(column, feature Plane, at site) {
	w, h := t.Dx(), t.Dy()
	memory := t.scratch[3].Plane(w+1, h+1)
	none := Plane{Pix: memory.Row(h), W: w + 1, H: h + 1}
	clear(none.Pix)
	s := kernels.Stencil{Diagonal: part(t.neighbours.Count, t.Rectangle), Across: feature, Down: none}
	if at == atTop {
		s.Across, s.Down = none, feature
	}
	s.Jacobi(memory.View(0, 0, w, h), t.neighbours.Labels.View(t.Min.X, t.Min.Y, w+2, h+2), Plane{})
	accumulate(column, memory)
}
