package engine

import (
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/testimages"
)

const diffusing = `{
  "inputs": ["guide"],
  "maps": {
    "soft": {"feature": "blur", "of": ["estimate"]},
    "level": {"feature": "average", "of": ["guide"]},
    "step": {"feature": "octaves", "across": true, "of": ["guide", "level"], "params": {"relative": true, "gain": 20}}
  },
  "stages": [
    {"diffusion": true,
      "terms": [{"carrier": "soft", "gates": [{"map": "guide", "knots": 3}]}, {"carrier": "source"},
        {"carrier": "soft", "gates": [{"map": "source", "knots": 2}, {"map": "soft", "knots": 3}]}],
      "edges": [{}, {"carrier": "soft"}, {"gates": [{"map": "step", "max": 4, "knots": 4}, {"map": "guide", "knots": 2}]}]},
    {"diffusion": true, "terms": [{"carrier": "estimate"}, {"carrier": "guide", "gates": [{"map": "soft", "knots": 3}]}]}
  ]
}`

func diffusingJob(t *testing.T) (*Model, *Job) {
	r, err := recipe.Read(strings.NewReader(diffusing))
	if err != nil {
		t.Fatal(err)
	}
	j, err := NewJob(testimages.Noise(30)(testimages.GreyPhoto(37, 29, 1), 1), map[string]image.Image{"guide": testimages.GreyPhoto(37, 29, 2)})
	if err != nil {
		t.Fatal(err)
	}
	j.Tolerance, j.TileSize = 1e-6, image.Pt(15, 11)
	return randomModel(r, false, 0.8, 3), j
}

func TestDiffusionGradientMatchesDifferences(t *testing.T) {
	m, j := diffusingJob(t)
	for stage := range m.Weights {
		d, weights := m.Diffusion(stage, 0), m.Weights[stage][0]
		at := func(i int, step float32) (float64, []float64) {
			w := slices.Clone(weights)
			w[i] += step
			value, gradient, err := d.Try(w)(t.Context(), j, func(_ image.Rectangle, output, slope Plane) (sum float64) {
				for y := range output.H {
					for x, v := range output.Row(y) {
						r := v - float32(x%5)/5
						slope.Row(y)[x], sum = 2*r, sum+float64(r*r)
					}
				}
				return sum
			})
			if err != nil {
				t.Fatal(err)
			}
			return value, gradient
		}
		_, gradient := at(0, 0)
		for i, got := range gradient {
			above, _ := at(i, 0.05)
			below, _ := at(i, -0.05)
			if want := (above - below) / 0.1; math.Abs(got-want) > 0.01*math.Abs(want)+1e-3 {
				t.Errorf("stage %d, weight %d: the slope is %g, want %g", stage, i, got, want)
			}
		}
	}
}

func TestTrainingSeesWhatADiffusionPutsOut(t *testing.T) {
	m, j := diffusingJob(t)
	filtered := kernels.NewPlane(j.w, j.h)
	if err := m.Cascade().Run(t.Context(), j, func(r image.Rectangle, p []Plane) { kernels.Copy(part(filtered, r), p[0]) }); err != nil {
		t.Fatal(err)
	}
	_, j = diffusingJob(t)
	j.TileSize = image.Point{}
	if _, _, err := m.Diffusion(1, 0).Try(m.Weights[1][0])(t.Context(), j, func(_ image.Rectangle, output, slope Plane) float64 {
		kernels.AbsDiff(slope, Plane{}, output, filtered)
		if _, most := kernels.Extremes(slope, Plane{}); most > 1e-5 {
			t.Errorf("they differ by up to %g", most)
		}
		return 0
	}); err != nil {
		t.Fatal(err)
	}
}
