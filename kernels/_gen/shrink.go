package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A shape is a member of the fused family.
type shape struct {
	n, dilation, sources int
	uneven               bool // whether the gate's scale varies by band and by block
}

func (s shape) name() string {
	return fmt.Sprintf("Shrink%s%dBy%d%s", []string{"Own", "Pair"}[s.sources-1], s.n, s.dilation, map[bool]string{true: "Uneven"}[s.uneven])
}

var sizes = []int{3, 4, 5, 6, 8}

// shapes lists the members whose blocks span no more than a vector of AVX2.
func shapes() (all []shape) {
	for dilation := 1; dilation <= 4; dilation *= 2 {
		for _, n := range sizes {
			for sources := 1; sources <= 2 && (n-1)*dilation <= 8; sources++ {
				all = append(all, shape{n, dilation, sources, false}, shape{n, dilation, sources, true})
			}
		}
	}
	return all
}

func init() {
	for _, s := range shapes() {
		kernels[s.name()] = func(m *machine) { shrink(m, s) }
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
// the strip to the left reach into this one through the carry, whose rows are the
// fewest vectors that cover a block's span. Vertical dilation is left to the caller's strides.
//
// The planes are the output, the carry, what the output is added to, and the
// sources, of which the last is the gate; an uneven shape then has each block's
// scale. The table holds, per horizontal frequency, n forward taps, n inverse taps,
// n bands' scales, and a line per band and source.
func shrink(m *machine, s shape) {
	const dst, carry, base, source = 0, 1, 2, 3
	n, dilation, sources, uneven := s.n, s.dilation, s.sources, s.uneven
	local := source + sources
	limit, table, frequencies := m.park(m.scalar(0)), m.word(offsetTable), m.GP64()
	carries := m.word(16 * carry)
	m.MOVQ(operand.I32(n), frequencies)
	m.times(frequencies, func() {
		rows := m.cursor(local)
		if uneven {
			rows = append(rows, m.word(16*local))
		}
		rows[carry] = carries
		entry := func(i int) operand.Mem { return operand.Mem{Base: table, Disp: 64 * i} }
		forward, inverse, lines := make([]vec, n), make([]vec, n), make([]line, n*sources)
		for i := range forward {
			forward[i] = m.hoist(entry(i))
		}
		for i := range lines {
			lines[i] = m.hoistLine(lineAt(entry(3*n + 2*i)))
		}
		for i := range inverse {
			inverse[i] = m.hoist(entry(n + i))
		}
		history, pending := make([][]vec, sources), make([]vec, n)
		for i := range pending {
			pending[i] = m.state()
			for s := range history {
				history[s] = append(history[s], m.state())
			}
		}

		// read transforms the next row of each source.
		read := func() {
			for s, column := range history {
				pixels := make([]vec, n)
				for i := range pixels {
					if pixels[i] = (operand.Mem{Base: rows[source+s], Disp: 4 * i * dilation}); i > 0 {
						m.set(column[i-1], column[i])
					}
				}
				m.set(column[n-1], m.dot(forward, pixels))
				m.nextRow(rows, source+s)
			}
		}
		// block shrinks the rows that have been read, which finishes pending[0].
		block := func() {
			halves := make([][2][]vec, sources)
			for s := range halves {
				halves[s] = m.fold(history[s])
			}
			read()
			var shrunk [2][]vec
			for parity := range shrunk {
				for j := parity; j < n; j += 2 {
					carriers, gains := make([]vec, sources), make([]vec, sources)
					for s := range carriers {
						carriers[s] = m.combine(nil, halves[s][parity], func(i int) float64 { return cosine(n, j, i) })
					}
					t := carriers[sources-1]
					if uneven {
						t = m.mul(t, m.mul(entry(2*n+j), operand.Mem{Base: rows[local]}))
					}
					t = m.minAbs(t, limit)
					segment := m.segment(t)
					for s := range gains {
						gains[s] = m.interpolate(lines[j*sources+s], t, segment)
					}
					shrunk[parity] = append(shrunk[parity], m.dot(carriers, gains))
				}
			}
			if uneven {
				m.nextRow(rows, local)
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
			for i := range n - 1 {
				if m.spill {
					m.set(pending[i], m.add(pending[i+1], samples[i]))
				} else {
					m.VADDPS(pending[i+1], samples[i], pending[i])
				}
			}
			m.set(pending[n-1], samples[n-1])
		}
		// write inverts the finished row. A pixel is the ith of the block that starts i
		// steps before it.
		write := func() {
			row, left := m.register(pending[0]), operand.Mem{Base: carries}
			sum := m.accumulate(m.copy(operand.Mem{Base: rows[base]}), row, inverse[0])
			var run []vec
			for lane := 0; lane < (n-1)*dilation; lane += m.lanes {
				run = append(run, m.copy(left.Offset(4*lane)))
			}
			run = append(run, row)
			window := m.slide(run)
			for i := 1; i < n; i++ {
				m.accumulate(sum, window(i*dilation), inverse[i])
			}
			for i, v := range run[1:] {
				m.set(left.Offset(i*m.bytes()), v)
			}
			m.set(operand.Mem{Base: rows[dst]}, sum)
			m.nextRow(rows, dst, carry, base)
		}
		warmUp := func(body func()) {
			count := m.GP64()
			m.MOVQ(operand.I32(n), count)
			m.times(count, body)
		}

		// Reading runs a row ahead and writing a row behind, so that the three do not wait
		// for each other. That reads two rows past the end.
		warmUp(read)
		warmUp(block)
		m.times(m.word(offsetH), func() {
			write()
			block()
		})
		m.ADDQ(operand.I32(64*(3*n+2*len(lines))), table)
		// The remaining frequencies add to what this one wrote.
		for _, offset := range []int{0, 8} {
			m.MOVQ(m.word(16*dst+offset), m.field(16*base+offset))
		}
	})
}
