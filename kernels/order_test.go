package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

func init() {
	trials["Least"] = func(r *rig) { Least(r.plane(), r.sized(r.w+6, r.h), 4, 2) }
	trials["Greatest"] = func(r *rig) {
		src := r.sized(r.w, r.h+2)
		Greatest(r.plane(), src, 1+r.IntN(3), src.Stride)
	}
	trials["WindowMedian3"] = func(r *rig) { WindowMedian(r.plane(), r.sized(r.w+2, r.h+2), 3) }
	trials["WindowMedian5"] = func(r *rig) { WindowMedian(r.plane(), r.sized(r.w+4, r.h+4), 5) }
	trials["AddComparison"] = func(r *rig) { AddComparison(r.plane(), r.plane(), r.plane(), 2, 0.6) }
	trials["Ratio"] = func(r *rig) { Ratio(r.plane(), r.plane(), r.plane(), 0.1) }
	trials["Hypot"] = func(r *rig) { Hypot(r.plane(), r.plane(), r.plane()) }
}

func TestProductsAreDotProducts(t *testing.T) {
	r := &rig{TB: t, Rand: rand.New(rand.NewPCG(1, 1))}
	columns := make([][]float32, 12)
	for i := range columns {
		columns[i] = r.list(1100)
	}
	sums := make([]float64, 5*7)
	AddProducts(sums, columns[:5], columns[5:])
	for k, got := range sums {
		want := 0.0
		for x, v := range columns[k/7] {
			want += float64(v) * float64(columns[5+k%7][x])
		}
		if math.Abs(got/want-1) > 1e-5 {
			t.Errorf("product %d is %v, want %v", k, got, want)
		}
	}
}
