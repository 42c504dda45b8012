package train

import (
	"context"
	"image"
	"math"
	"math/rand/v2"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/kernels"
)

// A design is a stage's Φ in one channel, at a sample of pixels. Each row is a pixel.
type design struct {
	// lists are Φ's columns, then the base, the target and the weight.
	lists [][]float32
}

func newDesign(columns, rows int) design {
	d := design{make([][]float32, columns+3)}
	for i := range d.lists {
		d.lists[i] = make([]float32, rows)
	}
	return d
}

func (d design) columns() [][]float32 { return d.lists[:len(d.lists)-3] }
func (d design) base() []float32      { return d.lists[len(d.lists)-3] }
func (d design) target() []float32    { return d.lists[len(d.lists)-2] }
func (d design) weights() []float32   { return d.lists[len(d.lists)-1] }
func (d design) rows() int            { return len(d.lists[0]) }

// slice returns some rows, sharing their memory.
func (d design) slice(from, to int) design {
	part := design{make([][]float32, len(d.lists))}
	for i, list := range d.lists {
		part.lists[i] = list[from:to]
	}
	return part
}

func (d design) append(other design) {
	for i, list := range other.lists {
		d.lists[i] = append(d.lists[i], list...)
	}
}

// labels returns the rows' targets and weights, to be released after use.
func (d design) labels() *labels {
	l := labelMemory.Get().(*labels)
	l.target, l.weights = line(d.target()), line(d.weights())
	return l
}

func line(values []float32) engine.Plane {
	return engine.Plane{Pix: values, Stride: len(values), W: len(values), H: 1}
}

// A quota says how to sample the training examples. Neighbouring pixels say much the same, and
// expanding them is cheaper than multiplying them, so it keeps a few rows of many patches.
type quota struct {
	pixels, rows int // in all patches, and kept of them
	seed         uint64
}

// patchSize balances the cost of the margins against the variety of the sample.
var patchSize = image.Pt(48, 40)

// sample calls merge, in order, with the design of each training example.
func (t *trainer) sample(ctx context.Context, step string, linear *engine.Linear, channel string, q quota, merge func(position int, d design)) error {
	examples := len(t.training)
	return pass(ctx, t.set, step, t.training, func(x *sample) (design, error) {
		seed := q.seed<<32 + x.fingerprint()
		patches := x.patches(channel, patchSize, ceil(q.pixels, examples*patchSize.X*patchSize.Y), rand.New(rand.NewPCG(seed, 0)))
		starts := []int{0}
		for i, r := range patches {
			starts = append(starts, starts[i]+min(r.Dx()*r.Dy(), ceil(q.rows, examples*len(patches))))
		}
		all := newDesign(linear.Size, starts[len(patches)])
		return all, linear.Patches(ctx, x.job, patches, func(i int, base engine.Plane, columns []engine.Plane) {
			r := patches[i]
			l := x.labels(channel, r.Min.X, r.Min.Y, r.Dx(), r.Dy())
			defer l.release()
			all.slice(starts[i], starts[i+1]).pick(base, columns, l, rand.New(rand.NewPCG(seed, uint64(1+i))))
		})
	}, merge)
}

func ceil(a, b int) int { return (a + b - 1) / b }

// fingerprint differs between most examples, so that they are sampled in different places.
func (x *sample) fingerprint() uint64 {
	var sum float32
	row := kernels.NewPlane(x.truth.W, 1)
	x.job.Source().ReadChannel(row, luma, 0, x.truth.H/2, new(kernels.Buffer))
	for _, v := range row.Row(0) {
		sum += v
	}
	return uint64(math.Float32bits(sum))
}

// patches returns up to n random cells of a grid, each with some known pixels.
func (x *sample) patches(channel string, size image.Point, n int, random *rand.Rand) (patches []image.Rectangle) {
	w, h := x.truth.W, x.truth.H
	across, down := ceil(w, size.X), ceil(h, size.Y)
	for _, i := range random.Perm(across * down) {
		r := image.Rect(i%across*w/across, i/across*h/down, (i%across+1)*w/across, (i/across+1)*h/down)
		l := x.labels(channel, r.Min.X, r.Min.Y, r.Dx(), r.Dy())
		if l.weight() > 0 {
			patches = append(patches, r)
		}
		if l.release(); len(patches) == n {
			break
		}
	}
	return patches
}

// pick fills the design from a patch. Half of its rows go evenly to the known pixels, and half
// by the size of their error, which often lies in a few of them. The weights undo that bias.
func (d design) pick(base engine.Plane, columns []engine.Plane, l *labels, random *rand.Rand) {
	w, h := l.target.W, l.target.H
	value := func(p engine.Plane, i int, otherwise float32) float32 {
		if p.Pix == nil {
			return otherwise
		}
		return p.Pix[i/w*p.Stride+i%w]
	}
	offsets, chances := make([]int, 0, d.rows()), make([]float64, w*h)
	keep := func(i int, weight float64) {
		row := len(offsets)
		d.base()[row], d.target()[row], d.weights()[row] = value(base, i, 0), value(l.target, i, 0), value(l.weights, i, 1)*float32(weight)
		offsets = append(offsets, i/w*columns[0].Stride+i%w)
	}
	if d.rows() == w*h {
		for i := range chances {
			keep(i, 1)
		}
	} else {
		var known, errors float64
		for i := range chances {
			if value(l.weights, i, 1) > 0 {
				chances[i] = math.Abs(float64(value(l.target, i, 0)-value(base, i, 0))) + leastError
				known, errors = known+1, errors+chances[i]
			}
		}
		// One row falls at random within each equal share of the chances.
		sum, next := 0.0, random.Float64()
		for i, e := range chances {
			if e == 0 {
				continue
			}
			chance := (1/known + e/errors) / 2
			for sum += chance * float64(d.rows()); next < sum && len(offsets) < d.rows(); next = float64(len(offsets)) + random.Float64() {
				keep(i, 1/(chance*float64(w*h)))
			}
		}
	}
	for c, list := range d.columns() {
		from := columns[c].Pix
		for row, offset := range offsets {
			list[row] = from[offset]
		}
	}
}

// spread returns a copy of at most n evenly spaced members of a list.
func spread[T any](list []T, n int) []T {
	picked := make([]T, min(n, len(list)))
	for i := range picked {
		picked[i] = list[i*len(list)/len(picked)]
	}
	return picked
}
