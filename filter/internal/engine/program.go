package engine

import (
	"context"
	"fmt"
	"image"
	"maps"
	"slices"
	"sync"
)

// A reach is how far a rectangle extends beyond another on each side.
type reach struct{ left, top, right, bottom int }

func around(n int) reach { return reach{n, n, n, n} }

func (r reach) plus(s reach) reach {
	return reach{r.left + s.left, r.top + s.top, r.right + s.right, r.bottom + s.bottom}
}

func (r reach) union(s reach) reach {
	return reach{max(r.left, s.left), max(r.top, s.top), max(r.right, s.right), max(r.bottom, s.bottom)}
}

func (r reach) most() int { return max(r.left, r.top, r.right, r.bottom) }

func (r reach) grow(a image.Rectangle) image.Rectangle {
	return image.Rectangle{a.Min.Sub(image.Pt(r.left, r.top)), a.Max.Add(image.Pt(r.right, r.bottom))}
}

// A node fills a plane from other nodes' planes.
type node struct {
	// key is the same for nodes that compute the same thing in the same model. It is
	// empty on the links of a sum, which nothing shares.
	key    string
	inputs []edge
	// fill computes dst, whose top left pixel lies at (x, y) in the image. The layers
	// of a node that has several lie one below the other.
	fill     func(t *tile, dst Plane, x, y int, in []Plane)
	layers   int        // 0 means 1
	effect   bool       // whether it acts on the tile, and has no plane
	inPlace  bool       // whether dst may be its first input
	mirrored bool       // whether it mirrors the border: it needs equal margins, and reads only within the image
	barriers []*barrier // what fill reads from the job
	number   *number    // the value of a node that is the same everywhere
	bend     *bend
}

// A value is one layer of a node. The zero value is none, which fill sees as the zero
// Plane.
type value struct {
	*node
	layer int
}

// An edge is a value as one reader needs it.
type edge struct {
	value
	reach    reach // beyond the reader's own rectangle
	tileOnly bool  // whether reach starts from the tile instead
}

// A barrier is something that must be known of the whole image before a tile is run.
type barrier struct {
	key     string
	compute func(context.Context, *Job) (Plane, error) // a statistic is 1×1
}

// A program is a graph in the order in which it runs.
type program struct {
	steps    []step
	outputs  []operand
	buffers  int
	margin   int   // the widest of any step
	outside  reach // likewise
	barriers []*barrier
}

type step struct {
	*node
	margin   reach // how far beyond a tile it is read
	outside  reach // and beyond the image
	buffer   int
	operands []operand
}

// An operand is an edge to an earlier step.
type operand struct {
	edge
	step int // −1 for none
}

// maxMargin bounds how far a whole cascade reads around a pixel.
const maxMargin = 512

func compile(outputs []edge) (*program, error) {
	p, index := new(program), map[*node]int{nil: -1}
	var visit func(edges []edge)
	visit = func(edges []edge) {
		for _, e := range edges {
			if _, seen := index[e.node]; !seen {
				visit(e.inputs)
				index[e.node] = len(p.steps)
				p.steps = append(p.steps, step{node: e.node})
				p.barriers = append(p.barriers, e.barriers...)
			}
		}
	}
	visit(outputs)

	// Margins flow backwards, and the first reader met that way is the last to run.
	lastReader := make([]int, len(p.steps))
	read := func(reader int, margin, outside reach, edges []edge) (operands []operand) {
		for _, e := range edges {
			operands = append(operands, operand{e, index[e.node]})
			if i := index[e.node]; i >= 0 {
				s, needed := &p.steps[i], margin.plus(e.reach)
				if e.tileOnly {
					needed = e.reach
				}
				s.margin, s.outside = s.margin.union(needed), s.outside.union(outside.plus(e.reach))
				lastReader[i] = max(lastReader[i], reader)
			}
		}
		return operands
	}
	p.outputs = read(len(p.steps), reach{}, reach{}, outputs)
	for i := len(p.steps) - 1; i >= 0; i-- {
		s := &p.steps[i]
		outside := s.outside
		if s.mirrored {
			s.margin, outside = around(s.margin.most()), reach{}
		}
		s.operands = read(i, s.margin, outside, s.inputs)
		p.margin, p.outside = max(p.margin, s.margin.most()), p.outside.union(s.outside)
	}
	if p.margin > maxMargin {
		return nil, fmt.Errorf("the recipe reads %d pixels around each one; the limit is %d", p.margin, maxMargin)
	}
	p.assignBuffers(lastReader)
	return p, nil
}

// assignBuffers reuses the buffer that was freed last, which is likeliest to be cached.
func (p *program) assignBuffers(lastReader []int) {
	var free []int
	for i := range p.steps {
		s := &p.steps[i]
		switch {
		case s.effect:
		case s.inPlace && p.canOverwrite(s) && lastReader[s.operands[0].step] == i:
			s.buffer, lastReader[s.operands[0].step] = p.steps[s.operands[0].step].buffer, -1
		case len(free) > 0:
			s.buffer, free = free[len(free)-1], free[:len(free)-1]
		default:
			s.buffer = p.buffers
			p.buffers++
		}
		for _, o := range s.operands {
			if o.step >= 0 && lastReader[o.step] == i {
				free, lastReader[o.step] = append(free, p.steps[o.step].buffer), -1
			}
		}
	}
}

func (p *program) canOverwrite(s *step) bool {
	first := s.operands[0].step
	return first >= 0 && p.steps[first].margin == s.margin && p.steps[first].layers <= 1 &&
		!slices.ContainsFunc(s.operands[1:], func(o operand) bool { return o.step == first })
}

// run computes a tile. The outputs last until the tile is run again or released.
func (p *program) run(t *tile) []Plane {
	t.reserve(p.buffers, len(p.steps))
	bounds := t.job.bounds()
	for i := range p.steps {
		// Steps of one margin hold one rectangle, so that they can share a plane. Each fills
		// only what is read of it.
		s, dst := &p.steps[i], Plane{}
		held := s.margin.grow(t.Rectangle).Intersect(p.outside.grow(bounds))
		filled := held
		if !s.effect {
			dst = t.buffers[s.buffer].Plane(held.Dx(), held.Dy()*max(s.layers, 1))
			t.results[i] = result{dst, held}
			if s.layers <= 1 {
				filled = held.Intersect(s.outside.grow(bounds))
				dst = part(dst, filled.Sub(held.Min))
			}
		}
		read := filled
		if s.mirrored {
			read = filled.Intersect(bounds)
		}
		s.fill(t, dst, filled.Min.X, filled.Min.Y, t.operands(s.operands, read))
	}
	return t.operands(p.outputs, t.Rectangle)
}

// A result is a step's plane, each layer of which holds a rectangle of the image.
type result struct {
	plane Plane
	held  image.Rectangle
}

// operands returns what the reader of a rectangle sees of earlier steps.
func (t *tile) operands(operands []operand, reader image.Rectangle) []Plane {
	t.views = t.views[:0]
	for _, o := range operands {
		var view Plane
		if o.step >= 0 && !o.effect {
			from, r := t.results[o.step], reader
			if o.tileOnly {
				r = t.Rectangle
			}
			view = part(from.plane, o.reach.grow(r).Sub(from.held.Min).Add(image.Pt(0, o.layer*from.held.Dy())))
		}
		t.views = append(t.views, view)
	}
	return t.views
}

// programs builds one graph for each shape of job that it meets: which inputs there
// are, and which of them are in colour.
type programs struct {
	build func(inputs map[string]bool) (*program, error)
	mu    sync.Mutex
	built map[string]*program
}

func (m *Model) programs(outputs func(*builder) []edge) *programs {
	return &programs{built: map[string]*program{}, build: func(inputs map[string]bool) (*program, error) {
		b := newBuilder(m, inputs)
		p := b.compile(outputs(b))
		return p, b.err
	}}
}

func (c *programs) of(job *Job) (*program, error) {
	inputs, shape := map[string]bool{}, ""
	for _, name := range slices.Sorted(maps.Keys(job.Inputs)) {
		inputs[name] = job.Inputs[name].Colour
		shape += fmt.Sprint(name, ".", inputs[name], ".")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.built[shape] == nil {
		p, err := c.build(inputs)
		if err != nil {
			return nil, err
		}
		c.built[shape] = p
	}
	return c.built[shape], nil
}
