package main

import (
	"fmt"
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

// powers returns the function that is carrier×2^v, with v held within the first two scalars.
func (m *machine) powers() func(carrier, v vec) reg.VecVirtual {
	lo, hi, cubic := m.scalar(0), m.scalar(1), []vec{m.hoist(m.constant(1)), m.scalar(2), m.scalar(3), m.scalar(4)}
	bias := m.hoist(m.constant(127))
	return func(carrier, v vec) reg.VecVirtual {
		v = m.clamp(v, lo, hi)
		biased := m.truncate(m.add(v, bias))
		t, sum := m.sub(v, m.sub(m.toFloat(biased), bias)), cubic[3]
		for i := 2; i >= 0; i-- {
			sum = m.accumulate(m.copy(cubic[i]), sum, t)
		}
		return m.mul(m.mul(carrier, m.shiftLeft(biased, 23)), sum)
	}
}

// octaves returns the function that is about log₂(1 + size × the first scalar).
func (m *machine) octaves() func(size vec) vec {
	gain, one, bias, unit := m.scalar(0), m.hoist(m.constant(1)), m.hoist(m.constant(-127)), m.hoist(m.constant(1.0/(1<<23)))
	return func(size vec) vec {
		return m.accumulate(m.copy(bias), m.toFloat(m.accumulate(m.copy(one), gain, size)), unit)
	}
}

func weigh(m *machine, mean bool) {
	power, scale := m.powers(), m.scalar(5)
	m.sweep(7, func(s spot) {
		in := func(plane int) vec { return m.load(s.at(plane)) }
		weight := power(in(5), in(6))
		values := m.accumulate(m.mul(scale, in(2)), weight, in(4))
		if m.accumulate(weight, scale, in(3)); mean {
			m.store(s.at(0), m.div(values, weight))
			return
		}
		m.store(s.at(0), values)
		m.store(s.at(1), weight)
	})
}

// contrast reads pairs of planes, and then one unit or none.
func contrast(m *machine, pairs, units int) {
	octaves := m.octaves()
	m.elementwise(2*pairs+units, func(in []vec) vec {
		size := m.abs(m.sub(in[0], in[1]))
		for i := 1; i < pairs; i++ {
			size = m.add(size, m.abs(m.sub(in[2*i], in[2*i+1])))
		}
		if units > 0 {
			size = m.div(size, in[2*pairs])
		}
		return octaves(size)
	})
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
		power := m.powers()
		m.elementwise(2, func(in []vec) vec { return power(in[0], in[1]) })
	}
	kernels["Weigh"] = func(m *machine) { weigh(m, false) }
	kernels["WeighMean"] = func(m *machine) { weigh(m, true) }
	kernels["Octaves"] = func(m *machine) {
		octaves := m.octaves()
		m.elementwise(4, func(in []vec) vec {
			return octaves(m.div(m.add(m.add(m.abs(in[0]), m.abs(in[1])), m.abs(in[2])), in[3]))
		})
	}
	for pairs := 1; pairs <= 3; pairs++ {
		kernels[fmt.Sprint("Contrast", pairs)] = func(m *machine) { contrast(m, pairs, 0) }
		kernels[fmt.Sprint("ContrastOver", pairs)] = func(m *machine) { contrast(m, pairs, 1) }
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
		least, most := m.copy(m.constant(math.Inf(1))), m.copy(m.constant(math.Inf(-1)))
		m.sweep(2, func(s spot) {
			// All bits set and ∞−∞ are NaN, which min and max pass over.
			v := m.register(m.load(s.at(0)))
			v = m.add(m.sub(v, v), m.or(v, m.xor(m.where(m.bits(0), isBelow, m.load(s.at(1)), m.bits(0xffffffff)), m.bits(0xffffffff))))
			m.VMINPS(least, v, least)
			m.VMAXPS(most, v, most)
		})
		lanes := m.cursor(4).column(0)
		m.store(lanes(2), least)
		m.store(lanes(3), most)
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
