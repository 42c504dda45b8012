package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A relation is a predicate of VCMPPS.
type relation operand.U8

const (
	isUnequal relation = 0x04 // true of NaN
	isAbove   relation = 0x1e // false of NaN
	isBelow   relation = 0x11 // false of NaN
)

// where returns v in the lanes where a relation holds of a and b, and 0 in the others.
func (m *machine) where(a vec, holds relation, b, v vec) reg.VecVirtual {
	r := m.fresh()
	if m.wide() {
		k := m.K()
		m.VCMPPS(operand.U8(holds), b, m.register(a), k)
		m.VMOVUPS_Z(v, k, r)
		return r
	}
	m.VCMPPS(operand.U8(holds), b, m.register(a), r)
	return m.and(r, v)
}

func (m *machine) xor(a, b vec) reg.VecVirtual { return m.commutative(m.VXORPS, a, b) }

// whereKnown returns v in the lanes where value is finite and weight is above 0.
func (m *machine) whereKnown(value, weight, v vec) reg.VecVirtual {
	return m.where(m.bits(0), isBelow, weight, m.where(m.abs(value), isBelow, m.constant(math.Inf(1)), v))
}

func init() {
	kernels["MultiplyAdd"] = func(m *machine) {
		m.elementwise(5, func(in []vec) vec { return m.accumulate(m.accumulate(m.register(in[0]), in[1], in[2]), in[3], in[4]) })
	}
	kernels["AddLesser"] = func(m *machine) {
		m.elementwise(4, func(in []vec) vec { return m.accumulate(m.register(in[0]), in[1], m.min(in[2], in[3])) })
	}
	kernels["WeightedMean"] = func(m *machine) {
		prior := m.scalar(0)
		m.elementwise(3, func(in []vec) vec { return m.div(m.accumulate(m.register(in[0]), prior, in[2]), m.add(in[1], prior)) })
	}
	kernels["PowerOfTwo"] = func(m *machine) {
		lo, hi, cubic := m.scalar(0), m.scalar(1), []vec{m.constant(1), m.scalar(2), m.scalar(3), m.scalar(4)}
		m.elementwise(2, func(in []vec) vec {
			v := m.clamp(in[1], lo, hi)
			biased := m.truncate(m.add(v, m.constant(127)))
			t, sum := m.sub(v, m.sub(m.toFloat(biased), m.constant(127))), cubic[3]
			for i := 2; i >= 0; i-- {
				sum = m.accumulate(m.copy(cubic[i]), sum, t)
			}
			return m.mul(m.mul(in[0], m.shiftLeft(biased, 23)), sum)
		})
	}
	kernels["Octaves"] = func(m *machine) {
		gain := m.scalar(0)
		m.elementwise(4, func(in []vec) vec {
			size := m.div(m.add(m.add(m.abs(in[0]), m.abs(in[1])), m.abs(in[2])), in[3])
			return m.accumulate(m.copy(m.constant(-127)), m.toFloat(m.accumulate(m.copy(m.constant(1)), gain, size)), m.constant(1.0/(1<<23)))
		})
	}
	kernels["Inner"] = func(m *machine) {
		sums := m.zeros(2)
		m.sweep(2, func(s spot) {
			v := m.register(m.load(s.at(0)))
			m.accumulate(sums[0], v, m.load(s.at(1)))
			m.accumulate(sums[1], v, v)
		})
		m.totals(sums)
	}
	kernels["Extremes"] = func(m *machine) {
		m.sweep(4, func(s spot) {
			// All bits set is NaN, which min and max pass over.
			v, all := m.register(m.load(s.at(0))), m.bits(0xffffffff)
			v = m.or(v, m.xor(m.whereKnown(v, m.load(s.at(1)), all), all))
			m.store(s.at(2), m.min(v, m.load(s.at(2))))
			m.store(s.at(3), m.max(v, m.load(s.at(3))))
		})
	}
	kernels["Sift"] = func(m *machine) {
		blank := m.scalar(0)
		m.sweep(2, func(s spot) {
			v, weight := m.register(m.load(s.at(0))), m.register(m.load(s.at(1)))
			keep := m.where(v, isUnequal, blank, m.whereKnown(v, weight, m.bits(0xffffffff)))
			m.store(s.at(0), m.and(v, keep))
			m.store(s.at(1), m.and(weight, keep))
		})
	}
}
