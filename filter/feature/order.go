package feature

import (
	"cmp"
	"fmt"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(lightest{window{3}}, "local: the greatest value in a square window; of the darkest, it is an opening")
	Register(darkest{window{3}}, "local: the least value in a square window; of the lightest, it is a closing: the paper behind ink")
	Register(windowMedian{Size: 3}, "local: the median of a 3×3 or 5×5 window")
	Register(rank{Size: 5, Dilation: 1, Softness: 0.02}, "local: the share of a window's other samples that are darker than the pixel")
}

// A window is the square of an extreme.
type window struct {
	Size int `json:"size"`
}

func (window) Inputs() int       { return 1 }
func (w window) Validate() error { return odd("size", w.Size, 2*MaxRadius+1) }
func (w window) Radius() int     { return w.Size / 2 }
func (w window) Cost() int       { return 6 + w.Size/2 }

// extreme takes the extreme of runs, then of runs of those, so its time grows with the
// logarithm of the size. Runs may overlap.
func (w window) extreme(dst, src Plane, scratch *kernels.Buffer, pick func(dst, src Plane, n, step int)) {
	const run = 9
	memory, turn := scratch.Plane(src.W, 2*src.H), 0
	for _, down := range [2]bool{true, false} {
		for covered := 1; covered < w.Size; turn = 1 - turn {
			n := min(run, (w.Size+covered-1)/covered)
			step := min(covered, (w.Size-covered)/(n-1))
			grown := (n - 1) * step
			covered += grown
			next := dst
			if down {
				next, step = memory.View(0, turn*memory.H/2, src.W, src.H-grown), step*src.Stride
			} else if covered < w.Size {
				next = memory.View(0, turn*memory.H/2, src.W-grown, src.H)
			}
			pick(next, src, n, step)
			src = next
		}
	}
	if w.Size == 1 {
		kernels.Copy(dst, src)
	}
}

type lightest struct{ window }

func (lightest) Name() string { return "lightest" }

func (l lightest) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	l.extreme(dst, in[0], scratch, kernels.Greatest)
}

type darkest struct{ window }

func (darkest) Name() string { return "darkest" }

func (d darkest) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	d.extreme(dst, in[0], scratch, kernels.Least)
}

type windowMedian struct {
	Size int `json:"size"`
}

func (windowMedian) Name() string  { return "median" }
func (windowMedian) Inputs() int   { return 1 }
func (m windowMedian) Radius() int { return m.Size / 2 }
func (m windowMedian) Cost() int   { return m.Size * m.Size * m.Size }

func (m windowMedian) Validate() error {
	if m.Size != 3 && m.Size != 5 {
		return fmt.Errorf("size is %d; it must be 3 or 5", m.Size)
	}
	return nil
}

func (m windowMedian) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	kernels.WindowMedian(dst, in[0], m.Size)
}

// A rank counts a sample in part if it is within Softness of the pixel, and by half if equal.
type rank struct {
	Size     int     `json:"size"`
	Dilation int     `json:"dilation"`
	Softness float64 `json:"softness"`
}

func (rank) Name() string  { return "rank" }
func (rank) Inputs() int   { return 1 }
func (r rank) Radius() int { return r.Size / 2 * r.Dilation }
func (r rank) Cost() int   { return 3 * r.Size * r.Size }

func (r rank) Validate() error {
	return cmp.Or(within("size", r.Size, 3, 15), odd("size", r.Size, 15), within("dilation", r.Dilation, 1, MaxRadius), within("softness", r.Softness, 1e-6, 1e6))
}

func (r rank) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	half := 0.5 / float32(r.Size*r.Size-1)
	dst.Fill(0.5)
	for i := range r.Size * r.Size {
		other := in[0].View(i%r.Size*r.Dilation, i/r.Size*r.Dilation, dst.W, dst.H)
		kernels.AddComparison(dst, in[0].Inset(r.Radius()), other, half/float32(r.Softness), half)
	}
}
