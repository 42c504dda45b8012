package kernels

import "math"

// MultiplyAdd sets dst to base + a×b + c×d. A zero Plane stands for 0.
func MultiplyAdd(dst, base, a, b, c, d Plane) {
	base, c, d = base.or(zeros, dst), c.or(zeros, dst), d.or(zeros, dst)
	if !plain() {
		new(call).over(opMultiplyAdd, dst, base, a, b, c, d)
		return
	}
	for y := range dst.H {
		out, base, a, b, c, d := dst.Row(y), base.Row(y), a.Row(y), b.Row(y), c.Row(y), d.Row(y)
		for x := range out {
			out[x] = base[x] + a[x]*b[x] + c[x]*d[x]
		}
	}
}

// AddLesser sets dst to base + carrier×min(a, b). A zero Plane stands for 0 as base and
// for 1 as carrier.
func AddLesser(dst, base, carrier, a, b Plane) {
	base, carrier = base.or(zeros, dst), carrier.or(ones, dst)
	if !plain() {
		new(call).over(opAddLesser, dst, base, carrier, a, b)
		return
	}
	for y := range dst.H {
		out, base, carrier, a, b := dst.Row(y), base.Row(y), carrier.Row(y), a.Row(y), b.Row(y)
		for x := range out {
			out[x] = base[x] + carrier[x]*min(a[x], b[x])
		}
	}
}

// Mean sets dst to the weighted mean (sum + prior×fallback)/(weight + prior). A zero Plane
// as fallback stands for 0.
func Mean(dst, sum, weight, fallback Plane, prior float32) {
	fallback = fallback.or(zeros, dst)
	if !plain() {
		(&call{scalars: [8]float32{prior}}).over(opWeightedMean, dst, sum, weight, fallback)
		return
	}
	for y := range dst.H {
		out, sum, weight, fallback := dst.Row(y), sum.Row(y), weight.Row(y), fallback.Row(y)
		for x := range out {
			out[x] = (sum[x] + prior*fallback[x]) / (weight[x] + prior)
		}
	}
}

// The cubic that is 2^t, within 1.3e-4, from 0 to 1, and exact at both.
const power1, power2, power3 = 0.69542, 0.22631, 0.07827

// Power sets dst to carrier×2^src, within 2e-4 of itself, with src held within lo..hi.
// Those lie within ±126. A zero Plane stands for 1 as carrier and for 0 as src.
func Power(dst, carrier, src Plane, lo, hi float32) {
	carrier, src = carrier.or(ones, dst), src.or(zeros, dst)
	if !plain() {
		(&call{scalars: [8]float32{lo, hi, power1, power2, power3}}).over(opPowerOfTwo, dst, carrier, src)
		return
	}
	for y := range dst.H {
		out, carrier, in := dst.Row(y), carrier.Row(y), src.Row(y)
		for x := range out {
			out[x] = power(carrier[x], clamp(in[x], lo, hi))
		}
	}
}

func power(carrier, v float32) float32 {
	biased := int32(v + 127)
	t := v - float32(biased-127)
	return carrier * math.Float32frombits(uint32(biased)<<23) * (1 + t*(power1+t*(power2+t*power3)))
}

// Sums are the makings of a weighted mean.
type Sums struct{ Values, Weights Plane }

// Weigh sets s to scale×base with one more value, whose weight is the [Power] of carrier and src. In base, a
// zero Plane stands for 0 as Values and for 1 as Weights. If s has no Weights, its Values are set to the mean.
func (s Sums) Weigh(scale float32, base Sums, value, carrier, src Plane, lo, hi float32) {
	dst, o := s.Values, opWeigh
	if s.Weights.Pix == nil {
		s.Weights, o = dst, opWeighMean
	}
	p := [...]Plane{dst, s.Weights, base.Values.or(zeros, dst), base.Weights.or(ones, dst), value, carrier.or(ones, dst), src.or(zeros, dst)}
	if !plain() {
		(&call{scalars: [8]float32{lo, hi, power1, power2, power3, scale}}).over(o, p[:]...)
		return
	}
	for y := range dst.H {
		values, weights, baseValues, baseWeights, value, carrier, in := p[0].Row(y), p[1].Row(y), p[2].Row(y), p[3].Row(y), p[4].Row(y), p[5].Row(y), p[6].Row(y)
		for x := range values {
			weight := power(carrier[x], clamp(in[x], lo, hi))
			sum, total := scale*baseValues[x]+weight*value[x], scale*baseWeights[x]+weight
			if values[x], weights[x] = sum, total; o == opWeighMean {
				values[x] = sum / total
			}
		}
	}
}

// Octaves sets dst to log₂(1 + gain×(|a| + |b| + |c|)/unit), taken as linear between powers
// of two. A zero Plane stands for 0 as b and c, and for 1 as unit, which is positive.
func Octaves(dst, a, b, c, unit Plane, gain float32) {
	b, c, unit = b.or(zeros, dst), c.or(zeros, dst), unit.or(ones, dst)
	if !plain() {
		(&call{scalars: [8]float32{gain}}).over(opOctaves, dst, a, b, c, unit)
		return
	}
	for y := range dst.H {
		out, a, b, c, unit := dst.Row(y), a.Row(y), b.Row(y), c.Row(y), unit.Row(y)
		for x := range out {
			out[x] = octaves(gain * ((abs(a[x]) + abs(b[x]) + abs(c[x])) / unit[x]))
		}
	}
}

func octaves(size float32) float32 { return float32(int32(math.Float32bits(1+size)))/(1<<23) - 127 }

// Contrast sets dst to the [Octaves] of the differences within one to three pairs of planes.
func Contrast(dst, unit Plane, gain float32, pairs ...[2]Plane) {
	if !plain() {
		ops, planes := [...]op{opContrast1, opContrast2, opContrast3}, append(make([]Plane, 0, 8), dst)
		for _, pair := range pairs {
			planes = append(planes, pair[0], pair[1])
		}
		if unit.Pix != nil {
			ops, planes = [...]op{opContrastOver1, opContrastOver2, opContrastOver3}, append(planes, unit)
		}
		(&call{scalars: [8]float32{gain}}).over(ops[len(pairs)-1], planes...)
		return
	}
	unit = unit.or(ones, dst)
	for y := range dst.H {
		var rows [3][2][]float32
		for i, pair := range pairs {
			rows[i] = [2][]float32{pair[0].Row(y), pair[1].Row(y)}
		}
		for x, unit := range unit.View(0, y, dst.W, 1).Row(0) {
			var size float32
			for i := range pairs {
				size += abs(rows[i][0][x] - rows[i][1][x])
			}
			dst.Pix[y*dst.Stride+x] = octaves(gain * (size / unit))
		}
	}
}

// Inner returns the sums of a×b and of b². A zero Plane as a stands for 1.
func Inner(a, b Plane) (products, squares float64) {
	a = a.or(ones, b)
	if !plain() {
		var c call
		c.over(opInner, b, a)
		return float64(c.sums[0]), float64(c.sums[1])
	}
	for y := range b.H {
		a := a.Row(y)
		for x, v := range b.Row(y) {
			products, squares = products+float64(a[x]*v), squares+float64(v*v)
		}
	}
	return products, squares
}

// Extremes returns the least and the greatest of the finite values whose weight is above 0, or
// +Inf and −Inf if there are none. A zero Plane as weights stands for 1.
func Extremes(values, weights Plane) (lo, hi float32) {
	weights = weights.or(ones, values)
	lo, hi = float32(math.Inf(1)), float32(math.Inf(-1))
	if plain() {
		for y := range values.H {
			weights := weights.Row(y)
			for x, v := range values.Row(y) {
				if weights[x] > 0 && v-v == 0 {
					lo, hi = min(lo, v), max(hi, v)
				}
			}
		}
		return lo, hi
	}
	// The assembly leaves a vector of each, which may be shorter than these.
	var least, most [widest]float32
	for i := range widest {
		least[i], most[i] = lo, hi
	}
	var c call
	c.planes[2], c.planes[3] = refer(least[:], 0, widest, 1), refer(most[:], 0, widest, 1)
	c.over(opExtremes, values, weights)
	for i := range widest {
		lo, hi = min(lo, least[i]), max(hi, most[i])
	}
	return lo, hi
}

// Sift zeroes the values that are unknown, and their weights: those that are not finite, that
// equal blank, or whose weight is not above 0. A blank of NaN equals nothing.
func Sift(values, weights Plane, blank float32) {
	if !plain() {
		(&call{scalars: [8]float32{blank}}).over(opSift, values, weights)
		return
	}
	for y := range values.H {
		values, weights := values.Row(y), weights.Row(y)
		for x, v := range values {
			if v-v != 0 || v == blank || !(weights[x] > 0) {
				values[x], weights[x] = 0, 0
			}
		}
	}
}
