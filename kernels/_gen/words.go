package main

import (
	"github.com/mmcloughlin/avo/operand"
)

// The methods here take vectors as lanes of int16.

func (m *machine) words(w int) vec { return m.bits(uint32(uint16(w)) * 0x10001) }

// timesWords returns a×b/2¹⁵, rounded.
func (m *machine) timesWords(a, b vec) vec { return m.commutative(m.VPMULHRSW, a, b) }

// highWords returns a×b/2¹⁶, rounded down, where a is not the lowest int16.
func (m *machine) highWords(a, b vec) vec {
	if m.neon() {
		return m.shift(m.VPSRAW, m.commutative(m.native("sqdmulh.8h"), a, b), 1)
	}
	return m.commutative(m.VPMULHW, a, b)
}

// swapWords exchanges the bytes of each lane.
func (m *machine) swapWords(v, order vec) vec {
	if m.neon() {
		return m.unary(m.native("rev16.16b"), v)
	}
	return m.binary(m.VPSHUFB, v, order)
}

// swapOrder is the second argument of swapWords.
func (m *machine) swapOrder() vec {
	const key = 0x02030001
	if _, ok := m.constants[key]; !ok {
		m.constants[key] = m.pooled(len(*m.pool))
		for lane := range m.lanes {
			*m.pool = append(*m.pool, key+0x04040404*uint32(lane%4))
		}
	}
	return m.constants[key]
}

// lookupBytes replaces each byte below 16 by that entry of a table, and each from 128 by 0.
func (m *machine) lookupBytes(table operand.Mem, index vec) vec {
	r := m.fresh()
	switch {
	case m.wide():
		m.VBROADCASTI32X4(table, r)
	case m.neon():
		m.VMOVUPS(table, r)
	default:
		m.VBROADCASTI128(table, r)
	}
	return m.binary(m.VPSHUFB, r, index)
}

// flows returns an evaluator that emits instructions. Its sums saturate, or else wrap around.
func (m *machine) flows(saturate bool, factor func(float64) vec, input func(i int) vec) func(*flow) vec {
	add, subtract := m.VPADDW, m.VPSUBW
	if saturate {
		add, subtract = m.VPADDSW, m.VPSUBSW
	}
	return evaluator(input, func(f *flow, a, b vec) vec {
		switch f.op {
		case "+":
			return m.commutative(add, a, b)
		case "-":
			return m.binary(subtract, a, b)
		}
		return m.timesWords(a, factor(f.factor))
	})
}
