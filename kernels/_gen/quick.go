package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["ToWords"] = toWords
	kernels["AddWords"] = addWords
	for _, s := range shapes() {
		if s.dilation == 1 {
			b := newButterfly(s.n)
			kernels[fmt.Sprint("Analyse", s.n)] = func(m *machine) { analyse(m, b) }
			kernels[fmt.Sprint("Synthesise", s.n)] = func(m *machine) { synthesise(m, b) }
			kernels[s.quickName()] = func(m *machine) { gateColumns(m, s, b) }
		}
	}
}

func (s shape) quickName() string {
	return strings.NewReplacer("Shrink", "Gate", "By1", "").Replace(s.name())
}

// butterflies returns the Go declaration of the integer transforms and their kernels.
func butterflies() string {
	text := "var butterflies = map[int]*butterfly{\n"
	for _, n := range sizes {
		b := newButterfly(n)
		var squares, shifts, gates string
		for k, square := range b.squares {
			squares, shifts = squares+fmt.Sprintf("%.8g, ", square), shifts+fmt.Sprint(b.shift(k), ", ")
		}
		for sources := 1; sources <= 2; sources++ {
			gates += fmt.Sprintf("{op%s, op%s}, ", shape{n, 1, sources, false}.quickName(), shape{n, 1, sources, true}.quickName())
		}
		text += fmt.Sprintf("%d: {\nanalyse: opAnalyse%[1]d, synthesise: opSynthesise%[1]d,\ngates: [2][2]op{%s},\n"+
			"growth: %.8g, squares: []float32{%s}, shifts: []uint{%s},\nforward: %s,\nbackward: %s,\n},\n", n, gates, b.growth, squares, shifts,
			plainFlows(b.forward, "%s + %s", "%s - %s"), plainFlows(b.backward, "plus(%s, %s)", "minus(%s, %s)"))
	}
	return text + "}\n"
}

func (s spot) wordsAt(plane int) operand.Mem {
	return operand.Mem{Base: s.cursor[plane], Index: s.x, Scale: 2}
}

func toWords(m *machine) {
	scale, offset, most, zero := m.scalar(0), m.scalar(1), m.scalar(2), m.zero()
	m.sweep(2, func(s spot) {
		v := m.add(m.mul(s.at(1), scale), offset)
		m.storeNarrow(s.wordsAt(0), m.truncate(m.clamp(v, zero, most)), 16)
	}, wholeVectors)
}

func addWords(m *machine) {
	scale, middle := m.scalar(0), m.hoist(m.constant(1<<15))
	m.sweep(3, func(s spot) {
		m.store(s.at(0), m.add(m.mul(m.sub(m.toFloat(m.loadNarrow(s.wordsAt(2), 16)), middle), scale), s.at(1)))
	}, wholeVectors)
}

// factors returns the constants of some flows, in registers as far as they go.
func (m *machine) factors(outputs []*flow) func(float64) vec {
	held := map[int]vec{}
	visit := evaluator(func(int) bool { return false }, func(f *flow, _, _ bool) bool {
		if w := q15(f.factor); f.op == "*" && held[w] == nil {
			held[w] = m.hoist(m.words(w))
		}
		return false
	})
	for _, f := range outputs {
		visit(f)
	}
	return func(factor float64) vec { return held[q15(factor)] }
}

// spaced loads n vectors that lie step bytes apart.
func (m *machine) spaced(first, step reg.GPVirtual, n int) (all []vec) {
	for at := first; len(all) < n; {
		if all = append(all, m.copy(operand.Mem{Base: at})); len(all) < n {
			next := m.GP64()
			m.LEAQ(operand.Mem{Base: at, Index: step, Scale: 1}, next)
			at = next
		}
	}
	return all
}

func (m *machine) nth(first reg.GPVirtual, i int) operand.Mem {
	return operand.Mem{Base: first, Disp: i * m.bytes()}
}

// analyse has the planes of coefficients and of pixels, which lie step bytes apart.
func analyse(m *machine, b butterfly) {
	rows, step, factor := m.cursor(2), m.word(offsetStep), m.factors(b.forward)
	m.times(m.word(offsetH), func() {
		pixels := m.spaced(rows[1], step, len(b.forward))
		value := m.flows(false, factor, func(i int) vec { return pixels[i] })
		for _, k := range evensFirst(len(b.forward)) {
			m.set(m.nth(rows[0], k), value(b.forward[k]))
		}
		m.nextRow(rows, 0, 1)
	})
}

// gateColumns has the planes of coefficients, of unfinished sums, and of local scales.
func gateColumns(m *machine, s shape, b butterfly) {
	const bandBytes = 48
	n, pitch := s.n, s.n*s.sources
	first, state, table, frequencies := m.word(0), m.word(16), m.word(offsetTable), m.GP64()
	last := m.hoist(m.words(0x800f))
	var order vec
	if !m.neon() {
		order = m.hoist(m.byteOrder(1, 0, 3, 2))
	}
	factor := m.factors(b.forward)
	m.MOVQ(operand.I32(n), frequencies)
	m.times(frequencies, func() {
		row := m.GP64()
		m.MOVQ(first, row)
		var local reg.GPVirtual
		if s.uneven {
			local = m.word(32)
		}
		pending, scales := make([]vec, n-1), make([]vec, n)
		for i := range pending {
			if pending[i] = m.nth(state, i); !m.spill {
				pending[i] = m.copy(pending[i])
			}
		}
		for j := range scales {
			if scales[j] = (operand.Mem{Base: table, Disp: j * bandBytes}); m.spare > 0 {
				m.spare--
				scales[j] = m.broadcast(scales[j].(operand.Mem))
			}
		}
		m.times(m.word(offsetH), func() {
			coefficients := make([]func(*flow) vec, s.sources)
			for source := range coefficients {
				coefficients[source] = m.flows(false, factor, func(i int) vec { return m.nth(row, i*pitch+source*n) })
			}
			shrunk := make([]vec, n)
			// Bands go through each step together, so that none waits for its last result.
			together := func(bands []int) {
				index := make([]vec, n)
				each := func(step func(j int) vec) {
					for _, j := range bands {
						index[j] = step(j)
					}
				}
				gate := func(j int) vec { return coefficients[s.sources-1](b.forward[j]) }
				each(gate)
				each(func(j int) vec {
					scale := scales[j]
					if at, ok := scale.(operand.Mem); ok {
						scale = m.broadcast(at)
					}
					if s.uneven {
						scale = m.timesWords(scale, operand.Mem{Base: local})
					}
					return m.timesWords(m.unary(m.VPABSW, gate(j)), scale)
				})
				// The subtraction saturates at the last bin, and sets the bit that clears the other byte.
				each(func(j int) vec { return m.swapWords(m.binary(m.VPSUBSW, last, index[j]), order) })
				for source := s.sources - 1; source >= 0; source-- {
					for _, j := range bands {
						c := coefficients[source](b.forward[j])
						product := m.highWords(c, m.lookupBytes(m.repeated(operand.Mem{Base: table, Disp: j*bandBytes + 16*(1+source)}), index[j]))
						if shrunk[j] != nil {
							product = m.binary(m.VPADDW, shrunk[j], product)
						}
						shrunk[j] = product
					}
				}
				for _, j := range bands {
					shrunk[j] = m.shift(m.VPSRAW, shrunk[j], b.shift(j))
				}
			}
			all, group := evensFirst(n), (n+1)/2
			if n <= 4 {
				group = n
			}
			together(all[:group])
			if group < n {
				for _, j := range all[:group] {
					if n > 6 {
						shrunk[j] = m.park(shrunk[j])
					}
				}
				together(all[group:])
			}
			sample := m.flows(true, factor, func(j int) vec { return shrunk[j] })
			m.set(m.nth(row, 0), m.commutative(m.VPADDSW, sample(b.backward[0]), pending[0]))
			for i := 1; i < n-1; i++ {
				if v := sample(b.backward[i]); m.spill {
					m.set(pending[i-1], m.commutative(m.VPADDSW, v, pending[i]))
				} else {
					m.VPADDSW(pending[i], v, pending[i-1])
				}
			}
			m.set(pending[n-2], sample(b.backward[n-1]))
			m.ADDQ(operand.I32(pitch*m.bytes()), row)
			if s.uneven {
				m.ADDQ(m.field(40), local)
			}
		})
		for i := 0; i < n-1 && !m.spill; i++ {
			m.set(m.nth(state, i), pending[i])
		}
		m.ADDQ(operand.I32(m.bytes()), first)
		m.ADDQ(operand.I32((n-1)*m.bytes()), state)
		m.ADDQ(operand.I32(n*bandBytes), table)
	})
}

// synthesise has the planes of coefficients, of samples, and of sums. The samples of one pixel
// lie step bytes apart.
func synthesise(m *machine, b butterfly) {
	n, rows, factor := len(b.backward), m.cursor(3), m.factors(b.backward)
	shares := make([]vec, n)
	for k := range shares {
		shares[k] = m.hoist(m.words(q15(1 / b.squares[k])))
	}
	m.times(m.word(offsetH), func() {
		coefficients := make([]vec, n)
		for k := range coefficients {
			coefficients[k] = m.timesWords(m.nth(rows[0], k), shares[k])
		}
		sample := m.flows(true, factor, func(k int) vec { return coefficients[k] })
		for i, f := range b.backward {
			m.set(m.nth(rows[1], 2*i), sample(f))
		}
		m.nextRow(rows, 0, 1)
	})
	// A loop of its own, since a load that straddles a recent store would stall.
	rows[1] = m.word(16)
	step := m.word(offsetStep)
	m.times(m.word(offsetH), func() {
		samples := m.spaced(rows[1], step, n)
		sum := samples[0]
		for _, v := range samples[1:] {
			sum = m.binary(m.VPADDSW, sum, v)
		}
		m.set(operand.Mem{Base: rows[2]}, m.binary(m.VPADDW, sum, m.words(0x8000)))
		m.nextRow(rows, 1, 2)
	})
}
