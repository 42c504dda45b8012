package feature

import (
	"cmp"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(nonLocal{Search: 11, Patch: 5, Width: 0.5},
		"local: the mean of the first map over the pixels whose patches of the second are alike, to within width times the third")
	Register(guided{Size: 5, Width: 0.5},
		"local: the first map as a linear function of the second in each window, flat where that varies by less than width times the third")
}

// leastVariance keeps a level of 0 from dividing by zero.
const leastVariance = 1e-12

// nonLocal is non-local means, whose weights come from a guide.
type nonLocal struct {
	Search int     `json:"search"`
	Patch  int     `json:"patch"`
	Width  float64 `json:"width"`
}

func (nonLocal) Name() string  { return "non-local" }
func (nonLocal) Inputs() int   { return 3 }
func (n nonLocal) Cost() int   { return n.Search * n.Search * (n.Patch + 3) }
func (n nonLocal) Radius() int { return n.Search/2 + n.Patch/2 }

func (n nonLocal) Validate() error {
	return cmp.Or(odd("search", n.Search, 41), odd("patch", n.Patch, 15), within("width", n.Width, 1e-3, 1e3))
}

// Fill works on pieces whose planes stay in the cache through all the offsets.
func (n nonLocal) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	const width, height = 128, 64
	across, down, grown := (dst.W+width-1)/width, (dst.H+height-1)/height, 2*n.Radius()
	for i := range across * down {
		x, y := i%across*dst.W/across, i/across*dst.H/down
		w, h := (i%across+1)*dst.W/across-x, (i/across+1)*dst.H/down-y
		view := func(p Plane) Plane { return p.View(x, y, w+grown, h+grown) }
		n.fillPiece(dst.View(x, y, w, h), view(in[0]), view(in[1]), view(in[2]), scratch)
	}
}

func (n nonLocal) fillPiece(dst, values, guide, level Plane, scratch *kernels.Buffer) {
	reach, half, radius := n.Search/2, n.Patch/2, n.Radius()
	all := scratch.Plane(guide.W, 5*guide.H)
	part := func(i, w, h int) Plane { return all.View(0, i*guide.H, w, h) }
	sum, total, sharpness := part(0, dst.W, dst.H), part(1, dst.W, dst.H), part(2, guide.W, guide.H)

	variance := part(3, guide.W, guide.H)
	kernels.Multiply(variance, level, level)
	kernels.Mix(variance, leastVariance, kernels.Scaled{Weight: float32(4 * n.Width * n.Width * float64(n.Patch*n.Patch)), Plane: variance})
	sharpness.Fill(1)
	kernels.Divide(sharpness, sharpness, variance)
	kernels.Copy(sum, values.Inset(radius))
	total.Fill(1)

	// A pair of pixels has one weight, so each offset also serves for its opposite.
	for dy := 0; dy <= reach; dy++ {
		for dx := -reach; dx <= reach; dx++ {
			if dy == 0 && dx <= 0 || dx*dx+dy*dy > reach*(reach+1) {
				continue
			}
			right, left := max(dx, 0), max(-dx, 0)
			x, y, w, h := radius-right, radius-dy, dst.W+left+right, dst.H+dy
			differences, distances, weights := part(3, w+2*half, h+2*half), part(4, w, h+2*half), part(3, w, h)
			patches := func(dx, dy int) Plane { return guide.View(x+dx-half, y+dy-half, differences.W, differences.H) }
			kernels.AbsDiff(differences, Plane{}, patches(0, 0), patches(dx, dy))
			kernels.SumSquares(distances, differences, n.Patch, 1)
			kernels.Affinity(weights, distances, sharpness.View(x+dx/2, y+dy/2, w, h), n.Patch)
			kernels.Gather(sum, total, [2]Plane{weights.View(right, dy, dst.W, dst.H), weights.View(left, 0, dst.W, dst.H)},
				[2]Plane{values.View(radius+dx, radius+dy, dst.W, dst.H), values.View(radius-dx, radius-dy, dst.W, dst.H)})
		}
	}
	kernels.Divide(dst, sum, total)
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
	kernels.Mix(variance, leastVariance, scaled{Weight: 1, Plane: variance}, scaled{Weight: float32(g.Width * g.Width), Plane: product(level, level)})
	kernels.Divide(slope, slope, variance)
	kernels.Mix(meanValue, 0, scaled{Weight: 1, Plane: meanValue}, scaled{Weight: -1, Plane: product(slope, meanGuide)})
	mean(dst, meanValue)
	kernels.Mix(dst, 0, scaled{Weight: 1, Plane: dst}, scaled{Weight: 1, Plane: product(mean(part(3, dst), slope), guide.Inset(g.Radius()))})
}
