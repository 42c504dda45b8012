// Package greedy grows a least-squares fit by groups of columns, and scores each group on
// rows that it was not fitted to. It knows nothing of images.
//
// The rows come in parts. Parts 2k and 2k+1 are the two folds of one problem: each is
// fitted by itself, and scored on the other. All problems share the choice of groups.
package greedy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/ssvr.git/kernels"
)

// A Group is some columns that join the fit together. It keeps their products with the
// fit's own columns, so that trying it again costs only what has been added since.
type Group struct {
	// Columns are by part.
	Columns [][][]float32
	// Prior, if not nil, adds to the lower triangle of the group's Gram matrix in a part.
	Prior func(part int, row func(i int) []float64)

	known [][]column // by part
}

// A column is what the fit knows of one column in one part.
type column struct {
	gram   []float64 // its products with the columns before it, and itself
	factor []float64 // that row of the Cholesky factor, with the prior
	target float64   // its product with the target
	solved float64   // its entry of factor⁻¹ × target

	// Until it joins, gram and factor cover the fit's columns, and these its own group's.
	own, ownWithPrior []float64
}

type part struct {
	target  []float32
	squares float64 // of the target
	values  [][]float32
	columns []column
}

// A Fit is the groups added so far. [Fit.Try] may run concurrently, on different groups.
type Fit struct {
	parts []part
	// Error is the sum of squared residuals to expect on new rows, as many as both folds have.
	Error float64
}

// New returns the fit of some targets, by part, with no columns.
func New(targets [][]float32) *Fit {
	f := new(Fit)
	for _, target := range targets {
		var squares [1]float64
		kernels.AddGram(squares[:], [][]float32{target})
		f.parts, f.Error = append(f.parts, part{target: target, squares: squares[0]}), f.Error+squares[0]
	}
	return f
}

// Try returns what Error would be with a group added.
func (f *Fit) Try(g *Group) float64 {
	_, sum := f.with(g)
	return sum
}

// Add makes a group part of the fit.
func (f *Fit) Add(g *Group) {
	var columns [][]column
	columns, f.Error = f.with(g)
	for i := range f.parts {
		f.parts[i].columns, f.parts[i].values = columns[i], append(f.parts[i].values, g.Columns[i]...)
	}
}

// Without returns a fit that lacks one group, whose columns run from first up to end.
// Groups that this fit has tried cannot join it.
func (f *Fit) Without(first, end int) *Fit {
	smaller := &Fit{parts: slices.Clone(f.parts)}
	var columns [][]column
	for i, p := range f.parts {
		cut := func(row []float64) []float64 {
			return slices.Concat(row[:min(first, len(row))], row[min(end, len(row)):])
		}
		var rest []column
		for _, c := range p.columns[end:] {
			c.own, c.gram, c.factor = cut(c.gram)[first:], c.gram[:first], c.factor[:first]
			c.ownWithPrior = slices.Concat(c.own[:len(c.own)-len(c.ownWithPrior)], c.ownWithPrior)
			rest = append(rest, c)
		}
		p.columns, p.values = p.columns[:first], slices.Concat(p.values[:first], p.values[end:])
		p.columns = p.extend(rest)
		for j, c := range f.parts[i].columns[end:] {
			p.columns[first+j].ownWithPrior = c.ownWithPrior
		}
		smaller.parts[i], columns = p, append(columns, p.columns)
	}
	smaller.Error = smaller.score(columns)
	return smaller
}

// Residual returns a part's target less its own fit.
func (f *Fit) Residual(part int) []float32 {
	p := f.parts[part]
	residual := slices.Clone(p.target)
	AddColumns(residual, p.values, weights(p.columns), -1)
	return residual
}

// AddColumns adds factor times a weighted sum of columns to sum.
func AddColumns(sum []float32, columns [][]float32, weights []float64, factor float64) {
	line := func(values []float32, weight float64) kernels.Scaled {
		return kernels.Scaled{Weight: float32(weight), Plane: kernels.Plane{Pix: values, W: len(sum), H: 1}}
	}
	for i, values := range columns {
		kernels.Mix(line(sum, 1).Plane, 0, line(sum, 1), line(values, factor*weights[i]))
	}
}

func (f *Fit) with(g *Group) (columns [][]column, sum float64) {
	for i, p := range f.parts {
		if len(g.known) == i {
			g.known = append(g.known, g.meet(i, p.target))
		}
		p.catchUp(g.known[i], g.Columns[i])
		columns = append(columns, p.extend(g.known[i]))
	}
	return columns, f.score(columns)
}

func (f *Fit) score(columns [][]column) (sum float64) {
	for i := range f.parts {
		w := weights(columns[i])
		sum += (1-inSample)*f.parts[i^1].error(columns[i^1], w) + inSample*f.parts[i].error(columns[i], w)
	}
	return sum
}

// inSample allows for the final fit having twice a fold's rows. A fit's error on its own fold lies as
// far below the limit as that on the other lies above it, and twice the rows halve the distance.
const inSample = 0.25

// error returns the sum of the squared residuals of some weights.
func (p *part) error(columns []column, w []float64) float64 {
	squares := p.squares
	for j, c := range columns {
		squares += w[j] * (2*floats.Dot(c.gram[:j], w[:j]) + c.gram[j]*w[j] - 2*c.target)
	}
	return max(squares, 0)
}

// meet takes the products of a group with itself and with the target.
func (g *Group) meet(part int, target []float32) []column {
	n := len(g.Columns[part])
	gram, columns := make([]float64, (n+1)*(n+2)/2), make([]column, n)
	kernels.AddGram(gram, append(g.Columns[part][:n:n], target))
	for i := range columns {
		own := gram[i*(i+1)/2:][:i+1]
		columns[i] = column{own: own, ownWithPrior: slices.Clone(own), target: gram[n*(n+1)/2+i]}
	}
	if g.Prior != nil {
		g.Prior(part, func(i int) []float64 { return columns[i].ownWithPrior })
	}
	return columns
}

// catchUp takes a group's products with the columns that have joined since it was last tried.
func (p *part) catchUp(group []column, values [][]float32) {
	from := len(group[0].gram)
	n := len(p.columns) - from
	products := make([]float64, len(group)*n)
	kernels.AddProducts(products, values, p.values[from:])
	for i := range group {
		c := &group[i]
		c.gram = append(c.gram, products[i*n:][:n]...)
		c.factor = eliminate(c.factor, c.gram[from:], p.columns[from:])
	}
}

// eliminate continues a row of the Cholesky factor, through its products with some columns.
func eliminate(factor, products []float64, columns []column) []float64 {
	for i, c := range columns {
		k := len(factor)
		factor = append(factor, (products[i]-floats.Dot(factor, c.factor[:k]))/c.factor[k])
	}
	return factor
}

// ridge, as a share of the diagonal, outweighs the rounding of the float32 products.
const ridge = 3e-6

// extend returns the part's columns followed by a group's, and changes neither.
func (p *part) extend(group []column) []column {
	all, solved := slices.Clone(p.columns), make([]float64, 0, len(p.columns)+len(group))
	for _, c := range all {
		solved = append(solved, c.solved)
	}
	for i, c := range group {
		factor := eliminate(append(make([]float64, 0, len(all)+1), c.factor...), c.ownWithPrior, all[len(p.columns):])
		diagonal := c.ownWithPrior[i]
		pivot := math.Sqrt(max(diagonal-floats.Dot(factor, factor), 0) + ridge*diagonal + 1e-12)
		solved = append(solved, (c.target-floats.Dot(factor, solved))/pivot)
		all = append(all, column{gram: slices.Concat(c.gram, c.own), factor: append(factor, pivot), target: c.target, solved: solved[len(all)], ownWithPrior: c.ownWithPrior})
	}
	return all
}

// weights finishes the solve, by back substitution.
func weights(columns []column) []float64 {
	w := make([]float64, len(columns))
	for i, c := range slices.Backward(columns) {
		w[i] = (w[i] + c.solved) / c.factor[i]
		floats.AddScaled(w[:i], -w[i], c.factor[:i])
	}
	return w
}
