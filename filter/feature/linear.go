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
	Register(atrous{Dilation: 1}, "local: the blur 1 4 6 4 1 with its taps spaced apart; chained at 1, 2, 4 and so on, a wide blur at little cost")
	Register(neighbour{offset{X: 1}}, "local: the value at an offset, less the pixel's own")
	Register(sobel{}, "local: the length of Sobel's gradient, per pixel")
}

// separate filters src, which is larger than dst by the taps, along both axes.
func separate(dst, src Plane, across, down []float32, scratch *kernels.Buffer) {
	separateIn(dst, scratch.Plane(dst.W+len(across)-1, dst.H), src, across, down)
}

// separateIn is separate, with the top left of a plane for its scratch.
func separateIn(dst, work, src Plane, across, down []float32) {
	columns := work.View(0, 0, dst.W+len(across)-1, dst.H)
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

type atrous struct {
	Dilation int `json:"dilation"`
}

var binomial = []float32{1.0 / 16, 4.0 / 16, 6.0 / 16, 4.0 / 16, 1.0 / 16}

func (atrous) Name() string      { return "atrous" }
func (atrous) Inputs() int       { return 1 }
func (a atrous) Validate() error { return within("dilation", a.Dilation, 1, MaxRadius/2) }
func (a atrous) Radius() int     { return 2 * a.Dilation }
func (a atrous) Cost() int       { return 10 + a.Dilation }

func (a atrous) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	columns := scratch.Plane(in[0].W, dst.H)
	kernels.Down(columns, Plane{}, in[0], binomial, a.Dilation)
	kernels.Across(dst, Plane{}, columns, binomial, a.Dilation)
}

// An offset is the parameters of a map that reads one plane at a fixed distance.
type offset struct {
	X int `json:"x"`
	Y int `json:"y"`
}

func (offset) Inputs() int   { return 1 }
func (o offset) Radius() int { return max(o.X, -o.X, o.Y, -o.Y) }

func (o offset) Validate() error {
	return cmp.Or(within("x", o.X, -MaxRadius, MaxRadius), within("y", o.Y, -MaxRadius, MaxRadius))
}

type neighbour struct{ offset }

func (neighbour) Name() string { return "neighbour" }
func (neighbour) Cost() int    { return 2 }

func (n neighbour) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	r := n.Radius()
	kernels.Mix(dst, 0, kernels.Scaled{Weight: 1, Plane: in[0].View(r+n.X, r+n.Y, dst.W, dst.H)}, kernels.Scaled{Weight: -1, Plane: in[0].Inset(r)})
}

type sobel struct{}

var sobelSlope, sobelMean = []float32{-0.5, 0, 0.5}, []float32{0.25, 0.5, 0.25}

func (sobel) Name() string { return "gradient" }
func (sobel) Inputs() int  { return 1 }
func (sobel) Radius() int  { return 1 }
func (sobel) Cost() int    { return 20 }

func (sobel) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	memory := scratch.Plane(in[0].W, 2*dst.H)
	down := memory.View(0, dst.H, dst.W, dst.H)
	separateIn(dst, memory, in[0], sobelSlope, sobelMean)
	separateIn(down, memory, in[0], sobelMean, sobelSlope)
	kernels.Hypot(dst, dst, down)
}
