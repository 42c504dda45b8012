package feature

import (
	"math"
	"slices"

	"example.com/ssvr.git/internal/registry"
	"example.com/ssvr.git/kernels"
)

func init() {
	Register(extent{}, "survey: the image's width and height; reads no map")
	Register(position{Axis: "radius"}, "informed: where the pixel lies in an extent, from 0 to 1, along x or y or from the centre to a corner; with a period, within each run of that many pixels")
}

type extent struct{}

func (extent) Name() string                        { return "extent" }
func (extent) Inputs() int                         { return 0 }
func (extent) Survey(w, h int, _ Reader) []float32 { return []float32{float32(w), float32(h)} }

type position struct {
	pointwise
	Axis   string `json:"axis"`
	Period int    `json:"period"`
}

func (position) Name() string  { return "position" }
func (position) Inputs() int   { return 1 }
func (position) Reads() string { return "extent" }

func (p position) Validate() error {
	if axes := []string{"x", "y", "radius"}; !slices.Contains(axes, p.Axis) {
		return registry.Unknown("axis", p.Axis, axes)
	}
	return within("period", p.Period, 0, 1<<20)
}

// along returns the place of the ith of n pixels. For a radius it is the side of a right triangle.
func (p position) along(i, n int) float32 {
	if p.Period > 0 {
		i, n = (i%p.Period+p.Period)%p.Period, p.Period
	}
	place := float32(i) / float32(max(n-1, 1))
	if p.Axis == "radius" {
		return (place - 0.5) * math.Sqrt2
	}
	return place
}

func (p position) FillAt(dst Plane, _ []Plane, at Place, scratch *kernels.Buffer) {
	across := scratch.Plane(dst.W, 1)
	for x := range dst.W {
		across.Pix[x] = p.along(at.X+x, int(at.Numbers[0]))
	}
	if across.Stride, across.H = 0, dst.H; p.Axis == "x" {
		kernels.Copy(dst, across)
		return
	}
	for y := range dst.H {
		dst.View(0, y, dst.W, 1).Fill(p.along(at.Y+y, int(at.Numbers[1])))
	}
	if p.Axis == "radius" {
		kernels.Hypot(dst, dst, across)
	}
}
