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
	all := scratch.Plane(in[0].W, 3*in[0].H)
	part := func(i int, like Plane) Plane { return all.View(0, i*in[0].H, like.W, like.H) }
	energy, lean := part(1, in[0].Inset(1)), part(2, in[0].Inset(1))
	kernels.Tensor(energy, lean, in[0], o.Diagonal)

	var memory [2*MaxRadius + 1]float32
	taps := kernels.Gaussian(memory[:2*o.Radius()-1], o.Sigma)
	separateIn(dst, all, lean, taps, taps)
	separateIn(part(2, dst), all, energy, taps, taps)
	kernels.DivideDamped(dst, dst, part(2, dst), in[1].Inset(o.Radius()), float32(o.Width*o.Width), leastVariance)
}

// A Bend is a [Local] map that is a [kernels.Bend] of its one input. Terms that carry bends of one
// map under the same two gates run as one steered filter.
type Bend interface {
	Local
	Bend() kernels.Bend
}

type bend struct{ offset }

func (bend) Name() string         { return "bend" }
func (b bend) Bend() kernels.Bend { return kernels.Bend(b.offset) }

func (b bend) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	at := func(side int, weight float32) kernels.Scaled {
		return kernels.Scaled{Weight: weight, Plane: in[0].View(b.Radius()+side*b.X, b.Radius()+side*b.Y, dst.W, dst.H)}
	}
	kernels.Mix(dst, 0, at(-1, 1), at(0, -2), at(1, 1))
}
