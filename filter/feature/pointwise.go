package feature

import "example.com/ssvr.git/kernels"

func init() {
	Register(mix{Weights: []float32{1, -1}}, "local: bias plus a weighted sum of one to three maps; by default a difference")
	Register(product{}, "local: the product of two maps")
	Register(ratio{Least: 0.01}, "local: the first map over the second, which counts as at least least")
	Register(bin{Centre: 0.5, Width: 0.125}, "local: 1 at centre, falling to 0 at a distance of width; blurred, it is one bin of a local histogram")
}

// pointwise is part of the maps that read no neighbours.
type pointwise struct{}

func (pointwise) Radius() int { return 0 }

type mix struct {
	pointwise
	Weights []float32 `json:"weights"`
	Bias    float32   `json:"bias"`
}

func (mix) Name() string      { return "mix" }
func (m mix) Inputs() int     { return len(m.Weights) }
func (m mix) Validate() error { return within("the number of weights", len(m.Weights), 1, 3) }

func (m mix) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	var terms [3]kernels.Scaled
	for i, w := range m.Weights {
		terms[i] = kernels.Scaled{Weight: w, Plane: in[i]}
	}
	kernels.Mix(dst, m.Bias, terms[:]...)
}

type product struct{ pointwise }

func (product) Name() string { return "product" }
func (product) Inputs() int  { return 2 }

func (product) Fill(dst Plane, in []Plane, _ *kernels.Buffer) { kernels.Multiply(dst, in[0], in[1]) }

type ratio struct {
	pointwise
	Least float64 `json:"least"`
}

func (ratio) Name() string      { return "ratio" }
func (ratio) Inputs() int       { return 2 }
func (r ratio) Validate() error { return within("least", r.Least, 1e-6, 1e6) }

func (r ratio) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	kernels.Ratio(dst, in[0], in[1], float32(r.Least))
}

type bin struct {
	pointwise
	Centre float64 `json:"centre"`
	Width  float64 `json:"width"`
}

func (bin) Name() string      { return "bin" }
func (bin) Inputs() int       { return 1 }
func (b bin) Validate() error { return within("width", b.Width, 1e-6, 1e6) }

func (b bin) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	kernels.Hat(dst, Plane{}, kernels.Gate{Map: in[0], Scale: float32(1 / b.Width), Offset: float32(1 - b.Centre/b.Width), Knots: 3}, 1)
}
