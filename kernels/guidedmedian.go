package kernels

import "math"

// The window of [GuidedMedian].
const (
	medianSide = 5
	medianTaps = medianSide * medianSide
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
	// Keep leaves the pixels whose trust is 1 unchanged.
	Keep bool
}

// Apply fills dst from planes that are 2×Dilation larger on each side. Trust lies above 0, and up to 1.
func (g GuidedMedian) Apply(dst, values, trust Plane, guides [3]Plane, _ *Buffer) {
	if dst.W <= 0 {
		return
	}
	in, reach := [...]Plane{values, trust, guides[0], guides[1], guides[2]}, 2*g.Dilation
	// The centre's weight is its trust times a gain, plus a bias, within two bounds.
	kept, centre := float32(math.Inf(1)), [4]float32{1, 0, 0, math.MaxFloat32}
	if g.Keep {
		kept, centre = 1, [4]float32{1e6, -9.9e5, 0.01, 1e4}
	}
	for y := range dst.H {
		if plain() {
			for x := range dst.W {
				if dst.Row(y)[x] = values.Row(y + reach)[x+reach]; trust.Row(y + reach)[x+reach] < kept {
					dst.Row(y)[x] = g.at(x, y, &in, centre)
				}
			}
			continue
		}
		c := call{w: dst.W, h: 1, n: g.Dilation, step: reach, scalars: [8]float32{-g.Sharpness, g.Share, g.Near, kept}}
		copy(c.scalars[4:], centre[:])
		c.planes[0] = refer(dst.Row(y), 0, dst.W, 1)
		for i, p := range in {
			refer(p.Pix, p.Stride, dst.W+2*reach, y+1+2*reach)
			c.planes[1+i] = refer(p.Pix[(y+reach)*p.Stride+reach:], g.Dilation*p.Stride, dst.W, 1)
		}
		c.run(opGuidedMedian)
	}
}

// at returns the result for the window that starts at (x, y) in the values, the trust and the guides.
func (g GuidedMedian) at(x, y int, in *[5]Plane, centre [4]float32) float32 {
	read := func(plane, tap int) float32 {
		return in[plane].Pix[(y+tap/medianSide*g.Dilation)*in[plane].Stride+x+tap%medianSide*g.Dilation]
	}
	const own = medianTaps / 2
	var v, w [medianTaps]float32
	lo, hi, total, sum := read(0, own), read(0, own), float32(leastPivot), leastPivot*read(0, own)
	first, second, third := read(2, own), read(3, own), read(4, own)
	for tap := range v {
		t := max(1-g.Sharpness*(abs(first-read(2, tap))+abs(second-read(3, tap))+abs(third-read(4, tap))), leastLikeness)
		if v[tap], w[tap] = read(0, tap), read(1, tap)*(t*t*(t*t)); tap == own {
			w[tap] = clamp(float32(centre[0]*read(1, tap))+centre[1], centre[2], centre[3])
		}
		lo, hi, total, sum = min(lo, v[tap]), max(hi, v[tap]), total+w[tap], sum+w[tap]*v[tap]
	}
	// On a smooth surface every tap is near the median, wherever that lies.
	span := hi - lo
	if !(span > g.Near) {
		return sum / total
	}
	// Halving the range of the values takes no sorting.
	for range medianHalvings {
		var below float32
		span /= 2
		for tap := range v {
			if v[tap] < lo+span {
				below += w[tap]
			}
		}
		if below < g.Share*total {
			lo += span
		}
	}
	middle := lo + span/2
	total, sum = leastPivot, 0
	for tap := range v {
		if abs(v[tap]-middle) < max(span, g.Near) {
			total, sum = total+w[tap], sum+w[tap]*(v[tap]-middle)
		}
	}
	return middle + sum/total
}
