// Package bundle is the paper's Algorithm 1: the bundle method, with one slack, for
//
//	min ½‖W‖² + η R(W)
//
// where the risk R is convex and never negative. Each iteration adds the constraint that
// is most violated at the current W, which is a plane that touches R there, and solves
// eq. 12 over the constraints so far.
package bundle

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// A Risk returns R(w), and sets slope to a subgradient.
type Risk func(w, slope []float64) (float64, error)

// Settings describe one minimisation.
type Settings struct {
	Eta float64
	// Start is the first W. The paper's is all zeros.
	Start []float64
	// Tolerance is the paper's ζ, as a share of the objective.
	Tolerance     float64
	MaxIterations int
	// Metric, if not nil, turns on the proximal term ½(W − C)ᵀM(W − C) around the best
	// point C. It is a guess at the curvature of η R, which the method overwrites as it
	// learns the real one by BFGS. The optimum is the same.
	Metric *mat.SymDense
}

// Bounds are the state after one iteration.
type Bounds struct {
	// Upper is the least objective seen.
	Upper float64
	// Lower is the objective at the next W, by the constraints so far. It bounds the
	// optimum from below, or with the proximal term, the next objective.
	Lower float64
}

// A Result is the best W, and how it was reached.
type Result struct {
	W         []float64
	Bounds    []Bounds
	Converged bool // false if MaxIterations stopped it
}

// A cut is the constraint ξ ≥ offset + slope·W.
type cut struct {
	slope  []float64
	offset float64
	alpha  float64 // its share of the last solution
	idle   int     // the iterations since it had a share
}

func (c *cut) at(w []float64) float64 { return c.offset + floats.Dot(c.slope, w) }

// maxIdle is how long a cut that plays no part is kept.
const maxIdle = 50

// Minimise runs the bundle method.
func Minimise(risk Risk, s Settings) (Result, error) {
	objective := func(w []float64, r float64) float64 { return floats.Dot(w, w)/2 + s.Eta*r }
	cuts := []*cut{{slope: make([]float64, len(s.Start)), alpha: 1}} // ξ ≥ 0
	result, upper, bestSlope := Result{}, math.Inf(1), []float64(nil)
	for w := s.Start; !result.Converged && len(result.Bounds) < s.MaxIterations; {
		// The paper's stopping test needs a fresh cut: with the old ones it always holds.
		slope := make([]float64, len(w))
		r, err := risk(w, slope)
		if err != nil {
			return Result{}, err
		}
		value := objective(w, r)
		if sum := value + floats.Sum(slope); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return Result{}, errors.New("the objective is not finite: the loss overflows on these examples, or η is too large")
		}
		cuts = append(cuts, &cut{slope: slope, offset: r - floats.Dot(slope, w)})
		if s.Metric != nil && result.W != nil {
			change := difference(slope, bestSlope)
			floats.Scale(s.Eta, change)
			learnCurvature(s.Metric, difference(w, result.W), change, len(result.Bounds) <= 2)
		}
		if value < upper {
			result.W, upper, bestSlope = w, value, slope
		}

		if w, err = next(cuts, result.W, s); err != nil {
			return Result{}, err
		}
		slack := 0.0
		for _, c := range cuts {
			slack = max(slack, c.at(w))
		}
		lower := min(objective(w, slack), upper)
		result.Bounds = append(result.Bounds, Bounds{upper, lower})
		result.Converged = upper-lower <= s.Tolerance*upper
		cuts = append(cuts[:1], slices.DeleteFunc(cuts[1:], func(c *cut) bool { return c.idle > maxIdle })...)
	}
	return result, nil
}

func difference(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// next solves eq. 12, plus any proximal term, through its dual. With H = I + M = UᵀU and
// g_i the objective's gradient at the centre by cut i, the step is −H⁻¹ Σ α_i g_i.
func next(cuts []*cut, centre []float64, s Settings) ([]float64, error) {
	n := len(centre)
	gradients := mat.NewDense(n, len(cuts), nil)
	shortfall, alpha := make([]float64, len(cuts)), make([]float64, len(cuts))
	for i, c := range cuts {
		gradients.SetCol(i, floats.AddScaledTo(make([]float64, n), centre, s.Eta, c.slope))
		shortfall[i], alpha[i] = -s.Eta*c.at(centre), c.alpha
	}
	floats.AddConst(-slices.Min(shortfall), shortfall)
	var factor *mat.TriDense
	if s.Metric != nil {
		var err error
		if factor, err = Factor(s.Metric, 1); err != nil {
			return nil, err
		}
		_ = factor.SolveTo(gradients, true, gradients) // only a warning of ill-conditioning
	}
	var products mat.Dense
	products.Mul(gradients.T(), gradients)
	q := make([][]float64, len(cuts))
	for i := range q {
		q[i] = products.RawRowView(i)
	}
	solveSimplex(q, shortfall, alpha)
	for i, c := range cuts {
		if c.alpha, c.idle = alpha[i], c.idle+1; c.alpha > 0 {
			c.idle = 0
		}
	}
	var step mat.Dense
	step.Mul(gradients, mat.NewDense(len(alpha), 1, alpha))
	if factor != nil {
		_ = factor.SolveTo(&step, false, &step)
	}
	return difference(centre, step.RawMatrix().Data), nil
}

// Factor returns the upper triangular U with UᵀU = m + ridge×I. It raises the diagonal
// further if rounding has left m indefinite.
func Factor(m *mat.SymDense, ridge float64) (*mat.TriDense, error) {
	n := m.SymmetricDim()
	raised := mat.NewSymDense(n, nil)
	for share := 1e-12; share < 1; share *= 100 {
		raised.CopySym(m)
		for i := range n {
			raised.SetSym(i, i, m.At(i, i)+share*math.Abs(m.At(i, i))+ridge)
		}
		if u, ok := lapack64.Potrf(raised.RawSymmetric()); ok {
			return mat.NewTriDense(n, mat.Upper, u.Data), nil
		}
	}
	return nil, errors.New("the features' Gram matrix is not finite")
}

// learnCurvature makes the BFGS update of m for a step and the change of gradient over
// it, with Powell's damping, which keeps m positive. With rescale it first fits m's size.
func learnCurvature(m *mat.SymDense, step, change []float64, rescale bool) {
	s, y := mat.NewVecDense(len(step), step), mat.NewVecDense(len(change), change)
	var ms mat.VecDense
	ms.MulVec(m, s)
	assumed, seen := mat.Dot(s, &ms), mat.Dot(s, y)
	if !(assumed > 0) {
		return
	}
	if rescale {
		by := min(max(seen/assumed, 0.1), 10)
		m.ScaleSym(by, m)
		ms.ScaleVec(by, &ms)
		assumed *= by
	}
	if seen < 0.2*assumed {
		keep := 0.8 * assumed / (assumed - seen)
		y.ScaleVec(keep, y)
		y.AddScaledVec(y, 1-keep, &ms)
		seen = 0.2 * assumed
	}
	m.SymRankOne(m, -1/assumed, &ms)
	m.SymRankOne(m, 1/seen, y)
}
