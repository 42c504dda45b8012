package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// paired addresses a plane that has two columns for each of the sweep's.
func (s spot) paired(plane int) operand.Mem {
	return operand.Mem{Base: s.cursor[plane], Index: s.x, Scale: 8}
}

// beyond returns the address that lies a number of floats after another.
func (m *machine) beyond(at operand.Mem, floats reg.GPVirtual) operand.Mem {
	r := m.GP64()
	m.LEAQ(at, r)
	m.LEAQ(operand.Mem{Base: r, Index: floats, Scale: 4}, r)
	return operand.Mem{Base: r}
}

// split stores the even and the odd lanes of two vectors in planes 0 and 1.
func (m *machine) split(s spot, vector func(offset int) vec) {
	for i, half := range m.deinterleave(vector(0), vector(m.bytes())) {
		m.store(s.at(i), half)
	}
}

func init() {
	kernels["FactorLines"] = func(m *machine) {
		least := m.scalar(0)
		m.sweep(7, func(s spot) {
			in := func(plane int) vec { return m.load(s.at(plane)) }
			excess := m.accumulate(m.add(m.add(m.add(in(2), in(3)), in(4)), least), in(5), in(1))
			inverse := m.div(m.constant(1), m.add(excess, in(6)))
			m.store(s.at(0), inverse)
			m.store(s.at(1), m.mul(excess, inverse))
		})
	}
	kernels["DescendLines"] = func(m *machine) {
		m.sweep(8, func(s spot) {
			in := func(plane int) vec { return m.load(s.at(plane)) }
			sum := m.accumulate(m.register(in(2)), in(3), in(5))
			m.accumulate(sum, in(4), m.load(s.at(5).Offset(4)))
			m.store(s.at(0), m.mul(m.accumulate(sum, in(6), in(1)), in(7)))
		})
	}
	kernels["DescendAlone"] = func(m *machine) {
		m.elementwise(4, func(in []vec) vec { return m.mul(m.accumulate(m.register(in[1]), in[2], in[0]), in[3]) })
	}
	kernels["AscendLines"] = func(m *machine) {
		// Rows come last first, and so do their whole vectors: the hardware can then fetch ahead.
		last := m.word(offsetW)
		m.ANDQ(operand.I8(-m.lanes), last)
		m.SUBQ(operand.I8(m.lanes), last)
		m.sweep(4, func(s spot) {
			if x := s.x; !m.masked {
				s.x = m.GP64()
				m.MOVQ(last, s.x)
				m.SUBQ(x, s.x)
			}
			in := func(plane int) vec { return m.load(s.at(plane)) }
			m.store(s.at(0), m.accumulate(m.register(in(0)), m.mul(in(2), in(3)), in(1)))
		})
	}
	kernels["MultiplyLines"] = func(m *machine) {
		sum, step := m.zero(), m.word(offsetStep)
		m.sweep(8, func(s spot) {
			centre := m.beyond(s.at(1), step)
			own := m.register(m.load(centre))
			q := m.mul(own, m.load(s.at(2)))
			for _, side := range [][2]operand.Mem{{s.at(3), s.at(5)}, {s.at(4), s.at(5).Offset(4)}, {s.at(6), s.at(1)}, {s.at(7), m.beyond(centre, step)}} {
				m.accumulate(q, m.load(side[0]), m.sub(own, m.load(side[1])))
			}
			m.accumulate(sum, own, q)
			m.store(s.at(0), q)
		})
		m.total(0, sum)
	}
	kernels["SplitColumns"] = func(m *machine) {
		m.sweep(3, func(s spot) { m.split(s, func(offset int) vec { return s.paired(2).Offset(offset) }) }, wholeVectors)
	}
	kernels["SplitInflow"] = func(m *machine) {
		m.sweep(6, func(s spot) {
			m.split(s, func(offset int) vec {
				in := func(plane int) vec { return s.paired(plane).Offset(offset) }
				return m.dot([]vec{in(2), in(3)}, []vec{in(4), in(5)})
			})
		}, wholeVectors)
	}
	kernels["MergeColumns"] = func(m *machine) {
		m.sweep(4, func(s spot) {
			for i, v := range m.interleave(s.at(0), s.at(1)) {
				m.store(s.paired(2).Offset(i*m.bytes()), m.add(v, s.paired(3).Offset(i*m.bytes())))
			}
		}, wholeVectors)
	}
}
