package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match the constants of kernels/guidedmedian.go.
const medianSide, medianHalvings, leastLikeness, leastWeight = 5, 6, 0.1, 1e-20

// lanesBelow has every bit set in the lanes of the row where a is below b.
func (m *machine) lanesBelow(a, b vec) vec {
	return m.inside(m.where(a, isBelow, b, m.bits(0xffffffff)))
}

// replace sets dst to v in the lanes of a mask. If the mask has none, it skips the work of finding v.
func (m *machine) replace(dst reg.VecVirtual, mask vec, v func() vec) {
	some, done := m.GP64(), m.newLabel("none")
	switch {
	case m.wide():
		k := m.K()
		m.VPMOVD2M(mask, k)
		m.KMOVW(k, some.As32())
	case m.neon():
		m.set(m.field(offsetSums), m.unary(m.native("umaxv.4s"), mask))
		m.MOVQ(m.field(offsetSums), some)
	default:
		m.VMOVMSKPS(mask, some.As32())
	}
	m.CMPQ(some, operand.I8(0))
	m.JLE(operand.LabelRef(done))
	mask = m.park(mask)
	m.VXORPS(m.and(m.xor(v(), dst), mask), dst, dst)
	m.Label(done)
}

// The planes and the scalars of guidedMedian. The planes after the first start at a window's centre.
const (
	medianValues, medianTrust, medianGuides, medianPlanes = 1, 2, 3, 6

	medianSlope, medianShare, medianNear, medianKept, medianCentre = 0, 1, 2, 3, 4
)

// A window is the taps of a vector of pixels, with their range, total weight and weighted sum.
type window struct {
	values, weights    []vec
	lo, hi, total, sum reg.VecVirtual
}

func (m *machine) weighTaps(centre spot) (w window) {
	slope, least, one := m.scalar(medianSlope), m.copy(m.constant(leastLikeness)), m.copy(m.constant(1))
	var guides []vec
	for plane := medianGuides; plane < medianPlanes; plane++ {
		guides = append(guides, m.register(m.load(centre.at(plane))))
	}
	w.lo = m.register(m.load(centre.at(medianValues)))
	w.hi, w.total, w.sum = m.copy(w.lo), m.copy(m.constant(leastWeight)), m.mul(w.lo, m.constant(leastWeight))
	weight := func(s spot, middle bool) vec {
		if middle {
			gain, bias := m.scalar(medianCentre), m.scalar(medianCentre+1)
			return m.clamp(m.add(m.mul(gain, m.load(s.at(medianTrust))), bias), m.scalar(medianCentre+2), m.scalar(medianCentre+3))
		}
		apart := m.abs(m.sub(guides[0], m.load(s.at(medianGuides))))
		for i := 1; i < len(guides); i++ {
			apart = m.add(apart, m.abs(m.sub(guides[i], m.load(s.at(medianGuides+i)))))
		}
		t := m.max(m.accumulate(m.copy(one), slope, apart), least)
		t = m.mul(t, t)
		return m.mul(m.mul(t, t), m.load(s.at(medianTrust)))
	}
	s := spot{cursor: centre.cursor, x: m.GP64()}
	for y := range medianSide {
		for plane := medianValues; plane < medianPlanes; plane++ {
			if y > 0 {
				m.nextRow(s.cursor, plane)
			}
			for i := 0; y == 0 && i < medianSide/2; i++ {
				m.SUBQ(m.field(16*plane+8), s.cursor[plane])
			}
		}
		m.MOVQ(centre.x, s.x)
		m.SUBQ(m.field(offsetStep), s.x)
		for x := range medianSide {
			weight, v := weight(s, x == medianSide/2 && y == medianSide/2), m.register(m.load(s.at(medianValues)))
			m.VMINPS(v, w.lo, w.lo)
			m.VMAXPS(v, w.hi, w.hi)
			m.VADDPS(weight, w.total, w.total)
			m.accumulate(w.sum, weight, v)
			w.values, w.weights = append(w.values, m.park(v)), append(w.weights, m.park(weight))
			m.ADDQ(m.field(offsetN), s.x)
		}
	}
	return w
}

func (m *machine) meanNearMedian(w window) vec {
	lo, span, goal := w.lo, m.sub(w.hi, w.lo), m.mul(w.total, m.scalar(medianShare))
	m.times(m.count(medianHalvings), func() {
		m.VMULPS(m.constant(0.5), span, span)
		middle, below := m.add(lo, span), m.zeros(3)
		for tap, v := range w.values {
			m.VADDPS(m.where(middle, isAbove, v, w.weights[tap]), below[tap%3], below[tap%3])
		}
		m.VADDPS(m.where(m.add(m.add(below[0], below[1]), below[2]), isBelow, goal, span), lo, lo)
	})
	middle, near := m.accumulate(lo, span, m.constant(0.5)), m.max(span, m.scalar(medianNear))
	total, sum := m.copy(m.constant(leastWeight)), m.zero()
	for tap, v := range w.values {
		off := m.sub(middle, v)
		weight := m.where(m.abs(off), isBelow, near, w.weights[tap])
		total, sum = m.add(total, weight), m.accumulate(sum, weight, off)
	}
	return m.sub(middle, m.div(sum, total))
}

// guidedMedian fills one row.
func guidedMedian(m *machine) {
	m.sweep(1, func(s spot) {
		centre := spot{cursor: m.cursor(medianPlanes), x: s.x}
		result := m.register(m.load(centre.at(medianValues)))
		m.replace(result, m.lanesBelow(m.load(centre.at(medianTrust)), m.scalar(medianKept)), func() vec {
			w := m.weighTaps(centre)
			mean := m.div(w.sum, w.total)
			m.replace(mean, m.lanesBelow(m.scalar(medianNear), m.sub(w.hi, w.lo)), func() vec { return m.meanNearMedian(w) })
			return mean
		})
		m.store(s.at(0), result)
	})
}

func init() { kernels["GuidedMedian"] = guidedMedian }
