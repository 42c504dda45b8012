package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match the constants of kernels/stereo.go.
const blockBytes, censusBytes, signatureLevels = 64, 3, 4

// The operations on vectors of unsigned bytes. "Held" ones saturate.
func (m *machine) addBytes(a, b vec) reg.VecVirtual { return m.commutative(m.VPADDB, a, b) }
func (m *machine) subBytes(a, b vec) reg.VecVirtual { return m.binary(m.VPSUBB, a, b) }
func (m *machine) addHeld(a, b vec) reg.VecVirtual  { return m.commutative(m.VPADDUSB, a, b) }
func (m *machine) subHeld(a, b vec) reg.VecVirtual  { return m.binary(m.VPSUBUSB, a, b) }
func (m *machine) minBytes(a, b vec) reg.VecVirtual { return m.commutative(m.VPMINUB, a, b) }
func (m *machine) maxBytes(a, b vec) reg.VecVirtual { return m.commutative(m.VPMAXUB, a, b) }

func (m *machine) eachByte(v byte) vec { return m.bits(uint32(v) * 0x01010101) }

// shiftRightBy shifts each 32-bit lane by the count in that lane.
func (m *machine) shiftRightBy(a, counts vec) reg.VecVirtual { return m.binary(m.VPSRLVD, a, counts) }

// zipBytes alternates the bytes of a and b within each group of 16: the lower halves, then the upper.
func (m *machine) zipBytes(a, b vec) (lower, upper vec) {
	a = m.register(a)
	return m.binary(m.VPUNPCKLBW, a, b), m.binary(m.VPUNPCKHBW, a, b)
}

// loadGroups makes a vector of groups of 16 bytes, each from its own address.
func (m *machine) loadGroups(at func(group int) operand.Mem) vec {
	if m.neon() {
		return m.copy(at(0))
	}
	r := m.fresh()
	if !m.wide() {
		m.VBROADCASTF128(at(0), r)
		m.VINSERTF128(operand.U8(1), at(1), r, r)
		return r
	}
	m.VBROADCASTF32X4(at(0), r)
	for group := 1; group < 4; group++ {
		m.VINSERTF32X4(operand.U8(group), at(group), r, r)
	}
	return r
}

// bitCounter returns a function that counts the bits of each byte.
func (m *machine) bitCounter() func(vec) vec {
	if m.neon() {
		return func(v vec) vec { return m.unary(m.native("cnt.16b"), v) }
	}
	at := m.pooled(len(*m.pool))
	for range m.lanes / 4 {
		*m.pool = append(*m.pool, 0x02010100, 0x03020201, 0x03020201, 0x04030302)
	}
	table, low := m.copy(at), m.copy(m.eachByte(15))
	return func(v vec) vec {
		return m.addBytes(m.binary(m.VPSHUFB, table, m.and(v, low)), m.binary(m.VPSHUFB, table, m.and(m.shiftRight(v, 4), low)))
	}
}

// aboveBytes is 1 in the bytes where a is above b, and 0 in the others.
func (m *machine) aboveBytes(a, b vec) vec { return m.minBytes(m.subHeld(a, b), m.eachByte(1)) }

// rowsOn returns the address that lies a constant number of a plane's rows after another.
func (m *machine) rowsOn(at operand.Mem, plane, rows int) operand.Mem {
	r := m.GP64()
	m.IMUL3Q(operand.I32(rows), m.field(16*plane+8), r)
	m.ADDQ(at.Base, r)
	return operand.Mem{Base: r, Disp: at.Disp}
}

// count returns a constant for times to count down.
func (m *machine) count(n int) reg.GPVirtual {
	r := m.GP64()
	m.MOVQ(operand.I32(n), r)
	return r
}

// downBlock runs down one block of the call's planes, of which the first few move from row to row.
// start is called for each vector of the block, and returns what to do in each row and at the end.
func (m *machine) downBlock(planes, moving int, start func(at func(plane int) operand.Mem) (row, end func())) {
	c := m.cursor(planes)
	var rows, ends []func()
	for offset := 0; offset < blockBytes; offset += m.bytes() {
		row, end := start(func(plane int) operand.Mem { return operand.Mem{Base: c[plane], Disp: offset} })
		rows, ends = append(rows, row), append(ends, end)
	}
	m.times(m.word(offsetH), func() {
		for _, row := range rows {
			row()
		}
		for i := range moving {
			m.nextRow(c, i)
		}
	})
	for _, end := range ends {
		end()
	}
}

// zipTwice is two of the four perfect shuffles that transpose 16×16 bytes, on the four rows that they mix.
func (m *machine) zipTwice(a, b, c, d vec) []vec {
	p, q := m.zipBytes(a, c)
	r, s := m.zipBytes(b, d)
	a, b = m.zipBytes(p, r)
	c, d = m.zipBytes(q, s)
	return []vec{a, b, c, d}
}

// transposeBytes turns one block of blocks, 16 rows of plane 0 at a time.
func transposeBytes(m *machine) {
	c := m.cursor(2)
	to, from := operand.Mem{Base: c[0]}, operand.Mem{Base: c[1]}
	m.times(m.count(blockBytes/16), func() {
		for first := 0; first < blockBytes; first += m.bytes() {
			row := func(i int) vec {
				return m.loadGroups(func(group int) operand.Mem { return m.rowsOn(from, 1, first+16*group+i) })
			}
			var half []vec
			for i := range 4 {
				for _, v := range m.zipTwice(row(i), row(i+4), row(i+8), row(i+12)) {
					half = append(half, m.park(v))
				}
			}
			for i := range 4 {
				for j, v := range m.zipTwice(half[i], half[i+4], half[i+8], half[i+12]) {
					m.store(m.rowsOn(to, 0, 4*i+j).Offset(first), v)
				}
			}
		}
		m.MOVQ(m.rowsOn(to, 0, 16).Base, c[0])
		m.ADDQ(operand.I8(16), c[1])
	})
}

func init() {
	kernels["TransposeBytes"] = transposeBytes
	kernels["Census"] = func(m *machine) {
		m.sweep(3, func(s spot) {
			bits := m.register(s.at(0))
			m.store(s.at(0), m.or(m.addBytes(bits, bits), m.aboveBytes(s.at(1), s.at(2))))
		}, wholeVectors)
	}
	kernels["Mismatch"] = func(m *machine) {
		count, caps := m.bitCounter(), make([]vec, 2*signatureLevels)
		for i := range caps {
			caps[i] = m.scalar(i)
		}
		caps, slacks := caps[:signatureLevels], caps[signatureLevels:]
		m.downBlock(3, 3, func(at func(int) operand.Mem) (row, end func()) {
			return func() {
				sum := count(m.xor(at(1), at(2)))
				for i := 1; i < censusBytes; i++ {
					sum = m.addBytes(sum, count(m.xor(at(1).Offset(i*blockBytes), at(2).Offset(i*blockBytes))))
				}
				for i, most := range caps {
					a, b := m.register(at(1).Offset((censusBytes+i)*blockBytes)), m.register(at(2).Offset((censusBytes+i)*blockBytes))
					sum = m.addHeld(sum, m.minBytes(m.subHeld(m.subBytes(m.maxBytes(a, b), m.minBytes(a, b)), slacks[i]), most))
				}
				m.store(at(0), sum)
			}, func() {}
		})
	}
	kernels["StepPaths"] = func(m *machine) {
		shift, kept := m.scalar(0), m.scalar(1)
		m.downBlock(7, 4, func(at func(int) operand.Mem) (row, end func()) {
			before, least, next := m.copy(m.eachByte(255)), m.copy(at(6)), m.copy(m.eachByte(255))
			small, large := m.hoist(at(4)), m.hoist(at(5))
			return func() {
				near := m.addHeld(m.minBytes(before, at(3).Offset(blockBytes)), small)
				m.set(before, at(3))
				arrive := m.minBytes(m.subBytes(m.minBytes(before, near), least), large)
				own := m.addHeld(arrive, at(2))
				m.store(at(3), own)
				m.set(next, m.minBytes(next, own))
				m.store(at(0), m.addHeld(m.and(m.shiftRightBy(arrive, shift), kept), at(1)))
			}, func() { m.store(at(6), next) }
		})
	}
	kernels["Winners"] = func(m *machine) {
		m.downBlock(3, 1, func(at func(int) operand.Mem) (row, end func()) {
			least, winner, label := m.copy(m.eachByte(255)), m.zero(), m.zero()
			return func() {
					cost := m.register(at(0))
					m.set(winner, m.maxBytes(winner, m.and(m.subBytes(m.bits(0), m.aboveBytes(least, cost)), label)))
					m.set(least, m.minBytes(least, cost))
					m.set(label, m.addBytes(label, m.eachByte(1)))
				}, func() {
					m.store(at(1), least)
					m.store(at(2), winner)
				}
		})
	}
	kernels["Rivals"] = func(m *machine) {
		m.downBlock(3, 1, func(at func(int) operand.Mem) (row, end func()) {
			least, past := m.copy(m.eachByte(255)), m.subBytes(m.eachByte(1), at(2))
			return func() {
				near := m.addBytes(m.aboveBytes(past, m.eachByte(2)), m.eachByte(255))
				m.set(least, m.minBytes(least, m.or(near, at(0))))
				m.set(past, m.addBytes(past, m.eachByte(1)))
			}, func() { m.store(at(1), least) }
		})
	}
}
