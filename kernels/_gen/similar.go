package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const maxPatch = 15

func init() {
	for patch := 1; patch <= maxPatch; patch += 2 {
		kernels[fmt.Sprint("Affinity", patch)] = func(m *machine) { affinity(m, patch) }
	}
	kernels["Gather"] = gather
}

// affinities returns the Go declaration of the kernels by patch.
func affinities() string {
	text := "var affinityOps = [MaxPatch + 1]op{"
	for patch := 1; patch <= maxPatch; patch += 2 {
		text += fmt.Sprintf("%d: opAffinity%[1]d, ", patch)
	}
	return text + "}\n"
}

// affinity has the planes of the output, the sharpness and the two pictures. It walks down n
// strips, each a cache line wide, and keeps the sums of the patches that are not yet complete.
func affinity(m *machine, patch int) {
	vectors := 64 / m.bytes()
	if patch > 5 {
		vectors = 1 // for want of registers
	}
	x, strips, one, zero := m.GP64(), m.GP64(), m.hoist(m.constant(1)), m.hoist(m.constant(0))
	m.XORQ(x, x)
	m.IMUL3Q(operand.I32(64/m.bytes()/vectors), m.field(offsetN), strips)
	m.times(strips, func() {
		rows, pending := m.cursor(4), make([][]vec, vectors)
		for _, row := range rows {
			m.ADDQ(x, row)
		}
		for v := range pending {
			for range patch - 1 {
				pending[v] = append(pending[v], m.state())
			}
		}
		// read adds a row to each patch, and returns the one that it completes.
		read := func(v int) vec {
			var sum reg.VecVirtual
			for i := range patch {
				d := m.sub(m.nth(rows[2], v).Offset(4*i), m.nth(rows[3], v).Offset(4*i))
				if i == 0 {
					sum = m.mul(d, d)
				} else {
					m.accumulate(sum, d, d)
				}
			}
			var complete vec = sum
			for i, p := range pending[v] {
				if i == 0 {
					complete = m.add(p, sum)
				} else {
					m.set(pending[v][i-1], m.add(p, sum))
				}
				if i == patch-2 {
					m.set(p, sum)
				}
			}
			return complete
		}
		if patch > 1 {
			count := m.GP64()
			m.MOVQ(operand.I32(patch-1), count)
			m.times(count, func() {
				for v := range vectors {
					read(v)
				}
				m.nextRow(rows, 2, 3)
			})
		}
		m.times(m.word(offsetH), func() {
			distances := make([]vec, vectors)
			for v := range distances {
				distances[v] = read(v)
			}
			for v, d := range distances {
				t := m.max(m.sub(one, m.mul(d, m.nth(rows[1], v))), zero)
				t = m.mul(t, t)
				m.set(m.nth(rows[0], v), m.mul(t, t))
			}
			m.nextRow(rows, 0, 1, 2, 3)
		})
		m.ADDQ(operand.I32(vectors*m.bytes()), x)
	})
}

func gather(m *machine) {
	m.sweep(4, func(s spot) {
		var sums, totals []reg.VecVirtual
		for i := range s.vectors {
			sums = append(sums, m.register(m.load(s.at(0).Offset(i*m.bytes()))))
			totals = append(totals, m.register(m.load(s.at(1).Offset(i*m.bytes()))))
		}
		pick := m.word(offsetTable)
		m.times(m.word(offsetN), func() {
			var at [2]reg.GPVirtual
			for i := range at {
				at[i] = m.GP64()
				m.MOVQ(operand.Mem{Base: pick, Disp: 8 * i}, at[i])
				m.ADDQ(s.x, at[i])
				m.LEAQ(operand.Mem{Base: s.cursor[2+i], Index: at[i], Scale: 4}, at[i])
			}
			for i, sum := range sums {
				weight := m.register(m.load(m.nth(at[0], i)))
				m.accumulate(sum, weight, m.load(m.nth(at[1], i)))
				m.VADDPS(weight, totals[i], totals[i])
			}
			m.ADDQ(operand.I8(16), pick)
		})
		for i, sum := range sums {
			m.store(s.at(0).Offset(i*m.bytes()), sum)
			m.store(s.at(1).Offset(i*m.bytes()), totals[i])
		}
	}, 4, 2)
}
