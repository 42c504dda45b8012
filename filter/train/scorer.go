package train

import (
	"math"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/loss"
)

// A scorer applies either kind of loss to planes. A margin is a function of the sum of
// squares, so it is the squared penalty with one more step.
type scorer struct {
	pixel     loss.Pixel
	violation *loss.Violation // nil for a per-pixel loss
}

func newScorer(l loss.Loss) scorer {
	if margin, ok := l.(loss.Margin); ok {
		return scorer{loss.Squared{}, loss.NewViolation(margin)}
	}
	return scorer{pixel: l.(loss.Pixel)}
}

// penalise returns the weighted sum of the penalties of an output, and sets slope to its
// derivative. A zero Plane as output stands for 0.
func (s scorer) penalise(output engine.Plane, l *labels, slope engine.Plane) (sum float64) {
	rows := l.memory[2].Plane(slope.W, slope.H+1)
	residual, values := rows.View(0, 1, slope.W, slope.H), rows.Row(0)
	kernels.Mix(residual, 0, kernels.Scaled{Weight: 1, Plane: output}, kernels.Scaled{Weight: -1, Plane: l.target})
	for y := range slope.H {
		s.pixel.Penalize(values, slope.Row(y), residual.Row(y), l.target.Row(y))
		if l.weights.Pix != nil {
			for x, w := range l.weights.Row(y) {
				if values[x] *= w; w == 0 { // whatever the loss made of an unknown pixel
					values[x], slope.Row(y)[x] = 0, 0
				}
			}
		}
		for _, v := range values {
			sum += float64(v)
		}
	}
	if l.weights.Pix != nil {
		kernels.Multiply(slope, slope, l.weights)
	}
	return sum
}

// finish turns the penalties of an example, whose weights add up to the given one, into
// its loss times that weight. It also returns the derivative of one by the other.
//
// For a margin, this is an image's term of eq. 12. The rival Y_m of eq. 11 lies along the
// residual, so the term depends on the residual's norm alone.
func (s scorer) finish(penalties, weight float64) (total, derivative float64) {
	if s.violation == nil {
		return penalties, 1
	}
	a := math.Sqrt(penalties / weight)
	if !(a > 0) {
		return 0, 0
	}
	slack, b := s.violation.At(a)
	return weight * slack, b / a
}
