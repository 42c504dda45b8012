package main

import (
	"fmt"
	"log"
	"math"
)

// A flow is a linear function of a transform's inputs, as a graph of sums, differences and
// products with a constant below 1. The assembly and the plain Go are both written from it.
type flow struct {
	op     string // "+", "-", "*", or "" for an input
	a, b   *flow
	factor float64
	input  int
}

func (a *flow) plus(b *flow) *flow         { return &flow{op: "+", a: a, b: b} }
func (a *flow) minus(b *flow) *flow        { return &flow{op: "-", a: a, b: b} }
func (a *flow) times(factor float64) *flow { return &flow{op: "*", a: a, factor: factor} }

// q15 is the factor as a fraction of 2¹⁵.
func q15(factor float64) int { return int(math.Round(factor * (1 << 15))) }

func inputs(n int) (all []*flow) {
	for i := range n {
		all = append(all, &flow{input: i})
	}
	return all
}

// evaluator returns a function that computes flows when they are first asked for, each once.
func evaluator[T any](input func(i int) T, apply func(f *flow, a, b T) T) (value func(*flow) T) {
	known := map[*flow]T{}
	return func(f *flow) (v T) {
		if f == nil {
			return v
		}
		if f.op == "" {
			return input(f.input)
		}
		v, ok := known[f]
		if !ok {
			v = apply(f, value(f.a), value(f.b))
			known[f] = v
		}
		return v
	}
}

// dct returns the DCT of 2 to 6 or 8 values, each frequency at whatever scale takes the fewest
// products. Only differences are multiplied, so a mean may wrap around and do no harm, and a flat
// block has coefficients of exactly 0. The odd half of 8 is that of Chen, Smith and Fralick (1977).
func dct(x []*flow) []*flow {
	n := len(x)
	var s, d []*flow
	for i := range n / 2 {
		s, d = append(s, x[i].plus(x[n-1-i])), append(d, x[i].minus(x[n-1-i]))
	}
	turn := func(a, b *flow, tangent float64) (*flow, *flow) {
		return a.plus(b.times(tangent)), a.times(tangent).minus(b)
	}
	out := make([]*flow, n)
	switch n {
	case 2:
		return []*flow{s[0], d[0]}
	case 3:
		return []*flow{s[0].plus(x[1]), d[0], s[0].minus(x[1]).minus(x[1])}
	case 4:
		out[1], out[3] = turn(d[0], d[1], math.Tan(math.Pi/8))
	case 5:
		twice := x[2].plus(x[2])
		p, q := s[0].minus(twice), twice.minus(s[1])
		out[0] = s[0].plus(s[1]).plus(x[2])
		out[1], out[3] = turn(d[0], d[1], math.Phi-1)
		out[2], out[4] = p.plus(q.times(2-math.Phi)), p.times(2-math.Phi).plus(q)
		return out
	case 6:
		t := d[0].plus(d[2]).times((math.Sqrt(3) - 1) / 2)
		out[1], out[3], out[5] = d[0].plus(d[1]).plus(t), d[0].minus(d[1]).minus(d[2]), d[2].minus(d[1]).plus(t)
	case 8:
		sum, difference := d[1].plus(d[2]).times(1/math.Sqrt2), d[1].minus(d[2]).times(1/math.Sqrt2)
		out[1], out[7] = turn(d[0].plus(sum), d[3].plus(difference), math.Tan(math.Pi/16))
		out[3], out[5] = turn(d[0].minus(sum), difference.minus(d[3]), math.Tan(3*math.Pi/16))
	}
	for k, f := range dct(s) {
		out[2*k] = f
	}
	return out
}

// transposed returns the flows of the transposed matrix, by running the graph backwards.
func transposed(outputs []*flow) []*flow {
	type signed struct {
		*flow
		negative bool
	}
	var order []*flow
	leaves := inputs(len(outputs))
	list := evaluator(func(i int) *flow { return leaves[i] }, func(f, _, _ *flow) *flow {
		order = append(order, f)
		return f
	})
	sums := map[*flow]signed{}
	add := func(to *flow, v signed) {
		to = list(to)
		switch sum := sums[to]; {
		case sum.flow == nil:
			sums[to] = v
		case sum.negative == v.negative:
			sums[to] = signed{sum.plus(v.flow), v.negative}
		case v.negative:
			sums[to] = signed{sum.minus(v.flow), false}
		default:
			sums[to] = signed{v.minus(sum.flow), false}
		}
	}
	for _, k := range evensFirst(len(outputs)) {
		add(outputs[k], signed{&flow{input: k}, false})
	}
	for i := len(order) - 1; i >= 0; i-- {
		f := order[i]
		if v := sums[f]; f.op == "*" {
			add(f.a, signed{v.times(f.factor), v.negative})
		} else {
			add(f.a, v)
			add(f.b, signed{v.flow, v.negative != (f.op == "-")})
		}
	}
	result := make([]*flow, len(leaves))
	for i, leaf := range leaves {
		result[i] = sums[leaf].flow // positive, since the mean is part of it
	}
	return result
}

func evensFirst(n int) (order []int) {
	for parity := range 2 {
		for k := parity; k < n; k += 2 {
			order = append(order, k)
		}
	}
	return order
}

// A butterfly is an integer DCT and its transpose.
type butterfly struct {
	forward, backward []*flow
	squares           []float64 // the squared length of each frequency's row
	growth            float64   // the largest sum of the sizes of any flow's weights
}

func newButterfly(n int) butterfly {
	b := butterfly{forward: dct(inputs(n))}
	b.backward = transposed(b.forward)
	type row = [8]float64
	weights := evaluator(func(i int) (r row) { r[i] = 1; return r }, func(f *flow, x, y row) (r row) {
		var size float64
		for i := range r {
			r[i] = map[string]float64{"+": x[i] + y[i], "-": x[i] - y[i], "*": x[i] * f.factor}[f.op]
			size += math.Abs(r[i])
		}
		b.growth = max(b.growth, size)
		return r
	})
	for k, f := range b.forward {
		var square, along float64
		for i, w := range weights(f) {
			square, along = square+w*w, along+w*cosine(n, k, i)
		}
		if math.Abs(along*along-square*float64(n)) > 1e-9 {
			log.Fatalf("frequency %d of %d is not the DCT's", k, n)
		}
		b.squares = append(b.squares, square)
	}
	return b
}

// shift is how far a frequency's products are shifted right. It leaves a table's bytes room for
// gains of 1.5 or more.
func (b butterfly) shift(frequency int) int { return max(int(math.Log2(b.squares[frequency]/1.5)), 0) }

// plainFlows returns a Go function that replaces its argument by some flows of it.
func plainFlows(outputs []*flow, sum, difference string) string {
	text, count := "func(v *[8]int16) {\n", 0
	value := evaluator(func(i int) string { return fmt.Sprintf("v[%d]", i) }, func(f *flow, a, b string) string {
		if count++; f.op == "*" {
			b = fmt.Sprint(q15(f.factor))
		}
		text += fmt.Sprintf("t%d := "+map[string]string{"+": sum, "-": difference, "*": "times(%s, %s)"}[f.op]+"\n", count, a, b)
		return fmt.Sprint("t", count)
	})
	results := ""
	for _, f := range outputs {
		results += value(f) + ", "
	}
	return text + "*v = [8]int16{" + results + "}\n}"
}
