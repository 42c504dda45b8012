package feature

import (
	"cmp"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(nonLocal{Search: 11, Patch: 5, Width: 0.5},
		"local: the mean of the first map over the pixels whose patches of the second are alike, to within width times the third")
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
	return cmp.Or(odd("search", n.Search, 41), odd("patch", n.Patch, kernels.MaxPatch), within("width", n.Width, 1e-3, 1e3))
}

// Fill works on pieces whose planes stay in the cache through all the offsets.
func (n nonLocal) Fill(dst Plane, in []Plane, scratch *kernels.Buffer) {
	const width, height = 160, 48
	down, grown := (dst.H+height-1)/height, 2*n.Radius()
	for i := range down {
		for x := 0; x < dst.W; x += width {
			y := i * dst.H / down
			w, h := min(width, dst.W-x), (i+1)*dst.H/down-y
			view := func(p Plane) Plane { return p.View(x, y, w+grown, h+grown) }
			n.fillPiece(dst.View(x, y, w, h), view(in[0]), view(in[1]), view(in[2]), scratch)
		}
	}
}

func (n nonLocal) fillPiece(dst, values, guide, level Plane, scratch *kernels.Buffer) {
	const batch = 4 // offsets whose weights are gathered together
	reach, half, radius := n.Search/2, n.Patch/2, n.Radius()
	all := scratch.Plane(guide.W+kernels.Overrun, (4+batch)*guide.H)
	part := func(i int, like Plane) Plane { return all.View(0, i*guide.H, like.W, like.H) }
	sum, total, sharpness, padded, weights := part(0, dst), part(1, dst), part(2, guide), part(3, guide), part(4, guide)

	// What lies past the rows' ends could otherwise be denormal, and so slow. The ones are also the numerator.
	all.View(0, 2*guide.H, all.W, 2*guide.H).Fill(1)
	kernels.DivideDamped(sharpness, padded, Plane{}, level, float32(4*n.Width*n.Width*float64(n.Patch*n.Patch)), leastVariance)
	kernels.Copy(padded, guide)
	kernels.Copy(sum, values.Inset(radius))
	total.Fill(1)

	// A pair of pixels has one weight, so each offset also serves for its opposite.
	picks := make([]kernels.Pick, 0, 2*batch)
	for dy := 0; dy <= reach; dy++ {
		for dx := -reach; dx <= reach; dx++ {
			if dy == 0 && dx <= 0 || dx*dx+dy*dy > reach*(reach+1) {
				continue
			}
			right, left, top := max(dx, 0), max(-dx, 0), len(picks)/2*guide.H
			x, y, w, h := radius-right, radius-dy, dst.W+left+right, dst.H+dy
			patches := func(dx, dy int) Plane { return padded.View(x+dx-half, y+dy-half, w+2*half, h+2*half) }
			kernels.Affinity(weights.View(0, top, w, h), patches(0, 0), patches(dx, dy), sharpness.View(x+dx/2, y+dy/2, w, h), n.Patch)
			picks = append(picks,
				kernels.Pick{Weight: (top+dy)*all.Stride + right, Value: (radius+dy)*values.Stride + radius + dx},
				kernels.Pick{Weight: top*all.Stride + left, Value: (radius-dy)*values.Stride + radius - dx})
			if len(picks) == cap(picks) {
				kernels.Gather(sum, total, weights, values, picks)
				picks = picks[:0]
			}
		}
	}
	kernels.Gather(sum, total, weights, values, picks)
	kernels.Divide(dst, sum, total)
}
