package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	for n := 3; n <= 8; n++ {
		for sources, name := range []string{"ShrinkOwn", "ShrinkPair"} {
			kernels[fmt.Sprint(name, n)] = func(m *machine) { shrink(m, n, sources+1) }
		}
	}
}

// cosine is the n-point DCT basis times √n, which makes its first row all ones.
func cosine(n, frequency, i int) float64 {
	if frequency == 0 {
		return 1
	}
	return math.Sqrt2 * math.Cos(math.Pi*(float64(i)+0.5)*float64(frequency)/float64(n))
}

// combine returns start plus the sum of weight(i)*values[i]. start may be nil.
// Weights of 0 and ±1 cost no multiplication.
func (m *machine) combine(start vec, values []vec, weight func(i int) float64) vec {
	sum, owned := start, false
	for i, v := range values {
		w := weight(i)
		near := func(to float64) bool { return math.Abs(w-to) < 1e-9 }
		switch {
		case near(0):
			continue
		case near(1) && sum == nil:
			sum = v
			continue
		case near(1):
			sum = m.add(sum, v)
		case sum == nil:
			sum = m.mul(v, m.constant(w))
		case near(-1):
			sum = m.sub(sum, v)
		case owned:
			m.accumulate(sum.(reg.VecVirtual), v, m.constant(w))
		default:
			sum = m.accumulate(m.copy(sum), v, m.constant(w))
		}
		owned = true
	}
	return sum
}

// fold returns the sums and the differences of mirrored samples: all that the
// even and the odd frequencies depend on.
func (m *machine) fold(samples []vec) (halves [2][]vec) {
	n := len(samples)
	for i := range n / 2 {
		halves[0] = append(halves[0], m.park(m.add(samples[i], samples[n-1-i])))
		halves[1] = append(halves[1], m.park(m.sub(samples[i], samples[n-1-i])))
	}
	if n%2 == 1 {
		halves[0] = append(halves[0], m.park(m.copy(samples[n/2])))
	}
	return halves
}

// shrink fuses transform, tables and inverse for one vector's width of n×n
// blocks. For each horizontal frequency it walks down the rows with the last n
// horizontal coefficients and the n unfinished outputs in registers. Blocks of
// the strip to the left reach into this one through the carry.
//
// The planes are the output, the carry, what the output is added to, and the
// sources, of which the last is the gate. The table holds, per horizontal
// frequency, n forward taps, n inverse taps, and a line per band and source.
func shrink(m *machine, n, sources int) {
	const dst, carry, base, source = 0, 1, 2, 3
	limit, table, frequencies := m.park(m.scalar(0)), m.word(offsetTable), m.GP64()
	carries := m.word(16 * carry)
	m.MOVQ(operand.I32(n), frequencies)
	m.times(frequencies, func() {
		rows := m.cursor(source + sources)
		rows[carry] = carries
		entry := func(i int) operand.Mem { return operand.Mem{Base: table, Disp: 64 * i} }
		forward, inverse, lines := make([]vec, n), make([]vec, n), make([]line, n*sources)
		for i := range forward {
			forward[i] = m.hoist(entry(i))
		}
		for i := range lines {
			lines[i] = m.hoistLine(lineAt(entry(2*n + 2*i)))
		}
		for i := range inverse {
			inverse[i] = m.hoist(entry(n + i))
		}
		history, pending := make([][]vec, sources), make([]vec, n-1)
		for i := range pending {
			pending[i] = m.state()
			for s := range history {
				history[s] = append(history[s], m.state())
			}
		}

		// read transforms the next row of a source and returns the block's fold.
		read := func(s int, folded bool) (halves [2][]vec) {
			pixels := make([]vec, n)
			for i := range pixels {
				pixels[i] = operand.Mem{Base: rows[source+s], Disp: 4 * i}
			}
			column := append(history[s][:n-1:n-1], m.dot(forward, pixels))
			m.nextRow(rows, source+s)
			if folded {
				halves = m.fold(column)
			}
			for i, slot := range history[s] {
				m.set(slot, column[i+1])
			}
			return halves
		}
		// block shrinks the next block and returns the row that it finishes.
		block := func() vec {
			halves := make([][2][]vec, sources)
			for s := range halves {
				halves[s] = read(s, true)
			}
			var shrunk [2][]vec
			for parity := range shrunk {
				for j := parity; j < n; j += 2 {
					carriers, gains := make([]vec, sources), make([]vec, sources)
					for s := range carriers {
						carriers[s] = m.combine(nil, halves[s][parity], func(i int) float64 { return cosine(n, j, i) })
					}
					t := m.minAbs(carriers[sources-1], limit)
					segment := m.truncate(t)
					for s := range gains {
						gains[s] = m.interpolate(lines[j*sources+s], t, segment)
					}
					shrunk[parity] = append(shrunk[parity], m.dot(carriers, gains))
				}
			}
			samples := make([]vec, n)
			for i := range (n + 1) / 2 {
				even := m.combine(nil, shrunk[0], func(j int) float64 { return cosine(n, 2*j, i) })
				samples[i] = even
				if i != n-1-i {
					odd := m.combine(nil, shrunk[1], func(j int) float64 { return cosine(n, 2*j+1, i) })
					samples[i], samples[n-1-i] = m.park(m.add(even, odd)), m.park(m.sub(even, odd))
				}
			}
			finished := m.add(pending[0], samples[0])
			for i := 1; i < n-1; i++ {
				if m.spill {
					m.set(pending[i-1], m.add(pending[i], samples[i]))
				} else {
					m.VADDPS(pending[i], samples[i], pending[i-1])
				}
			}
			m.set(pending[n-2], samples[n-1])
			return finished
		}
		warmUp := func(body func()) {
			count := m.GP64()
			m.MOVQ(operand.I32(n-1), count)
			m.times(count, body)
		}

		warmUp(func() {
			for s := range sources {
				read(s, false)
			}
		})
		warmUp(func() { block() })
		m.times(m.word(offsetH), func() {
			row, left := block(), operand.Mem{Base: carries}
			// A pixel is the ith of the block that starts i lanes before it.
			sum := m.accumulate(m.copy(operand.Mem{Base: rows[base]}), row, inverse[0])
			for i, window := range m.slide(left, row, n-1) {
				m.accumulate(sum, window, inverse[i+1])
			}
			m.set(left, row)
			m.set(operand.Mem{Base: rows[dst]}, sum)
			m.nextRow(rows, dst, carry, base)
		})
		m.ADDQ(operand.I32(64*(2*n+2*len(lines))), table)
		// The remaining frequencies add to what this one wrote.
		for _, offset := range []int{0, 8} {
			m.MOVQ(m.word(16*dst+offset), m.field(16*base+offset))
		}
	})
}
