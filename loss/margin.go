package loss

import (
	"fmt"
	"math"
)

// A Violation finds a margin's most violated constraint (eq. 7). The worst rival
// lies on the line from the truth through the output, so where those are a apart,
// the constraint of a rival at distance b is violated by 2ab − b² + Δ(b). The
// greatest of these lines is convex in a, whatever Δ is.
type Violation struct{ b, intercept []float64 }

// NewViolation tabulates a margin that has passed [Check].
func NewViolation(m Margin) *Violation {
	v := &Violation{b: rivals(m)}
	for _, b := range v.b {
		v.intercept = append(v.intercept, m.Margin(b)-b*b)
	}
	return v
}

// At returns the slack ξ that an output at distance a needs, and the distance b of
// its worst rival, so that dξ/da = 2b. Both are 0 if every constraint holds.
func (v *Violation) At(a float64) (slack, b float64) {
	for i, rival := range v.b {
		if s := 2*a*rival + v.intercept[i]; s > slack {
			slack, b = s, rival
		}
	}
	return slack, b
}

// rivals samples a margin's range in equal ratios, both ends included.
func rivals(m Margin) []float64 {
	const steps = 4096
	lo, hi := m.Range()
	if lo == hi {
		return []float64{lo}
	}
	b := make([]float64, steps+1)
	for i := range b {
		b[i] = lo * math.Pow(hi/lo, float64(i)/steps)
	}
	b[steps] = hi
	return b
}

func checkMargin(m Margin) error {
	if lo, hi := m.Range(); !(lo > 0 && lo <= hi && finite(hi/lo) && finite(hi*hi)) {
		return fmt.Errorf("the range of b is %g to %g; it must be above 0, in order and bounded, or no constraint is the most violated", lo, hi)
	}
	for _, b := range rivals(m) {
		switch delta := m.Margin(b); {
		case !finite(delta):
			return fmt.Errorf("Δ(%g) is %g; a margin must be finite", b, delta)
		case delta < -1e-12*b*b:
			return fmt.Errorf("Δ(%g) is %g; a margin must not be negative", b, delta)
		case b*b-delta <= 1e-12*b*b:
			return fmt.Errorf("the margin is not proper: Δ(b) is not below b² at b = %g, so the insensitive radius (b² − Δ)/2b is not positive and no output has room to meet the constraint (eq. 9); subtract a term, as in b^2 - 2*b*epsilon", b)
		}
	}
	return nil
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func positive(name string, v float64) error {
	if !(v > 0 && finite(v)) {
		return fmt.Errorf("%s is %g; it must be above 0, on a scale where white is 1", name, v)
	}
	return nil
}
