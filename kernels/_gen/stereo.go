package main

import (
	"fmt"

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
	table, low := m.copy(at), m.eachByte(15)
	return func(v vec) vec {
		return m.addBytes(m.binary(m.VPSHUFB, table, m.and(v, low)), m.binary(m.VPSHUFB, table, m.and(m.shiftRight(v, 4), low)))
	}
}

// aboveBytes is 1 in the bytes where a is above b, and 0 in the others.
func (m *machine) aboveBytes(a, b vec) vec { return m.minBytes(m.subHeld(a, b), m.eachByte(1)) }

// rowsOn returns the address that lies a constant number of strides after another.
func (m *machine) rowsOn(at, stride reg.GPVirtual, rows int) reg.GPVirtual {
	r := m.GP64()
	m.IMUL3Q(operand.I32(rows), stride, r)
	m.ADDQ(at, r)
	return r
}

// count returns a constant for times to count down.
func (m *machine) count(n int) reg.GPVirtual {
	r := m.GP64()
	m.MOVQ(operand.I32(n), r)
	return r
}

// A column addresses one vector of a block, in the current row of each plane.
type column func(plane int) operand.Mem

// down runs body for each row of the call's planes, of which those that are listed move.
func (m *machine) down(c cursor, moving []int, body func()) {
	var strides []reg.GPVirtual
	for _, plane := range moving {
		strides = append(strides, m.word(16*plane+8))
	}
	m.times(m.word(offsetH), func() {
		body()
		for i, plane := range moving {
			m.ADDQ(strides[i], c[plane])
		}
	})
}

func (c cursor) column(offset int) column {
	return func(plane int) operand.Mem { return operand.Mem{Base: c[plane], Disp: offset} }
}

// downBlock runs down one block of the call's planes. start is called for each vector of the block, and
// returns what to do in each row and at the end.
func (m *machine) downBlock(planes int, moving []int, start func(at column) (row, end func())) {
	c := m.cursor(planes)
	var rows, ends []func()
	for offset := 0; offset < blockBytes; offset += m.bytes() {
		row, end := start(c.column(offset))
		rows, ends = append(rows, row), append(ends, end)
	}
	m.down(c, moving, func() {
		for _, row := range rows {
			row()
		}
	})
	for _, end := range ends {
		end()
	}
}

// prefetch asks for a cache line that will be needed soon. The address need not exist.
func (m *machine) prefetch(at operand.Mem) {
	if !m.neon() {
		m.PREFETCHT1(at)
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
	c, down, across := m.cursor(2), m.word(8), m.word(16+8)
	four, twelve := m.GP64(), m.GP64()
	m.IMUL3Q(operand.I32(4), across, four)
	m.IMUL3Q(operand.I32(12), across, twelve)
	m.times(m.count(blockBytes/16), func() {
		for first := 0; first < blockBytes; first += m.bytes() {
			var groups cursor
			for group := range m.lanes / 4 {
				groups = append(groups, m.rowsOn(c[1], across, first+16*group))
			}
			var half []vec
			for range 4 {
				row := func(index reg.Register, scale uint8) vec {
					return m.loadGroups(func(group int) operand.Mem { return operand.Mem{Base: groups[group], Index: index, Scale: scale} })
				}
				for _, v := range m.zipTwice(row(nil, 0), row(four, 1), row(four, 2), row(twelve, 1)) {
					half = append(half, m.park(v))
				}
				for _, group := range groups {
					m.ADDQ(across, group)
				}
			}
			to := m.rowsOn(c[0], down, 0)
			for i := range 4 {
				for _, v := range m.zipTwice(half[i], half[i+4], half[i+8], half[i+12]) {
					// The hardware cannot follow so many rows to the next block.
					if m.store(operand.Mem{Base: to, Disp: first}, v); first == 0 {
						m.prefetch(operand.Mem{Base: to, Disp: blockBytes})
					}
					m.ADDQ(down, to)
				}
			}
		}
		m.MOVQ(m.rowsOn(c[0], down, 16), c[0])
		m.ADDQ(operand.I8(16), c[1])
	})
}

// mismatch takes one vector of the block at a time, whose own signature then stays in registers.
func mismatch(m *machine, levels int) {
	count := m.bitCounter()
	for offset := 0; offset < blockBytes; offset += m.bytes() {
		c := m.cursor(4)
		at := c.column(offset)
		part := func(plane, i int) operand.Mem { return at(plane).Offset(i * blockBytes) }
		// Beyond a slack, a difference is max(other, hi) − min(other, lo) − (hi − lo). The last term is the same in
		// every row, so it goes into the cap and into where the sum starts, which plane 3 holds.
		var census, los, his []vec
		start := m.zero()
		for i := range levels {
			own, slack := part(1, censusBytes+i), m.scalar(signatureLevels+i)
			los, his = append(los, m.subHeld(own, slack)), append(his, m.addHeld(own, slack))
			width := m.subBytes(his[i], los[i])
			m.store(part(3, i), m.addHeld(width, m.scalar(i)))
			start = m.subBytes(start, width)
		}
		m.store(part(3, signatureLevels), start)
		for i := range censusBytes {
			census = append(census, m.hoist(part(1, i)))
		}
		m.down(c, []int{0, 2}, func() {
			// A full adder leaves two bytes to count.
			a, b := m.xor(census[0], part(2, 0)), m.xor(census[1], part(2, 1))
			either, both := m.xor(a, b), m.and(a, b)
			third := m.xor(census[2], part(2, 2))
			carry, ones := m.or(both, m.and(either, third)), m.xor(either, third)
			twos := count(carry)
			sum := m.addBytes(m.addBytes(twos, twos), part(3, signatureLevels))
			sum = m.addBytes(sum, count(ones))
			for i := range levels {
				other := part(2, censusBytes+i)
				sum = m.addBytes(sum, m.minBytes(m.subBytes(m.maxBytes(his[i], other), m.minBytes(los[i], other)), part(3, i)))
			}
			m.store(at(0), sum)
		})
	}
}

func stepPaths(m *machine, shifted bool) {
	weaken := func(v vec) vec { return v }
	if shifted {
		shift, kept := m.scalar(0), m.scalar(1)
		weaken = func(v vec) vec { return m.and(m.shiftRightBy(v, shift), kept) }
	}
	m.downBlock(7, []int{0, 1, 2, 3}, func(at column) (row, end func()) {
		before, least, next := m.copy(m.eachByte(255)), m.copy(at(6)), m.copy(m.eachByte(255))
		small, large := m.hoist(at(4)), m.hoist(at(5))
		return func() {
			near := m.addHeld(m.minBytes(before, at(3).Offset(blockBytes)), small)
			m.set(before, at(3))
			arrive := m.minBytes(m.subBytes(m.minBytes(before, near), least), large)
			own := m.addHeld(arrive, at(2))
			m.store(at(3), own)
			m.VPMINUB(own, next, next)
			m.store(at(0), m.addHeld(weaken(arrive), at(1)))
		}, func() { m.store(at(6), next) }
	})
}

// winners finds the least cost, and then counts the rows before the first that has it.
func winners(m *machine) {
	m.downBlock(2, []int{0}, func(at column) (row, end func()) {
		least := m.copy(m.eachByte(255))
		return func() { m.VPMINUB(at(0), least, least) }, func() { m.store(at(1), least) }
	})
	one := m.copy(m.eachByte(1))
	m.downBlock(3, []int{0}, func(at column) (row, end func()) {
		least, searching, winner := m.copy(at(1)), m.copy(one), m.zero()
		return func() {
			m.VPMINUB(m.xor(least, at(0)), searching, searching)
			m.VPADDB(searching, winner, winner)
		}, func() { m.store(at(2), winner) }
	})
}

func rivals(m *machine) {
	one, two := m.copy(m.eachByte(1)), m.copy(m.eachByte(2))
	m.downBlock(3, []int{0}, func(at column) (row, end func()) {
		least, past := m.copy(m.eachByte(255)), m.subBytes(one, at(2))
		return func() {
			near := m.subBytes(m.minBytes(m.subHeld(past, two), one), one)
			m.VPMINUB(m.or(near, at(0)), least, least)
			m.VPADDB(one, past, past)
		}, func() { m.store(at(1), least) }
	})
}

// storeBytes stores lanes from 0 to 255, rounded down, in a plane of bytes.
func (m *machine) storeBytes(s spot, plane int, v vec) {
	m.storeNarrow(operand.Mem{Base: s.cursor[plane], Index: s.x, Scale: 1}, m.truncate(v), 8)
}

func quantise(m *machine) {
	weights, bias := []vec{m.scalar(0), m.scalar(1)}, m.scalar(2)
	zero, one, peak, half := m.zero(), m.hoist(m.constant(1)), m.hoist(m.constant(255)), m.hoist(m.constant(0.5))
	m.sweep(3, func(s spot) {
		m.storeBytes(s, 0, m.add(m.mul(m.clamp(m.add(m.dot(weights, []vec{s.at(1), s.at(2)}), bias), zero, one), peak), half))
	}, wholeVectors)
}

func penalties(m *machine) {
	square, edges, rises := m.scalar(0), []vec{m.scalar(1), m.scalar(2)}, []vec{m.scalar(3), m.scalar(4)}
	m.sweep(8, func(s spot) {
		apart := m.abs(m.sub(s.at(2), s.at(3)))
		for i := 4; i < 8; i += 2 {
			apart = m.add(apart, m.abs(m.sub(s.at(i), s.at(i+1))))
		}
		flat := m.div(square, m.accumulate(m.copy(square), apart, apart))
		for i, edge := range edges {
			m.storeBytes(s, i, m.accumulate(m.copy(edge), rises[i], flat))
		}
	}, wholeVectors)
}

func init() {
	kernels["Quantise"] = quantise
	kernels["Penalties"] = penalties
	kernels["TransposeBytes"] = transposeBytes
	kernels["Census"] = func(m *machine) {
		m.sweep(3, func(s spot) {
			bits := m.register(s.at(0))
			m.store(s.at(0), m.or(m.addBytes(bits, bits), m.aboveBytes(s.at(1), s.at(2))))
		}, wholeVectors)
	}
	for levels := 1; levels <= signatureLevels; levels++ {
		kernels[fmt.Sprint("Mismatch", levels)] = func(m *machine) { mismatch(m, levels) }
	}
	kernels["StepPaths"] = func(m *machine) { stepPaths(m, false) }
	kernels["StepPathsShifted"] = func(m *machine) { stepPaths(m, true) }
	kernels["Winners"] = winners
	kernels["Rivals"] = rivals
}
