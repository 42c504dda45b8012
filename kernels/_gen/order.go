package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["Least"] = func(m *machine) { extreme(m, m.min) }
	kernels["Greatest"] = func(m *machine) { extreme(m, m.max) }
	kernels["WindowMedian3"] = func(m *machine) { windowMedian(m, 3) }
	kernels["WindowMedian5"] = func(m *machine) { windowMedian(m, 5) }
	kernels["AddComparison"] = func(m *machine) {
		scale, lo, hi := m.scalar(0), m.scalar(1), m.scalar(2)
		m.sweep(3, func(s spot) {
			difference := m.sub(m.load(s.at(1)), m.load(s.at(2)))
			m.store(s.at(0), m.add(m.load(s.at(0)), m.clamp(m.mul(difference, scale), lo, hi)))
		})
	}
	kernels["Ratio"] = func(m *machine) {
		least := m.scalar(0)
		m.elementwise(2, func(in []vec) vec { return m.div(in[0], m.max(in[1], least)) })
	}
	kernels["Hypot"] = func(m *machine) {
		m.elementwise(2, func(in []vec) vec { return m.sqrt(m.dot(in, in)) })
	}
}

// strided visits the call's n addresses, which start at first and lie its step floats apart.
func (m *machine) strided(first operand.Mem, visit func(operand.Mem)) {
	step, at := m.word(offsetStep), m.GP64()
	m.LEAQ(first, at)
	m.times(m.word(offsetN), func() {
		visit(operand.Mem{Base: at})
		m.LEAQ(operand.Mem{Base: at, Index: step, Scale: 4}, at)
	})
}

// extreme sets plane 0 to what pick leaves of the samples of plane 1.
func extreme(m *machine, pick func(a, b vec) reg.VecVirtual) {
	m.sweep(2, func(s spot) {
		best := make([]vec, s.vectors)
		for i := range best {
			best[i] = m.register(m.load(s.at(1).Offset(i * m.bytes())))
		}
		m.strided(s.at(1), func(at operand.Mem) {
			for i, v := range best {
				m.set(v, pick(v, m.load(at.Offset(i*m.bytes()))))
			}
		})
		for i, v := range best {
			m.store(s.at(0).Offset(i*m.bytes()), v)
		}
	}, 4)
}

// windowMedian reads a window's rows from the planes after the first. It selects
// forgetfully: of any two more than half of the samples, neither the least nor the
// greatest can be the median, so both make way for the next sample.
func windowMedian(m *machine, size int) {
	m.sweep(1+size, func(s spot) {
		var kept []vec
		order := func(i, j int) {
			a := m.register(kept[i])
			kept[i], kept[j] = m.park(m.min(a, kept[j])), m.park(m.max(a, kept[j]))
		}
		for i := range size * size {
			if kept = append(kept, m.park(m.load(s.at(1+i/size).Offset(4*(i%size))))); i <= size*size/2 {
				continue
			}
			last := len(kept) - 1
			for k := 0; k < last-k; k++ {
				order(k, last-k)
			}
			for k := 1; k <= last/2; k++ {
				order(0, k)
				order(last-k, last)
			}
			kept = kept[1:last]
		}
		m.store(s.at(0), kept[0])
	})
}
