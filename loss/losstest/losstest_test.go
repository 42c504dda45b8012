package losstest_test

import (
	"math"
	"strings"
	"testing"

	"example.com/ssvr.git/loss"
	"example.com/ssvr.git/loss/losstest"
)

func TestBuiltInLossesPass(t *testing.T) {
	for _, entry := range loss.List() {
		spec := entry.Name + map[string]string{"penalty": ":abs(r)^1.5", "margin": ":b^2/2"}[entry.Name]
		l, err := loss.Parse(spec)
		if err != nil {
			t.Fatal(err)
		}
		losstest.Run(t, l)
	}
}

// faulty is the squared loss, spoiled afterwards.
type faulty func(value, slope, residual []float32, i int)

func (faulty) Name() string { return "faulty" }

func (f faulty) Penalize(value, slope, residual, target []float32) {
	loss.Squared{}.Penalize(value, slope, residual, target)
	for i := range residual {
		f(value, slope, residual, i)
	}
}

func TestFaultsAreFound(t *testing.T) {
	for want, fault := range map[string]faulty{
		"is not a subgradient": func(_, slope, _ []float32, i int) { slope[i] /= 2 },
		"not convex near":      func(value, _, _ []float32, i int) { value[i] = min(value[i], 0.1) },
		"not convex, or":       func(value, _, _ []float32, i int) { value[i] = min(value[i], 25) },
		"not finite": func(value, _, _ []float32, i int) {
			if value[i] > 100 {
				value[i] = float32(math.Inf(1))
			}
		},
		"changes its residuals":       func(_, _, residual []float32, i int) { residual[i] = 0 },
		"depends on the other pixels": func(value, _, _ []float32, i int) { value[i] += float32(len(value)) / 4096 },
	} {
		if err := losstest.Check(fault); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
