package main

import (
	"image"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/testimages"
)

const side = 64

func binaryExperiment() experiment {
	var all train.Pairs
	for seed := range uint64(50) {
		noisy, mask := testimages.Shapes(side, side, seed)
		all = append(all, train.Example{Source: noisy, Target: mask})
	}
	return experiment{
		title: "Table 1: binary denoising, on a reconstruction of the paper's set", recipe: "paper-binary",
		training: all[:40], test: all[40:], epsilon: 0.1,
		paper: map[string][2]string{svr: {"0.152", "7200 s"}, cube: {"0.483", "7.73 s"}, algorithm1: {"0.086", "1.55 s"}},
	}
}

func greys(img image.Image) []float64 {
	var values []float64
	for _, v := range img.(*image.Gray).Pix {
		values = append(values, float64(v)/255)
	}
	return values
}

// spectralRadius finds, by power iteration, how much eq. 1 with unclipped couplings can
// magnify an error. Above 1, iterating it diverges.
func spectralRadius(m *filter.Model, examples train.Pairs) (largest float64) {
	coupling := float64(m.Weights[0][0][2])
	for _, e := range examples {
		x, y, growth := greys(e.Source), make([]float64, side*side), [2]float64{}
		floats.AddConst(1, y)
		for step := range 200 {
			next := make([]float64, len(y))
			for i := range next {
				neighbours := 0.0
				for _, d := range []image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
					if p := image.Pt(i%side, i/side).Add(d); p.In(e.Source.Bounds()) {
						j := p.Y*side + p.X
						next[i], neighbours = next[i]+coupling*math.Abs(x[i]-x[j])*y[j], neighbours+1
					}
				}
				next[i] /= neighbours
			}
			growth[step%2] = floats.Norm(next, 2)
			floats.ScaleTo(y, 1/growth[step%2], next)
		}
		// A grid's eigenvalues come in pairs of opposite sign, so steps are taken in twos.
		largest = max(largest, math.Sqrt(growth[0]*growth[1]))
	}
	return largest
}
