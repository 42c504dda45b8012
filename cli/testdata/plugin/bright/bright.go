// Package bright is a third party's plugin: a loss and a feature that both favour the light.
package bright

import (
	"slices"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/loss"
)

func init() {
	loss.Register(Expectile{Dark: 10}, "squared, but too dark costs more than too light")
	feature.Register(Dilate{}, "local: the brightest of 3×3 pixels")
}

// Expectile is r², times Dark where the output is too dark.
type Expectile struct {
	Dark float32 `json:"dark"`
}

func (Expectile) Name() string { return "expectile" }

func (e Expectile) Penalize(value, slope, residual, _ []float32) {
	for i, r := range residual {
		weight := float32(1)
		if r < 0 {
			weight = e.Dark
		}
		value[i], slope[i] = weight*r*r, 2*weight*r
	}
}

// Dilate is the greatest of 3×3 pixels.
type Dilate struct{}

func (Dilate) Name() string { return "dilate" }
func (Dilate) Inputs() int  { return 1 }
func (Dilate) Radius() int  { return 1 }

func (Dilate) Fill(dst feature.Plane, in []feature.Plane, _ *kernels.Buffer) {
	for y := range dst.H {
		out, above, own, below := dst.Row(y), in[0].Row(y), in[0].Row(y+1), in[0].Row(y+2)
		for x := range out {
			out[x] = max(slices.Max(above[x:x+3]), slices.Max(own[x:x+3]), slices.Max(below[x:x+3]))
		}
	}
}
