package kernels

// The window of [GuidedMedian], and the pixels that it takes at a time.
const (
	medianSide = 5
	medianTaps = medianSide * medianSide
	medianRun  = 1024
	// medianPitch lies between the weights of one tap and the next.
	medianPitch = medianRun + widest
	// medianHalvings find the median to within a 64th of the window's range.
	medianHalvings = 6
	// leastLikeness, to the fourth power, is the weight that an unlike pixel keeps.
	leastLikeness = 0.1
)

// A GuidedMedian is a weighted median over 5×5 taps, Dilation apart. A tap's weight is its trust times
// max(1 − Sharpness×d, 0.1)⁴, where d is the sum of its differences from the centre in three guides.
type GuidedMedian struct {
	Dilation  int
	Sharpness float32
	// Share of the weight lies below the result: 0.5 for the median itself.
	Share float32
	// The result is the weighted mean of the taps that lie within Near of the median.
	Near float32
	// Keep leaves the pixels whose trust is 1 all but unchanged.
	Keep bool
}

// Apply fills dst from planes that are 2×Dilation larger on each side. Trust lies above 0, and up to 1.
func (g GuidedMedian) Apply(dst, values, trust Plane, guides [3]Plane, scratch *Buffer) {
	if dst.W <= 0 {
		return
	}
	all, reach := scratch.Floats(medianTaps*medianPitch), 2*g.Dilation
	for x := 0; x < dst.W; x += medianRun / 2 {
		w := min(medianRun/2, dst.W-x)
		stride := roundUp(w, widest)
		for y := 0; y < dst.H; y += medianRun / stride {
			h := min(medianRun/stride, dst.H-y)
			for tap := range medianTaps {
				weights := Plane{all[tap*medianPitch:], stride, w, h}
				there := func(p Plane) Plane { return p.View(x+tap%medianSide*g.Dilation, y+tap/medianSide*g.Dilation, w, h) }
				here := func(p Plane) Plane { return p.View(x+reach, y+reach, w, h) }
				if tap == medianTaps/2 && g.Keep {
					Mix(weights, -9.9e5, Scaled{1e6, here(trust)})
					Clamp(weights, weights, 0.01, 1e4)
					continue
				}
				likeness(g.Sharpness, [8]Plane{weights, there(trust), here(guides[0]), there(guides[0]), here(guides[1]), there(guides[1]), here(guides[2]), there(guides[2])})
			}
			g.median(dst.View(x, y, w, h), values.View(x, y, w+2*reach, h+2*reach), Plane{all, stride, w, h})
		}
	}
}

// likeness sets the first plane to the second times the likeness of the three pairs that follow.
func likeness(sharpness float32, p [8]Plane) {
	if !plain() {
		(&call{scalars: [8]float32{-sharpness, leastLikeness}}).over(opLikeness, p[:]...)
		return
	}
	for y := range p[0].H {
		var in [8][]float32
		for i := range in {
			in[i] = p[i].Row(y)
		}
		for x := range in[0] {
			t := max(1-sharpness*(abs(in[2][x]-in[3][x])+abs(in[4][x]-in[5][x])+abs(in[6][x]-in[7][x])), leastLikeness)
			in[0][x] = in[1][x] * (t * t * (t * t))
		}
	}
}

// median halves the range of the values, which takes no sorting and so no branches.
func (g GuidedMedian) median(dst, values, weights Plane) {
	if !plain() {
		refer(values.Pix, values.Stride, values.W, values.H)
		(&call{n: g.Dilation, step: g.Dilation * values.Stride, scalars: [8]float32{g.Share, g.Near}}).over(opWeightedMedian, dst, values, weights)
		return
	}
	for y := range dst.H {
		for x := range dst.W {
			var v, w [medianTaps]float32
			lo, hi, goal := values.Row(y)[x], values.Row(y)[x], float32(0)
			for tap := range v {
				v[tap], w[tap] = values.Row(y + tap/medianSide*g.Dilation)[x+tap%medianSide*g.Dilation], weights.Pix[tap*medianPitch+y*weights.Stride+x]
				lo, hi, goal = min(lo, v[tap]), max(hi, v[tap]), goal+w[tap]
			}
			span := hi - lo
			for range medianHalvings {
				var below float32
				span /= 2
				for tap := range v {
					if v[tap] < lo+span {
						below += w[tap]
					}
				}
				if below < g.Share*goal {
					lo += span
				}
			}
			middle, weight, sum := lo+span/2, float32(leastPivot), float32(0)
			for tap := range v {
				if abs(v[tap]-middle) < max(span, g.Near) {
					weight, sum = weight+w[tap], sum+w[tap]*(v[tap]-middle)
				}
			}
			dst.Row(y)[x] = middle + sum/weight
		}
	}
}
