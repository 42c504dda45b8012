package main

import "github.com/mmcloughlin/avo/reg"

// These match the constants of kernels/guidedmedian.go.
const medianSide, medianPitch, medianHalvings = 5, 1024 + 16, 6

func weightedMedian(m *machine) {
	across, down := m.word(offsetN), m.word(offsetStep)
	m.sweep(3, func(s spot) {
		weight := func(tap int) vec { return m.load(s.at(2).Offset(4 * medianPitch * tap)) }
		var values []vec
		var lo, hi, total reg.VecVirtual
		for y, row := 0, s.at(1); y < medianSide; y++ {
			if y > 0 {
				row = m.beyond(row, down)
			}
			for x, at := 0, row; x < medianSide; x++ {
				if x > 0 {
					at = m.beyond(at, across)
				}
				if v := m.register(m.load(at)); values == nil {
					lo, hi, total, values = m.copy(v), v, m.register(weight(0)), []vec{m.park(v)}
				} else {
					lo, hi, total, values = m.min(lo, v), m.max(hi, v), m.add(total, weight(len(values))), append(values, m.park(v))
				}
			}
		}
		span, goal := m.sub(hi, lo), m.mul(total, m.scalar(0))
		m.times(m.count(medianHalvings), func() {
			m.set(span, m.mul(span, m.constant(0.5)))
			middle, below := m.add(lo, span), m.zeros(2)
			for tap, v := range values {
				below[tap%2] = m.add(below[tap%2], m.where(middle, isAbove, v, weight(tap)))
			}
			m.set(lo, m.add(lo, m.where(m.add(below[0], below[1]), isBelow, goal, span)))
		})
		middle, near := m.accumulate(lo, span, m.constant(0.5)), m.max(span, m.scalar(1))
		total, sum := m.copy(m.constant(1e-20)), m.zero()
		for tap, v := range values {
			off := m.sub(middle, v)
			w := m.where(m.abs(off), isBelow, near, weight(tap))
			total, sum = m.add(total, w), m.accumulate(sum, w, off)
		}
		m.store(s.at(0), m.sub(middle, m.div(sum, total)))
	})
}

func init() {
	kernels["WeightedMedian"] = weightedMedian
	kernels["Likeness"] = func(m *machine) {
		slope, least := m.scalar(0), m.scalar(1)
		m.elementwise(7, func(in []vec) vec {
			apart := m.add(m.add(m.abs(m.sub(in[1], in[2])), m.abs(m.sub(in[3], in[4]))), m.abs(m.sub(in[5], in[6])))
			t := m.max(m.accumulate(m.copy(m.constant(1)), slope, apart), least)
			t = m.mul(t, t)
			return m.mul(in[0], m.mul(t, t))
		})
	}
}
