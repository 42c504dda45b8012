package feature_test

import (
	"math"
	"testing"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/kernels"
)

func TestPageFindsPaperInkAndMargins(t *testing.T) {
	// Paper of 0.8 has a margin on its left, and a thin and a very wide stroke that take ¾ of its light.
	p := kernels.NewPlane(403, 201)
	p.Fill(0.8)
	p.View(0, 0, 8, p.H).Fill(0.08)
	p.View(120, 50, 6, 100).Fill(0.2)
	p.View(200, 40, 100, 120).Fill(0.2)
	numbers := newMap(t, "page", `{}`).(feature.Survey).Survey(p.W, p.H, func(x, y, w, h int) []feature.Plane { return []feature.Plane{p.View(x, y, w, h)} })
	if math.Abs(float64(numbers[0])-0.75) > 0.01 {
		t.Errorf("the contrast is %v", numbers[0])
	}
	// Left of the image, beside the margin, in each stroke, and right of the image.
	columns := []int{-5, 30, 122, 250, 410}
	for layer, want := range map[string][]float64{
		"paper": {0.08, 0.8, 0.8, 0.8, 0.8}, "light": {0.1, 1, 1, 1, 1}, "margin": {0.1, 0.1, 1, 1, 1}, "step": {0.2, 0.6, 0.6, 0.6, 0.6},
	} {
		dst := kernels.NewPlane(421, 3)
		newMap(t, "page-layer", `{"layer": "`+layer+`"}`).(feature.Informed).FillAt(dst, nil, feature.Place{X: -7, Y: 99, Numbers: numbers}, nil)
		for i, x := range columns {
			if got := dst.Row(2)[x+7]; math.Abs(float64(got)-want[i]) > 0.01 {
				t.Errorf("%s at %d is %v, want %v", layer, x, got, want[i])
			}
		}
	}
}
