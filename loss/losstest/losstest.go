// Package losstest checks a loss plugin from its author's tests.
package losstest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"example.com/ssvr.git/loss"
)

// Run fails the test if [Check] finds a fault in l.
func Run(t testing.TB, l loss.Loss) {
	t.Helper()
	if err := Check(l); err != nil {
		t.Error(err)
	}
}

// Check makes the trainer's own checks, those of [loss.Check]. For a per-pixel loss
// it goes further: it tests finiteness, convexity and subgradients at random targets
// and at residuals up to 100, and that Penalize sets every output, leaves its inputs
// alone, and treats pixels independently, also when called concurrently.
func Check(l loss.Loss) error {
	if err := loss.Check(l); err != nil {
		return err
	}
	if pixel, ok := l.(loss.Pixel); ok {
		if err := checkPixel(pixel); err != nil {
			return fmt.Errorf("loss %s: %w", l.Name(), err)
		}
	}
	return nil
}

const samples = 4000

type batch struct{ value, slope, residual, target []float32 }

// newBatch copies the inputs, and starts the outputs as NaN to catch unset ones.
func newBatch(residual, target []float32) batch {
	unset := slices.Repeat([]float32{float32(math.NaN())}, len(residual))
	return batch{unset, slices.Clone(unset), slices.Clone(residual), slices.Clone(target)}
}

func checkPixel(l loss.Pixel) error {
	random := rand.New(rand.NewPCG(1, 1))
	residual, target := make([]float32, samples), make([]float32, samples)
	for i := range residual {
		residual[i] = float32((2*random.Float64() - 1) * math.Pow(10, 2-6*random.Float64()))
		// Each pair of samples shares a target, and half of the targets are labels.
		switch i % 4 {
		case 0:
			target[i] = random.Float32()
		case 2:
			target[i] = float32(random.IntN(2))
		default:
			target[i] = target[i-1]
		}
	}
	whole, parts := newBatch(residual, target), newBatch(residual, target)
	l.Penalize(whole.value, whole.slope, whole.residual, whole.target)
	if !slices.Equal(whole.residual, residual) || !slices.Equal(whole.target, target) {
		return errors.New("it changes its residuals or targets")
	}
	for i := range whole.value {
		if err := whole.checkTangent(i, i^1); err != nil {
			return err
		}
	}
	var group sync.WaitGroup
	for lo, length := 0, 0; lo < samples; lo, length = lo+length, length+1 {
		hi := min(lo+length, samples)
		group.Go(func() { l.Penalize(parts.value[lo:hi], parts.slope[lo:hi], parts.residual[lo:hi], parts.target[lo:hi]) })
	}
	group.Wait()
	if !slices.Equal(whole.value, parts.value) || !slices.Equal(whole.slope, parts.slope) {
		return errors.New("a pixel's penalty depends on the other pixels, or on other calls")
	}
	return nil
}

// checkTangent tests that the tangent at sample i passes below sample j, which
// holds for all pairs exactly when the penalty is convex and the slopes are right.
func (b batch) checkTangent(i, j int) error {
	value, slope, r := float64(b.value[i]), float64(b.slope[i]), float64(b.residual[i])
	if sum := value + slope; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("the penalty is not finite, or not set, at r = %g and target %g", r, b.target[i])
	}
	rise := slope * (float64(b.residual[j]) - r)
	if value+rise > float64(b.value[j])+1e-5*(value+math.Abs(rise)+math.Abs(slope))+1e-9 {
		return fmt.Errorf("the penalty is not convex, or its slope is not a subgradient: at target %g, the tangent at r = %g passes above it at r = %g", b.target[i], r, b.residual[j])
	}
	return nil
}
