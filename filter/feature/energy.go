package feature

import "example.com/ssvr.git/kernels"

func init() { Register(energy{Size: 5}, "local: the root mean square of a square window") }

type energy struct {
	Size int `json:"size"`
}

func (energy) Name() string      { return "energy" }
func (energy) Inputs() int       { return 1 }
func (e energy) Validate() error { return odd("size", e.Size, kernels.MaxWindow) }
func (e energy) Radius() int     { return e.Size / 2 }

func (e energy) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	kernels.RMS(dst, scratch.Plane(dst.W, in[0].H), in[0], e.Size)
}
