package train

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/kernels"
)

// statistics are all that a margin needs of some pixels. With Y the targets less the
// stage's base, they are the weighted Gram matrix of [Φ Y]: ΦᵀΦ, ΦᵀY and YᵀY.
type statistics struct {
	n         int       // the number of weights
	gram      []float64 // the lower triangle of n+1 rows
	weight    float64
	penalties float64 // at W = 0
}

func newStatistics(n int) *statistics { return &statistics{n: n, gram: make([]float64, (n+1)*(n+2)/2)} }

// row returns the Gram matrix's row i, up to its diagonal.
func (s *statistics) row(i int) []float64 { return s.gram[i*(i+1)/2:][:i+1] }

func (s *statistics) add(other *statistics) {
	floats.Add(s.gram, other.gram)
	s.weight, s.penalties = s.weight+other.weight, s.penalties+other.penalties
}

func (s *statistics) scale(by float64) {
	floats.Scale(by, s.gram)
	s.penalties *= by
}

// ridge, as a share of the diagonal, outweighs the rounding of the Gram matrix's float32
// runs. A table's hats add up to 1, so the matrix is singular, and would be indefinite.
const ridge = 1e-6

// squares returns ‖ΦW − Y‖², and sets half to half of its gradient.
func (s *statistics) squares(w, half []float64) float64 {
	cross := s.row(s.n)
	floats.ScaleTo(half, -1, cross[:s.n])
	for i, wi := range w {
		row := s.row(i)
		half[i] += floats.Dot(row, w[:i+1]) + ridge*row[i]*wi
		floats.AddScaled(half[:i], wi, row[:i])
	}
	return max(floats.Dot(w, half)-floats.Dot(w, cross[:s.n])+cross[s.n], 0)
}

// These bound the statistics, and so the cost of an iteration. Past them, examples are pooled, and a pool
// counts as one image of eq. 12.
const groupBytes, maxGroups = 64 << 20, 1024

// groupsThatFit is how many statistics of n weights groupBytes holds, but at least one.
func groupsThatFit(n int) int { return max(groupBytes/(4*(n+1)*(n+2)), 1) }

// leastError, a quarter of an 8-bit level, bounds how much a perfect example weighs in a pool.
const leastError = 1e-3

// gather takes the statistics of the training examples in one pass. The example at each
// position joins the group at that position, modulo their number.
func (p *problem) gather(ctx context.Context) error {
	n := p.linear.Size
	p.groups = make([]*statistics, min(len(p.training), max(min(groupsThatFit(n), maxGroups), p.Folds)))
	spare := sync.Pool{New: func() any { return newStatistics(n) }}
	absorb := func(into **statistics, s *statistics) {
		if *into == nil {
			*into = s
			return
		}
		(*into).add(s)
		spare.Put(s)
	}
	// In a plain sum of squares, a pool's worst example would drown the others. So for a margin
	// each is divided by its own error, and the pool multiplied by their mean. That leaves a
	// pool of one as it is, and gives any pool its members' mean error and gradient at W = 0.
	errorSums := make([]float64, len(p.groups))
	err := pass(ctx, p.set, p.name+": statistics", p.training, func(x *sample) (sum *statistics, err error) {
		var around engine.Neighbours
		if p.linear.Coupled {
			l := x.wholeLabels(p.channel)
			around = neighbours(l)
			l.release()
		}
		err = engine.Columns(ctx, p.linear, x.job, around, func(r image.Rectangle, base engine.Plane, columns []engine.Plane) *statistics {
			l := x.labels(p.channel, r.Min.X, r.Min.Y, r.Dx(), r.Dy())
			defer l.release()
			s := spare.Get().(*statistics)
			s.weight, s.penalties = l.weight(), p.penalise(base, l, columns[n])
			kernels.Mix(columns[n], 0, kernels.Scaled{Weight: 1, Plane: l.target}, kernels.Scaled{Weight: -1, Plane: base})
			s.setGram(columns, l.weights)
			return s
		}, func(s *statistics) { absorb(&sum, s) })
		return sum, err
	}, func(position int, s *statistics) {
		i := position % len(p.groups)
		if p.violation != nil {
			rms := max(math.Sqrt(s.penalties/s.weight), leastError)
			errorSums[i] += rms * s.weight
			s.scale(1 / rms)
		}
		absorb(&p.groups[i], s)
	})
	for i, sum := range errorSums {
		if sum > 0 {
			p.groups[i].scale(sum / p.groups[i].weight)
		}
	}
	return err
}

// setGram overwrites the columns and the weights.
func (s *statistics) setGram(columns []engine.Plane, weights engine.Plane) {
	for y := range weights.H {
		for x, w := range weights.Row(y) {
			weights.Row(y)[x] = float32(math.Sqrt(float64(w)))
		}
	}
	// Many columns are empty on a tile: those of knots that it does not reach, and those of
	// terms that are for other channels.
	var flat [][]float32
	var used []int
	for i, column := range columns {
		if !slices.ContainsFunc(column.Pix, func(v float32) bool { return v != 0 }) {
			continue
		}
		if flat, used = append(flat, column.Pix), append(used, i); weights.Pix != nil {
			kernels.Multiply(column, column, weights)
		}
	}
	clear(s.gram)
	kernels.AddGram(s.gram, flat)
	// Each product moves to a later place, so going backwards overwrites none.
	for a, i := range slices.Backward(used) {
		for b, j := range slices.Backward(used[:a+1]) {
			v := s.row(a)[b]
			s.row(a)[b] = 0
			s.row(i)[j] = v
		}
	}
}

// marginRisk is the mean slack of eq. 12 over some groups. It costs nothing per pixel.
func (p *problem) marginRisk(part part, w, slope []float64) (risk float64) {
	half, weight := make([]float64, len(w)), 0.0
	clear(slope)
	for i, group := range p.groups {
		if part(i) {
			total, derivative := p.finish(group.squares(w, half), group.weight)
			risk, weight = risk+total, weight+group.weight
			floats.AddScaled(slope, 2*derivative, half)
		}
	}
	floats.Scale(1/weight, slope)
	return risk / weight
}
