package feature

import (
	"cmp"
	"math"
	"slices"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(blur{Sigma: 1}, "local: a Gaussian blur")
	Register(box{Size: 3}, "local: the mean of a square window")
	Register(separable{Across: []float32{1}, Down: []float32{1}}, "local: a filter along rows, then one along columns, each centred")
}

// separate filters src, which is larger than dst by the taps, along both axes.
func separate(dst, src Plane, across, down []float32, scratch *kernels.Buffer) {
	columns := scratch.Plane(dst.W+len(across)-1, dst.H)
	kernels.Down(columns, Plane{}, src, down, 1)
	kernels.Across(dst, Plane{}, columns, across, 1)
}

// centred is separate for a src with a wider margin than the taps need.
func centred(dst, src Plane, across, down []float32, scratch *kernels.Buffer) {
	w, h := dst.W+len(across)-1, dst.H+len(down)-1
	separate(dst, src.View((src.W-w)/2, (src.H-h)/2, w, h), across, down, scratch)
}

type blur struct {
	Sigma float64 `json:"sigma"`
}

func (blur) Name() string      { return "blur" }
func (blur) Inputs() int       { return 1 }
func (b blur) Validate() error { return within("sigma", b.Sigma, 0.1, 50) }
func (b blur) Radius() int     { return int(math.Ceil(2.5 * b.Sigma)) }

func (b blur) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	var memory [2*MaxRadius + 1]float32
	taps := kernels.Gaussian(memory[:2*b.Radius()+1], b.Sigma)
	separate(dst, in[0], taps, taps, scratch)
}

type box struct {
	Size int `json:"size"`
}

func (box) Name() string      { return "box" }
func (box) Inputs() int       { return 1 }
func (b box) Validate() error { return odd("size", b.Size, 2*MaxRadius+1) }
func (b box) Radius() int     { return b.Size / 2 }

func (b box) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	taps := slices.Repeat([]float32{1 / float32(b.Size)}, b.Size)
	separate(dst, in[0], taps, taps, scratch)
}

type separable struct {
	Across []float32 `json:"across"`
	Down   []float32 `json:"down"`
}

func (separable) Name() string  { return "separable" }
func (separable) Inputs() int   { return 1 }
func (s separable) Radius() int { return max(len(s.Across), len(s.Down)) / 2 }

func (s separable) Validate() error {
	return cmp.Or(odd("the length of across", len(s.Across), 2*MaxRadius+1), odd("the length of down", len(s.Down), 2*MaxRadius+1))
}

func (s separable) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	centred(dst, in[0], s.Across, s.Down, scratch)
}
