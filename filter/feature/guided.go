package feature

import (
	"cmp"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(guided{Size: 5, Width: 0.5},
		"local: the first map as a linear function of the second in each window, flat where that varies by less than width times the third")
}

// guided is the guided filter of He, Sun and Tang.
type guided struct {
	Size  int     `json:"size"`
	Width float64 `json:"width"`
}

func (guided) Name() string  { return "guided" }
func (guided) Inputs() int   { return 3 }
func (g guided) Cost() int   { return 20 + 12*g.Size }
func (g guided) Radius() int { return g.Size - 1 }

func (g guided) Validate() error {
	return cmp.Or(odd("size", g.Size, kernels.MaxWindow), within("width", g.Width, 1e-3, 1e3))
}

func (g guided) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	// Below this, a variance is the rounding error of the squares that it comes from.
	const roundingShare = 1e-5
	values, guide, level := in[0], in[1], in[2].Inset(g.Size/2)
	all := scratch.Plane(guide.W, 6*guide.H)
	part := func(i int, like Plane) Plane { return all.View(0, i*guide.H, like.W, like.H) }
	var taps [kernels.MaxWindow]float32
	for i := range taps {
		taps[i] = 1 / float32(g.Size)
	}
	mean := func(dst, src Plane) Plane {
		separateIn(dst, all, src, taps[:g.Size], taps[:g.Size])
		return dst
	}
	product := func(a, b Plane) Plane {
		p := part(1, a)
		kernels.Multiply(p, a, b)
		return p
	}
	type scaled = kernels.Scaled
	meanValue, meanGuide := mean(part(2, level), values), mean(part(3, level), guide)
	slope, variance := mean(part(4, level), product(values, guide)), mean(part(5, level), product(guide, guide))
	kernels.Mix(slope, 0, scaled{Weight: 1, Plane: slope}, scaled{Weight: -1, Plane: product(meanValue, meanGuide)})
	kernels.Mix(variance, 0, scaled{Weight: 1 + roundingShare, Plane: variance}, scaled{Weight: -1, Plane: product(meanGuide, meanGuide)})
	kernels.DivideDamped(slope, slope, variance, level, float32(g.Width*g.Width), leastVariance)
	kernels.Mix(meanValue, 0, scaled{Weight: 1, Plane: meanValue}, scaled{Weight: -1, Plane: product(slope, meanGuide)})
	mean(dst, meanValue)
	kernels.Mix(dst, 0, scaled{Weight: 1, Plane: dst}, scaled{Weight: 1, Plane: product(mean(part(3, dst), slope), guide.Inset(g.Radius()))})
}
