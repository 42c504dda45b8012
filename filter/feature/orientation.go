package feature

import (
	"cmp"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(orientation{Sigma: 1.8, Width: 0.1},
		"local: which way the first map's edges run, from -1 to 1, between the axes or between the diagonals; 0 where it varies by less than width times the second")
	Register(bend{offset{X: 1}}, "local: the values at an offset and at its opposite, less twice the pixel's own; gated by orientation, one tap of a learned, steered filter")
}

// orientation is the cosine, or for Diagonal the sine, of twice the angle of the structure
// tensor, times its coherence.
type orientation struct {
	Sigma    float64 `json:"sigma"`
	Width    float64 `json:"width"`
	Diagonal bool    `json:"diagonal"`
}

func (orientation) Name() string  { return "orientation" }
func (orientation) Inputs() int   { return 2 }
func (o orientation) Radius() int { return blur{o.Sigma}.Radius() + 1 }

func (o orientation) Validate() error {
	return cmp.Or(within("sigma", o.Sigma, 0.1, 10), within("width", o.Width, 1e-3, 1e3))
}

func (o orientation) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	type scaled = kernels.Scaled
	src, level := in[0], in[1].Inset(o.Radius())
	all := scratch.Plane(src.W, 4*src.H)
	part := func(i int, like Plane) Plane { return all.View(0, i*src.H, like.W, like.H) }
	filter := func(dst, src Plane, across, down []float32) Plane {
		separateIn(dst, all, src, across, down)
		return dst
	}
	slope, mean, inner := sobelSlope, []float32{0.19, 0.62, 0.19}, src.Inset(1)
	dx, dy, lean := filter(part(1, inner), src, slope, mean), filter(part(2, inner), src, mean, slope), part(3, inner)
	if o.Diagonal {
		kernels.Multiply(lean, dx, dy)
		kernels.Mix(lean, 0, scaled{Weight: 2, Plane: lean})
	}
	kernels.Multiply(dx, dx, dx)
	kernels.Multiply(dy, dy, dy)
	if !o.Diagonal {
		kernels.Mix(lean, 0, scaled{Weight: 1, Plane: dx}, scaled{Weight: -1, Plane: dy})
	}
	kernels.Mix(dx, 0, scaled{Weight: 1, Plane: dx}, scaled{Weight: 1, Plane: dy})

	var memory [2*MaxRadius + 1]float32
	taps := kernels.Gaussian(memory[:2*o.Radius()-1], o.Sigma)
	energy, floor := filter(part(2, dst), dx, taps, taps), part(1, dst)
	kernels.Multiply(floor, level, level)
	kernels.Mix(energy, leastVariance, scaled{Weight: 1, Plane: energy}, scaled{Weight: float32(o.Width * o.Width), Plane: floor})
	kernels.Divide(dst, filter(dst, lean, taps, taps), energy)
}

type bend struct{ offset }

func (bend) Name() string { return "bend" }

func (b bend) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	at := func(side int, weight float32) kernels.Scaled {
		return kernels.Scaled{Weight: weight, Plane: in[0].View(b.Radius()+side*b.X, b.Radius()+side*b.Y, dst.W, dst.H)}
	}
	kernels.Mix(dst, 0, at(-1, 1), at(0, -2), at(1, 1))
}
