package loss

import "fmt"

func init() {
	Register(Squared{}, "r²: the mean")
	Register(L1{}, "|r|: the median, which ignores stray pixels in the targets")
	Register(Cube{Epsilon: 0.01}, "|r| beyond epsilon: the paper's SSVR-cube, and ε-SVR in a recipe without edges")
	Register(Huber{Delta: 0.02}, "squared up to delta and linear beyond: robust, yet smooth")
	Register(Quantile{Tau: 0.5}, "the pinball loss: the output lies above a share tau of the true values")
	Register(Hinge{}, "for targets of 0 and 1: nothing at or beyond the right label")
}

// Squared is the penalty r².
type Squared struct{}

func (Squared) Name() string { return "squared" }

func (Squared) Penalize(value, slope, residual, _ []float32) {
	for i, r := range residual {
		value[i], slope[i] = r*r, 2*r
	}
}

// L1 is the penalty |r|.
type L1 struct{}

func (L1) Name() string { return "l1" }

func (L1) Penalize(value, slope, residual, target []float32) {
	Cube{}.Penalize(value, slope, residual, target)
}

// Cube is the ε-insensitive penalty of support vector regression,
// max(0, |r| − Epsilon). The residuals that it forgives form a cube.
type Cube struct {
	Epsilon float64 `json:"epsilon"`
}

func (Cube) Name() string { return "cube" }

func (c Cube) Validate() error {
	if !(c.Epsilon >= 0 && c.Epsilon < 1) {
		return fmt.Errorf("epsilon is %g; it must be at least 0 and below 1, which is white", c.Epsilon)
	}
	return nil
}

func (c Cube) Penalize(value, slope, residual, _ []float32) {
	epsilon := float32(c.Epsilon)
	for i, r := range residual {
		excess := abs(r) - epsilon
		outside := step(excess)
		value[i], slope[i] = outside*excess, outside*sign(r)
	}
}

// Huber is the penalty r²/2 up to |r| = Delta, and a straight line beyond.
type Huber struct {
	Delta float64 `json:"delta"`
}

func (Huber) Name() string      { return "huber" }
func (h Huber) Validate() error { return positive("delta", h.Delta) }

func (h Huber) Penalize(value, slope, residual, _ []float32) {
	delta := float32(h.Delta)
	for i, r := range residual {
		held := min(max(r, -delta), delta)
		value[i], slope[i] = held*(r-held/2), held
	}
}

// Quantile is the pinball penalty, which is least when the output lies above a
// share Tau of the targets.
type Quantile struct {
	Tau float64 `json:"tau"`
}

func (Quantile) Name() string { return "quantile" }

func (q Quantile) Validate() error {
	if !(q.Tau > 0 && q.Tau < 1) {
		return fmt.Errorf("tau is %g; it must lie between 0 and 1", q.Tau)
	}
	return nil
}

func (q Quantile) Penalize(value, slope, residual, _ []float32) {
	tau := float32(q.Tau)
	for i, r := range residual {
		slope[i] = step(r) - tau
		value[i] = slope[i] * r
	}
}

// Hinge is the support vector machine's penalty for targets of 0 and 1, whose
// boundary lies at an output of ½. A grey target, as on a mask's soft edge, counts
// as each label in proportion.
type Hinge struct{}

func (Hinge) Name() string { return "hinge" }

func (Hinge) Penalize(value, slope, residual, target []float32) {
	for i, r := range residual {
		y, share := r+target[i], min(max(target[i], 0), 1)
		short, over := 2*share*step(1-y), 2*(1-share)*step(y)
		value[i], slope[i] = short*(1-y)+over*y, over-short
	}
}
