package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A line is a table of 8 segments: 16 floats of intercepts, 16 of slopes.
type line struct{ intercepts, slopes vec }

const lineBytes = 128

func lineAt(at operand.Mem) line { return line{at, at.Offset(lineBytes / 2)} }

func (m *machine) hoistLine(l line) line {
	if m.neon() { // whose lookup reads memory
		return l
	}
	return line{m.hoist(l.intercepts), m.hoist(l.slopes)}
}

func (m *machine) interpolate(l line, t, segment vec) reg.VecVirtual {
	return m.accumulate(m.lookup(l.intercepts, segment), m.lookup(l.slopes, segment), t)
}

// gate returns the function from a map's values to table positions whose
// sign mask, scale, offset and limit start at the given scalar.
func (m *machine) gate(first int) func(vec) reg.VecVirtual {
	sign, scale, offset, limit := m.park(m.scalar(first)), m.park(m.scalar(first+1)), m.park(m.scalar(first+2)), m.park(m.scalar(first+3))
	return func(v vec) reg.VecVirtual {
		return m.clamp(m.accumulate(m.copy(offset), m.and(v, sign), scale), m.bits(0), limit)
	}
}

// hat is 1 where distance is 0, and falls to 0 at ±1.
func (m *machine) hat(distance vec) vec {
	return m.sub(m.constant(1), m.minAbs(distance, m.constant(1)))
}

func init() {
	kernels["Lookup1"] = func(m *machine) {
		position, table := m.gate(0), m.hoistLine(lineAt(operand.Mem{Base: m.word(offsetTable)}))
		m.elementwise(3, func(in []vec) vec {
			t := position(in[2])
			return m.accumulate(m.register(in[0]), in[1], m.interpolate(table, t, m.segment(t)))
		})
	}
	kernels["Lookup2"] = func(m *machine) {
		first, second := m.gate(0), m.gate(4)
		m.elementwise(4, func(in []vec) vec {
			t, distance, sum, row := first(in[2]), second(in[3]), m.zero(), m.word(offsetTable)
			segment := m.segment(t)
			m.times(m.word(offsetN), func() {
				m.accumulate(sum, m.hat(distance), m.interpolate(lineAt(operand.Mem{Base: row}), t, segment))
				m.VSUBPS(m.constant(1), distance, distance)
				m.ADDQ(operand.I32(lineBytes), row)
			})
			return m.accumulate(m.register(in[0]), in[1], sum)
		})
	}
	kernels["Hat"] = func(m *machine) {
		position, knot := m.gate(0), m.scalar(4)
		m.elementwise(2, func(in []vec) vec { return m.mul(in[0], m.hat(m.sub(position(in[1]), knot))) })
	}
	kernels["Ramps"] = func(m *machine) {
		position, sums := m.gate(0), m.zeros(9)
		m.sweep(3, func(s spot) {
			v, t := m.mul(m.load(s.at(0)), m.load(s.at(1))), position(m.load(s.at(2)))
			m.VADDPS(v, sums[0], sums[0])
			for k := 1; k < len(sums); k++ {
				m.accumulate(sums[k], v, m.min(t, m.constant(float64(k))))
			}
		})
		m.totals(sums)
	}
}
