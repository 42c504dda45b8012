package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// segment rounds positions below 8 down, to an index for lookup.
func (m *machine) segment(t vec) vec {
	if m.neon() { // TBL wants the place of each byte
		return m.or(m.binary(m.native("mul.4s"), m.truncate(t), m.bits(0x04040404)), m.bits(0x03020100))
	}
	return m.truncate(t)
}

// lookup returns table[index], of 8 entries or a vector's worth. On NEON, where they
// make two vectors, the table is in memory.
func (m *machine) lookup(table, index vec) reg.VecVirtual {
	if m.neon() {
		return m.binary(m.native(lookupPair), index, table)
	}
	return m.binary(m.VPERMPS, index, table)
}

// repeated loads 16 bytes into each run of four lanes.
func (m *machine) repeated(at operand.Mem) vec {
	r := m.fresh()
	switch {
	case m.wide():
		m.VBROADCASTI32X4(at, r)
	case m.neon():
		m.VMOVUPS(at, r)
	default:
		m.VBROADCASTI128(at, r)
	}
	return r
}

// lookupBytes replaces each byte below 16 by that byte of the table's same run of four lanes, and
// each from 128 by 0.
func (m *machine) lookupBytes(table, index vec) reg.VecVirtual {
	return m.binary(m.VPSHUFB, table, index)
}

// byteOrder returns the index with which lookupBytes takes these bytes of each lane.
func (m *machine) byteOrder(a, b, c, d uint32) vec {
	order := make([]uint32, m.lanes)
	for lane := range order {
		order[lane] = (a | b<<8 | c<<16 | d<<24) + 0x04040404*uint32(lane%4)
	}
	return m.vector(order)
}

// slide returns a function that gives the window which starts up to 8 lanes before the
// last of a run of vectors. Only NEON needs more than two for that.
func (m *machine) slide(run []vec) func(back int) vec {
	before, after := run[len(run)-2], run[len(run)-1]
	var middle vec
	if !m.wide() && !m.neon() {
		middle = m.YMM()
		m.VPERM2F128(operand.U8(0x21), after, before, middle)
	}
	return func(back int) vec {
		r := m.fresh()
		switch last := len(run) - 1 - back/m.lanes; {
		case m.wide():
			m.VALIGND(operand.U8(16-back), before, after, r)
		case m.neon() && back%4 == 0:
			return run[last]
		case m.neon():
			m.VPALIGNR(operand.U8(16-back%4*4), run[last-1], run[last], r)
		case back <= 4:
			m.VPALIGNR(operand.U8(16-4*back), middle, after, r)
		default:
			m.VPALIGNR(operand.U8(32-4*back), before, middle, r)
		}
		return r
	}
}

// loadNarrow widens one integer of 8 or 16 bits per lane.
func (m *machine) loadNarrow(at operand.Mem, bits int) vec {
	if bits == 8 {
		return m.unary(m.VPMOVZXBD, at)
	}
	return m.unary(m.VPMOVZXWD, at)
}

// storeNarrow stores lanes that fit in 8 or 16 bits as integers of that size.
func (m *machine) storeNarrow(at operand.Mem, v reg.VecVirtual, bits int) {
	if m.wide() || m.neon() {
		map[int]func(...operand.Op){8: m.VPMOVDB, 16: m.VPMOVDW}[bits](v, at)
		return
	}
	x := m.XMM()
	m.VEXTRACTI128(operand.U8(1), v, x)
	m.VPACKUSDW(x, v.AsX(), x)
	if bits == 16 {
		m.VMOVDQU(x, at)
		return
	}
	m.VPACKUSWB(x, x, x)
	m.VMOVQ(x, at)
}

// pairOrder returns the permutation that puts the even pairs of lanes before the odd pairs,
// or its inverse. It makes up for shuffles that stay within groups of four lanes.
func (m *machine) pairOrder(inverse bool) vec {
	order := make([]uint32, m.lanes)
	for to := range order {
		from := to%(m.lanes/2)/2*4 + to/(m.lanes/2)*2 + to%2
		if inverse {
			order[from] = uint32(to)
		} else {
			order[to] = uint32(from)
		}
	}
	return m.vector(order)
}

// deinterleave returns the even and the odd lanes of a followed by b.
func (m *machine) deinterleave(a, b vec) (halves []vec) {
	if a = m.register(a); m.neon() {
		b = m.register(b)
		return []vec{m.binary(m.native("uzp1.4s"), a, b), m.binary(m.native("uzp2.4s"), a, b)}
	}
	order := m.register(m.pairOrder(false))
	for _, pick := range []operand.U8{0x88, 0xdd} {
		r := m.fresh()
		m.VSHUFPS(pick, b, a, r)
		halves = append(halves, m.lookup(r, order))
	}
	return halves
}

// interleave is the inverse of deinterleave.
func (m *machine) interleave(even, odd vec) []vec {
	if m.neon() {
		even, odd = m.register(even), m.register(odd)
	} else {
		order := m.register(m.pairOrder(true))
		even, odd = m.lookup(even, order), m.lookup(odd, order)
	}
	return []vec{m.binary(m.VUNPCKLPS, even, odd), m.binary(m.VUNPCKHPS, even, odd)}
}

// total stores the sum of v's lanes as the call's ith result.
func (m *machine) total(i int, v reg.VecVirtual) {
	t, halves := m.fresh(), []operand.U8{0x4e, 0xb1}
	switch {
	case m.wide():
		for _, order := range halves {
			m.VSHUFF32X4(order, v, v, t)
			m.VADDPS(t, v, v)
		}
	case !m.neon():
		m.VPERM2F128(operand.U8(1), v, v, t)
		m.VADDPS(t, v, v)
	}
	for _, order := range halves {
		if m.neon() {
			m.native("faddp.4s")(v, v, v)
			continue
		}
		m.VPERMILPS(order, v, t)
		m.VADDPS(t, v, v)
	}
	m.VMOVSS(v.AsX(), m.field(offsetSums+4*i))
}
