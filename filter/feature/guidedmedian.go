package feature

import (
	"cmp"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(guidedMedian{Dilation: 1, Contrast: 0.3, Share: 0.5, Near: 0.004},
		"local: the first map's median over 5×5 taps, weighted by the second map and by likeness in three more; holes spares the pixels whose weight is 1")
}

// guidedMedian moves a map's steps onto the edges of a picture. Unlike a mean, it invents no values between two surfaces.
type guidedMedian struct {
	Dilation int `json:"dilation"`
	// Contrast is the summed difference of the guides at which a tap stops counting.
	Contrast float64 `json:"contrast"`
	Share    float64 `json:"share"`
	Near     float64 `json:"near"`
	Holes    bool    `json:"holes"`
}

func (guidedMedian) Name() string  { return "guided-median" }
func (guidedMedian) Inputs() int   { return 5 }
func (g guidedMedian) Radius() int { return 2 * g.Dilation }

func (g guidedMedian) Validate() error {
	return cmp.Or(within("dilation", g.Dilation, 1, MaxRadius/2), within("contrast", g.Contrast, 1e-6, 1e6), within("share", g.Share, 0.01, 0.99), within("near", g.Near, 0, 1e6))
}

func (g guidedMedian) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	kernels.GuidedMedian{Dilation: g.Dilation, Sharpness: float32(1 / g.Contrast), Share: float32(g.Share), Near: float32(g.Near), Keep: g.Holes}.
		Apply(dst, in[0], in[1], [3]Plane(in[2:]), scratch)
}
