package feature

import (
	"cmp"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(octaves{Maps: 1, scale: scale{Gain: 1}}, "local: log₂(1 + gain × the summed sizes of one to three maps); if relative, one more map is their unit")
	Register(distance{scale: scale{Gain: 1}}, "local: the octaves of the difference between two maps")
	Register(steepness{scale{Gain: 1}}, "local: the octaves of a map's slopes across and down")
}

// A scale of octaves lets the even knots of a gate cover sizes from a sensor's noise to the step behind an object.
type scale struct {
	Gain     float64 `json:"gain"`
	Relative bool    `json:"relative"` // whether one more input is the unit
}

func (s scale) Validate() error { return within("gain", s.Gain, 1e-6, 1e6) }

func (s scale) inputs(maps int) int {
	if s.Relative {
		return maps + 1
	}
	return maps
}

func (s scale) unit(in []Plane) Plane {
	if s.Relative {
		return in[len(in)-1]
	}
	return Plane{}
}

type octaves struct {
	pointwise
	Maps int `json:"maps"`
	scale
}

func (octaves) Name() string      { return "octaves" }
func (o octaves) Inputs() int     { return o.inputs(o.Maps) }
func (o octaves) Validate() error { return cmp.Or(within("maps", o.Maps, 1, 3), o.scale.Validate()) }

func (o octaves) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	var p [3]Plane
	copy(p[:], in[:o.Maps])
	kernels.Octaves(dst, p[0], p[1], p[2], o.unit(in), float32(o.Gain))
}

// Edgewise and FillAcross let the engine take the feature across edges in one pass.
func (o octaves) Edgewise() bool { return !o.Relative }

func (o octaves) FillAcross(dst Plane, in []Plane, x, y int) {
	var pairs [3][2]Plane
	for i, p := range in {
		pairs[i] = [2]Plane{p, p.View(x, y, dst.W, dst.H)}
	}
	kernels.Contrast(dst, Plane{}, float32(o.Gain), pairs[:len(in)]...)
}

type distance struct {
	pointwise
	scale
}

func (distance) Name() string  { return "distance" }
func (d distance) Inputs() int { return d.inputs(2) }

func (d distance) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	kernels.Contrast(dst, d.unit(in), float32(d.Gain), [2]Plane(in))
}

// steepness takes a slope as half the difference between a pixel's two neighbours.
type steepness struct{ scale }

func (steepness) Name() string  { return "steepness" }
func (s steepness) Inputs() int { return s.inputs(1) }
func (steepness) Radius() int   { return 1 }

func (s steepness) Fill(dst Plane, in []Plane, _ *kernels.Buffer) {
	at := func(x, y int) Plane { return in[0].View(x, y, dst.W, dst.H) }
	unit := s.unit(in)
	if s.Relative {
		unit = unit.Inset(1)
	}
	kernels.Contrast(dst, unit, float32(s.Gain/2), [2]Plane{at(0, 1), at(2, 1)}, [2]Plane{at(1, 0), at(1, 2)})
}
