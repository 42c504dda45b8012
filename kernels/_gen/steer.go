package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	kernels["Steer"] = steer
	kernels["Tensor"] = func(m *machine) { tensor(m, false) }
	kernels["TensorDiagonal"] = func(m *machine) { tensor(m, true) }
}

// floatBytes turns whole numbers into the index with which lookupBytes finds that one of four
// floats, or 0 for any other number.
func (m *machine) floatBytes(n vec) vec {
	first := m.shiftLeft(m.truncate(m.clamp(n, m.constant(-1), m.constant(4))), 2)
	index := m.or(m.lookupBytes(first, m.byteOrder(0, 0, 0, 0)), m.bits(0x03020100))
	if m.neon() {
		return index
	}
	return m.binary(m.VPADDUSB, index, m.bits(0x70707070))
}

// steer has the planes of the output, the base, the source and two gates. The first two sums
// come in as the cells in a row of the table, and the first cell.
func steer(m *machine) {
	const tapBytes = 80
	first, second := m.gate(0), m.gate(4)
	across, firstCell := m.park(m.broadcast(m.field(offsetSums))), m.park(m.broadcast(m.field(offsetSums+4)))
	m.sweep(5, func(s spot) {
		type pixels struct {
			t, u, index, twice vec
			sum                reg.VecVirtual
		}
		run := make([]pixels, s.vectors)
		for i := range run {
			in := func(plane int) vec { return m.load(s.at(plane).Offset(i * m.bytes())) }
			t, u := first(in(3)), second(in(4))
			cell := m.accumulate(m.sub(m.toFloat(m.truncate(t)), firstCell), m.toFloat(m.truncate(u)), across)
			index, centre := m.floatBytes(cell), m.register(in(2))
			run[i] = pixels{t, u, index, m.park(m.add(centre, centre)), m.register(in(1))}
		}
		centre, tap := m.GP64(), m.word(offsetTable)
		m.LEAQ(s.at(2), centre)
		m.times(m.word(offsetN), func() {
			// line returns a + b×t for each vector.
			line := func(at int) (values []reg.VecVirtual) {
				a, b := m.repeated(operand.Mem{Base: tap, Disp: at}), m.repeated(operand.Mem{Base: tap, Disp: at + 16})
				for _, p := range run {
					values = append(values, m.accumulate(m.lookupBytes(a, p.index), m.lookupBytes(b, p.index), p.t))
				}
				return values
			}
			weights, rises := line(0), line(32)
			for i, p := range run {
				m.accumulate(weights[i], rises[i], p.u)
			}
			var sides [2]reg.GPVirtual
			for side := range sides {
				sides[side] = m.GP64()
				m.MOVQ(operand.Mem{Base: tap, Disp: 64 + 8*side}, sides[side])
				m.ADDQ(centre, sides[side])
			}
			for i, p := range run {
				m.accumulate(p.sum, weights[i], m.sub(m.add(m.load(m.nth(sides[0], i)), m.load(m.nth(sides[1], i))), p.twice))
			}
			m.ADDQ(operand.I32(tapBytes), tap)
		})
		for i, p := range run {
			m.store(s.at(0).Offset(i*m.bytes()), p.sum)
		}
	}, 2)
}

// tensor has the planes of the energy, the lean, and three rows of the source.
func tensor(m *machine, diagonal bool) {
	middle, side := m.scalar(0), m.scalar(1)
	m.sweep(5, func(s spot) {
		at := func(x, y int) vec { return m.load(s.at(2 + y).Offset(4 * x)) }
		falling, rising := m.sub(at(2, 2), at(0, 0)), m.sub(at(2, 0), at(0, 2))
		dx := m.accumulate(m.mul(m.sub(at(2, 1), at(0, 1)), middle), m.add(falling, rising), side)
		dy := m.accumulate(m.mul(m.sub(at(1, 2), at(1, 0)), middle), m.sub(falling, rising), side)
		xx, yy := m.mul(dx, dx), m.mul(dy, dy)
		m.store(s.at(0), m.add(xx, yy))
		if diagonal {
			m.store(s.at(1), m.mul(m.add(dx, dx), dy))
		} else {
			m.store(s.at(1), m.sub(xx, yy))
		}
	})
}
