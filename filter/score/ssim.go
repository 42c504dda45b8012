package score

import (
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

const window = 11

var gaussian = kernels.Gaussian(make([]float32, window), 1.5)

// similarity sums the structural similarity of Wang, Bovik, Sheikh and Simoncelli
// (2004), with their constants, over windows weighted as their centres are.
type similarity struct {
	sum, weight    float64
	memory, result kernels.Buffer
}

// add scores every window that fits, and overwrites got and want.
func (s *similarity) add(got, want, weights kernels.Plane) {
	w, h := got.W-window+1, got.H-window+1
	if w <= 0 || h <= 0 {
		return
	}
	work, means := pixels.Layers(&s.memory, 2, got.W, got.H), pixels.Layers(&s.result, 6, w, h)
	product, columns := work[0], work[1].View(0, 0, got.W, h)
	mean := func(dst, src kernels.Plane) {
		kernels.Down(columns, kernels.Plane{}, src, gaussian, 1)
		kernels.Across(dst, kernels.Plane{}, columns, gaussian, 1)
	}
	// Centring on mid-grey keeps the variances accurate in float32.
	for i, p := range [2]kernels.Plane{got, want} {
		kernels.Mix(p, -0.5, kernels.Scaled{Weight: 1, Plane: p})
		mean(means[i], p)
	}
	for i, pair := range [3][2]kernels.Plane{{got, got}, {want, want}, {got, want}} {
		kernels.Multiply(product, pair[0], pair[1])
		mean(means[2+i], product)
	}
	kernels.Hat(product, kernels.Plane{}, kernels.Gate{Map: weights, Scale: 1e30, Knots: 3}, 0) // 1 where unknown
	mean(means[5], product)

	const c1, c2 = 0.01 * 0.01, 0.03 * 0.03
	for y := range h {
		at := func(i, x int) float64 { return float64(means[i].Pix[y*means[i].Stride+x]) }
		for x, weight := range weights.Row(y + window/2)[window/2:][:w] {
			if at(5, x) > 0 {
				continue
			}
			a, b := at(0, x), at(1, x)
			variances, covariance := at(2, x)-a*a+at(3, x)-b*b, at(4, x)-a*b
			a, b = a+0.5, b+0.5
			s.sum += float64(weight) * (2*a*b + c1) * (2*covariance + c2) / ((a*a + b*b + c1) * (max(variances, 0) + c2))
			s.weight += float64(weight)
		}
	}
}
