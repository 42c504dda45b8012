package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["Mix"] = func(m *machine) {
		bias, weights := m.scalar(3), []vec{m.scalar(0), m.scalar(1), m.scalar(2)}
		m.elementwise(3, func(in []vec) vec { return m.add(m.dot(weights, in), bias) })
	}
	kernels["Multiply"] = func(m *machine) {
		m.elementwise(2, func(in []vec) vec { return m.mul(in[0], in[1]) })
	}
	kernels["Divide"] = func(m *machine) {
		m.elementwise(2, func(in []vec) vec { return m.div(in[0], in[1]) })
	}
	kernels["DivideDamped"] = func(m *machine) {
		weight, least := m.scalar(0), m.scalar(1)
		m.elementwise(3, func(in []vec) vec {
			level := m.register(in[2])
			return m.div(in[0], m.accumulate(m.add(in[1], least), m.mul(level, level), weight))
		})
	}
	kernels["AbsDiff"] = func(m *machine) {
		m.elementwise(3, func(in []vec) vec { return m.add(in[0], m.abs(m.sub(in[1], in[2]))) })
	}
	kernels["Clamp"] = func(m *machine) {
		lo, hi := m.scalar(0), m.scalar(1)
		m.elementwise(1, func(in []vec) vec { return m.clamp(in[0], lo, hi) })
	}
	kernels["KeepTwoLeast"] = func(m *machine) {
		label, keep := m.scalar(0), m.scalar(1)
		m.sweep(3, func(s spot) {
			cost, least := m.or(m.and(m.load(s.at(2)), keep), label), m.register(m.load(s.at(0)))
			m.store(s.at(1), m.min(m.max(least, cost), m.load(s.at(1))))
			m.store(s.at(0), m.min(least, cost))
		})
	}
	kernels["Convolve"] = func(m *machine) { convolve(m, false, false) }
	kernels["ConvolveSquares"] = func(m *machine) { convolve(m, true, false) }
	kernels["ConvolveRoot"] = func(m *machine) { convolve(m, false, true) }
}

// convolve sets plane 0 to plane 1 plus the taps over plane 2. With squares it
// adds up squared values and ignores the weights; with root it takes the square
// root of the result.
func convolve(m *machine, squares, root bool) {
	step := m.word(offsetStep)
	m.sweep(3, func(s spot) {
		sums := make([]reg.VecVirtual, s.vectors)
		for i := range sums {
			sums[i] = m.register(m.load(s.at(1).Offset(i * m.bytes())))
		}
		tap := m.word(offsetTable)
		m.taps(s.at(2), step, func(at func(vector int) vec) {
			var weight vec
			if !squares {
				weight = m.broadcast(operand.Mem{Base: tap})
				m.ADDQ(operand.I8(4), tap)
			}
			for i, sum := range sums {
				v := at(i)
				if squares {
					v = m.register(v)
					weight = v
				}
				m.accumulate(sum, weight, v)
			}
		})
		for i, sum := range sums {
			if root {
				sum = m.sqrt(sum)
			}
			m.store(s.at(0).Offset(i*m.bytes()), sum)
		}
	}, 8, 4, 2)
}

// taps runs body n times, on runs of vectors that lie step floats apart.
func (m *machine) taps(first operand.Mem, step reg.GPVirtual, body func(at func(vector int) vec)) {
	pixel := m.GP64()
	m.LEAQ(first, pixel)
	m.times(m.word(offsetN), func() {
		body(func(i int) vec { return m.load(operand.Mem{Base: pixel, Disp: i * m.bytes()}) })
		m.LEAQ(operand.Mem{Base: pixel, Index: step, Scale: 4}, pixel)
	})
}
