package main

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

// swapWords exchanges the bytes of each lane. order is byteOrder(1, 0, 3, 2), which NEON does not need.
func (m *machine) swapWords(v, order vec) vec {
	if m.neon() {
		return m.unary(m.native("rev16.16b"), v)
	}
	return m.lookupBytes(v, order)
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
