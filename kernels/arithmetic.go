package kernels

import "math"

// A Scaled is a plane and its weight in a [Mix].
type Scaled struct {
	Weight float32
	Plane  Plane
}

// Mix sets dst to bias plus a weighted sum of up to three planes, any of which
// may be dst.
func Mix(dst Plane, bias float32, terms ...Scaled) {
	var t [3]Scaled
	copy(t[:len(terms)], terms)
	a, b, c := t[0].Plane.or(zeros, dst), t[1].Plane.or(zeros, dst), t[2].Plane.or(zeros, dst)
	wa, wb, wc := t[0].Weight, t[1].Weight, t[2].Weight
	if !plain() {
		(&call{scalars: [8]float32{wa, wb, wc, bias}}).over(opMix, dst, a, b, c)
		return
	}
	for y := range dst.H {
		out, a, b, c := dst.Row(y), a.Row(y), b.Row(y), c.Row(y)
		for x := range out {
			out[x] = wa*a[x] + wb*b[x] + wc*c[x] + bias
		}
	}
}

// Multiply sets dst to a×b.
func Multiply(dst, a, b Plane) {
	if !plain() {
		new(call).over(opMultiply, dst, a, b)
		return
	}
	for y := range dst.H {
		out, a, b := dst.Row(y), a.Row(y), b.Row(y)
		for x := range out {
			out[x] = a[x] * b[x]
		}
	}
}

// AbsDiff sets dst to base + |a−b|. A zero Plane as base or b stands for 0.
func AbsDiff(dst, base, a, b Plane) {
	base, b = base.or(zeros, dst), b.or(zeros, dst)
	if !plain() {
		new(call).over(opAbsDiff, dst, base, a, b)
		return
	}
	for y := range dst.H {
		out, base, a, b := dst.Row(y), base.Row(y), a.Row(y), b.Row(y)
		for x := range out {
			out[x] = base[x] + abs(a[x]-b[x])
		}
	}
}

// Clamp sets dst to src held within lo..hi. NaN becomes lo.
func Clamp(dst, src Plane, lo, hi float32) {
	if !plain() {
		(&call{scalars: [8]float32{lo, hi}}).over(opClamp, dst, src)
		return
	}
	for y := range dst.H {
		out, in := dst.Row(y), src.Row(y)
		for x := range out {
			out[x] = clamp(in[x], lo, hi)
		}
	}
}

// MaxLabel is the largest label of [KeepTwoLeast].
const MaxLabel = 1023

// KeepTwoLeast offers each pixel a non-negative cost, and keeps the least and
// the second least seen so far. A kept cost carries its label in place of its
// lowest ten bits, where [Label] finds it. Of equal costs the lower label wins.
func KeepTwoLeast(least, second, cost Plane, label int) {
	const keep = ^uint32(MaxLabel)
	tag := uint32(label) & MaxLabel
	if !plain() {
		(&call{scalars: [8]float32{math.Float32frombits(tag), math.Float32frombits(keep)}}).over(opKeepTwoLeast, least, second, cost)
		return
	}
	for y := range least.H {
		least, second, cost := least.Row(y), second.Row(y), cost.Row(y)
		for x := range least {
			c := math.Float32frombits(math.Float32bits(cost[x])&keep | tag)
			least[x], second[x] = min(least[x], c), min(max(least[x], c), second[x])
		}
	}
}

// Label returns the label of a cost that [KeepTwoLeast] kept.
func Label(cost float32) int { return int(math.Float32bits(cost) & MaxLabel) }

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func clamp(v, lo, hi float32) float32 {
	if v != v {
		return lo
	}
	return min(max(v, lo), hi)
}
