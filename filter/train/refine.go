package train

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"example.com/ssvr.git/filter/train/internal/bundle"
)

// refine minimises the loss of what inference really puts out. Algorithm 1 has trained on the
// neighbours' true labels, which filtering does not have. It returns the best weights, and the
// least loss after each evaluation.
func (p *problem) refine(ctx context.Context, start []float64, eta float64) ([]float64, []float64, error) {
	sum, risk := p.pool(everything)
	best, losses, err := p.descend(ctx, sum, start)
	if err != nil || p.violation != nil || risk == 0 || slices.Min(losses) < 0.9*losses[0] {
		return best, losses, err
	}
	// This problem is not convex. A per-pixel loss can start it on a plateau, such as a mask
	// that is clamped to black everywhere, and least squares does not.
	if start, _, err = sum.leastSquares(eta * risk); err != nil {
		return nil, nil, err
	}
	other, otherLosses, err := p.descend(ctx, sum, start)
	if err != nil || slices.Min(otherLosses) < slices.Min(losses) {
		return other, otherLosses, err
	}
	return best, losses, nil
}

// descend runs L-BFGS from one start.
func (p *problem) descend(ctx context.Context, sum *statistics, start []float64) (best, losses []float64, err error) {
	// W = start + U⁻¹z, so that a step of 1 in any direction changes F by the same amount:
	// a tenth of the residual at W = 0. The floor holds down weights with no evidence.
	n := len(start)
	metric := sum.metric(100 / max(sum.row(n)[n], 1e-10*sum.weight))
	u, err := bundle.Factor(metric, 1e-6*metric.Trace()/float64(n)+1e-6)
	if err != nil {
		return nil, nil, err
	}

	risk, least := p.streamed(ctx, "refinement", everything, p.solved), math.Inf(1)
	var at, slope []float64
	var value float64
	evaluate := func(z []float64) float64 {
		if err != nil || slices.Equal(z, at) {
			return value
		}
		at, slope = slices.Clone(z), make([]float64, n)
		w, bySlope := mat.NewDense(n, 1, slices.Clone(z)), mat.NewDense(n, 1, slope)
		_ = u.SolveTo(w, false, w) // only a warning of ill-conditioning
		weights := w.RawMatrix().Data
		floats.Add(weights, start)
		if value, err = risk(weights, slope); err != nil {
			return value
		}
		if value < least || best == nil {
			best, least = weights, value
		}
		losses = append(losses, least)
		_ = u.SolveTo(bySlope, true, bySlope)
		// Losses differ in size by many orders, and the optimiser's thresholds do not.
		scale := 1 / max(losses[0], 1e-100)
		floats.Scale(scale, slope)
		value *= scale
		return value
	}
	// A line search that fails on a kink or on rounding error just ends the refinement.
	_, _ = optimize.Minimize(optimize.Problem{
		Func: evaluate,
		Grad: func(gradient, z []float64) { evaluate(z); copy(gradient, slope) },
		Status: func() (optimize.Status, error) {
			const window, gain = 12, 1e-4
			if k := len(losses); k > window && losses[k-1] > (1-gain)*losses[k-1-window] {
				return optimize.FunctionConvergence, err
			}
			return optimize.NotTerminated, err
		},
	}, make([]float64, n), &optimize.Settings{FuncEvaluations: 120}, &optimize.LBFGS{Store: 30, Linesearcher: &optimize.MoreThuente{}})
	return best, losses, err
}
