package loss

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// reach is the largest residual that is checked or tabulated: twice the range.
const reach = 2

// probeTargets are the targets at which a penalty is sampled.
var probeTargets = []float32{0, 0.25, 0.5, 1}

// A probe is a penalty sampled at one target. The residuals are in order and
// symmetric about 0, near which they are densest.
type probe struct{ residual, value, slope []float32 }

func newProbe(l Pixel, target float32) probe {
	const half = 512
	n := 2*half + 1
	p := probe{make([]float32, n), make([]float32, n), make([]float32, n)}
	for i := range p.residual {
		u := float32(i-half) / half
		p.residual[i] = reach * u * abs(u)
	}
	l.Penalize(p.value, p.slope, slices.Clone(p.residual), slices.Repeat([]float32{target}, n))
	return p
}

func checkPixel(l Pixel) error {
	varies := false
	for _, target := range probeTargets {
		p := newProbe(l, target)
		for _, check := range []func() error{p.checkFinite, p.checkConvex, p.checkSlopes, p.checkBounded} {
			if err := check(); err != nil {
				return err
			}
		}
		varies = varies || slices.Min(p.value) < slices.Max(p.value)
	}
	if !varies {
		return errors.New("the penalty is the same for every residual, so it teaches nothing; parameters are on a scale where white is 1")
	}
	return nil
}

func (p probe) checkFinite() error {
	for i, r := range p.residual {
		if !finite(float64(p.value[i])) || !finite(float64(p.slope[i])) {
			return fmt.Errorf("the penalty is not finite: at r = %g its value is %g and its slope %g", r, p.value[i], p.slope[i])
		}
	}
	return nil
}

// slack is the rounding error allowed in the ith value. It covers a penalty that
// adds the target back to the residual.
func (p probe) slack(i int) float32 { return 1e-6*(abs(p.value[i])+abs(p.slope[i])) + 1e-12 }

func (p probe) checkConvex() error {
	// Wide chords find a gentle bend that rounding would hide between neighbours.
	for span := 1; 2*span < len(p.residual); span *= 4 {
		for i := span; i < len(p.residual)-span; i++ {
			lo, hi := i-span, i+span
			share := (p.residual[i] - p.residual[lo]) / (p.residual[hi] - p.residual[lo])
			if chord := p.value[lo] + share*(p.value[hi]-p.value[lo]); p.value[i] > chord+p.slack(lo)+p.slack(hi) {
				return fmt.Errorf("the penalty is not convex near r = %.3g, and the bundle method needs it to be", p.residual[i])
			}
		}
	}
	return nil
}

func (p probe) checkSlopes() error {
	for span := 1; span < len(p.residual); span *= 4 {
		for i, r := range p.residual {
			for _, j := range [2]int{max(i-span, 0), min(i+span, len(p.residual)-1)} {
				if p.value[i]+p.slope[i]*(p.residual[j]-r) > p.value[j]+p.slack(i)+p.slack(j) {
					return fmt.Errorf("the slope %g at r = %.3g is not a subgradient: its tangent passes above the penalty at r = %.3g", p.slope[i], r, p.residual[j])
				}
			}
		}
	}
	return nil
}

func (p probe) checkBounded() error {
	if p.slope[0] > 0 || p.slope[len(p.slope)-1] < 0 {
		return fmt.Errorf("the penalty is unbounded: it is still falling at |r| = %d, so the output would run away from the target", reach)
	}
	if least := slices.Min(p.value); least < -1e-7 {
		return fmt.Errorf("the penalty falls to %g; add a constant so that it is never negative", least)
	}
	return nil
}

// Symmetric reports whether l charges the same for too high as for too low. Only
// such a loss keeps its meaning on differences of colour channels.
func Symmetric(l Loss) bool {
	pixel, ok := l.(Pixel)
	if !ok {
		return true
	}
	for _, target := range probeTargets {
		p := newProbe(pixel, target)
		for i, v := range p.value {
			if abs(v-p.value[len(p.value)-1-i]) > p.slack(i) {
				return false
			}
		}
	}
	return true
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// step is 1 for v above 0 and otherwise 0. It does not branch, since the signs of
// residuals cannot be predicted.
func step(v float32) float32 {
	bits := int32(math.Float32bits(v))
	return float32(uint32(-bits&^bits) >> 31)
}

func sign(v float32) float32 { return step(v) - step(-v) }
