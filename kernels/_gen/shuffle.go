package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lookup returns table[index]. Every target has at least 8 entries.
func (m *machine) lookup(table, index vec) reg.VecVirtual { return m.binary(m.VPERMPS, index, table) }

// slide returns a function that gives the window which starts up to 8 lanes before
// the end of before and runs on into after.
func (m *machine) slide(before, after vec) func(back int) vec {
	before, after = m.register(before), m.register(after)
	var middle vec
	if !m.wide() {
		middle = m.YMM()
		m.VPERM2F128(operand.U8(0x21), after, before, middle)
	}
	return func(back int) vec {
		r := m.fresh()
		switch {
		case m.wide():
			m.VALIGND(operand.U8(16-back), before, after, r)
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
	if m.wide() {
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
	at, order := m.pooled(len(*m.pool)), make([]uint32, m.lanes)
	for to := range order {
		from := to%(m.lanes/2)/2*4 + to/(m.lanes/2)*2 + to%2
		if inverse {
			order[from] = uint32(to)
		} else {
			order[to] = uint32(from)
		}
	}
	*m.pool = append(*m.pool, order...)
	return at
}

// deinterleave returns the even and the odd lanes of a followed by b.
func (m *machine) deinterleave(a, b vec) (halves []vec) {
	a, order := m.register(a), m.register(m.pairOrder(false))
	for _, pick := range []operand.U8{0x88, 0xdd} {
		r := m.fresh()
		m.VSHUFPS(pick, b, a, r)
		halves = append(halves, m.lookup(r, order))
	}
	return halves
}

// interleave is the inverse of deinterleave.
func (m *machine) interleave(even, odd vec) []vec {
	order := m.register(m.pairOrder(true))
	even, odd = m.lookup(even, order), m.lookup(odd, order)
	return []vec{m.binary(m.VUNPCKLPS, even, odd), m.binary(m.VUNPCKHPS, even, odd)}
}

// total stores the sum of v's lanes as the call's ith result.
func (m *machine) total(i int, v reg.VecVirtual) {
	t := m.fresh()
	if m.wide() {
		for _, order := range []operand.U8{0x4e, 0xb1} {
			m.VSHUFF32X4(order, v, v, t)
			m.VADDPS(t, v, v)
		}
	} else {
		m.VPERM2F128(operand.U8(1), v, v, t)
		m.VADDPS(t, v, v)
	}
	for _, order := range []operand.U8{0x4e, 0xb1} {
		m.VPERMILPS(order, v, t)
		m.VADDPS(t, v, v)
	}
	m.VMOVSS(v.AsX(), m.field(offsetSums+4*i))
}
