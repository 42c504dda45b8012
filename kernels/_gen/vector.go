package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A vec is a vector of float32 lanes, in a register or in memory.
type vec = operand.Op

// A target is an instruction set.
type target struct {
	name, arch       string
	lanes, registers int
}

var targets = []target{{"AVX2", "amd64", 8, 16}, {"AVX512", "amd64", 16, 32}, {"NEON", "arm64", 4, scratchLow}}

func (t target) wide() bool { return t.lanes == 16 }
func (t target) neon() bool { return t.arch == "arm64" }
func (t target) bytes() int { return 4 * t.lanes }

// A machine is the vector interface that kernels are written against. All that
// differs between instruction sets is in its methods, most of them here and, where
// lanes move, in shuffle.go. NEON is built from x86 instructions too: see lowering.
type machine struct {
	*build.Context
	target
	call   reg.Register
	pool   *[]uint32 // the file's constants, each stored as one full vector
	labels int

	mask   reg.Register // the lanes that exist in a row's last vector
	masked bool         // whether loads and stores obey mask; on NEON they then take one lane

	spare int           // registers that hoist may still take
	spill bool          // whether state and park use the stack
	frame reg.GPVirtual // the stack frame, rounded up to a cache line
}

func (m *machine) fresh() reg.VecVirtual {
	switch {
	case m.wide():
		return m.ZMM()
	case m.neon():
		return m.XMM()
	}
	return m.YMM()
}

func (m *machine) copy(v vec) reg.VecVirtual {
	r := m.fresh()
	m.VMOVUPS(v, r)
	return r
}

func (m *machine) register(v vec) reg.VecVirtual {
	if r, ok := v.(reg.VecVirtual); ok {
		return r
	}
	return m.copy(v)
}

func (m *machine) set(dst, v vec) {
	if operand.IsMem(dst) {
		v = m.register(v)
	}
	m.VMOVUPS(v, dst)
}

// hoist moves a loop invariant into a register while there are some to spare.
func (m *machine) hoist(v vec) vec {
	if m.spare == 0 {
		return v
	}
	m.spare--
	return m.copy(v)
}

func (m *machine) alignFrame() {
	m.frame = m.GP64()
	m.LEAQ(m.AllocLocal(64).Offset(63), m.frame)
	m.ANDQ(operand.I8(-64), m.frame)
}

// park frees v's register if the kernel is short of them.
func (m *machine) park(v vec) vec {
	if !m.spill || operand.IsMem(v) {
		return v
	}
	slot := operand.Mem{Base: m.frame, Disp: m.AllocLocal(m.bytes()).Disp - 64}
	m.set(slot, v)
	return slot
}

// state returns a zeroed variable that lives across iterations.
func (m *machine) state() vec { return m.park(m.zero()) }

func (m *machine) zero() reg.VecVirtual {
	r := m.fresh()
	m.VXORPS(r, r, r)
	return r
}

// vector returns a constant with the given lanes.
func (m *machine) vector(lanes []uint32) vec {
	at := 0
	for at < len(*m.pool) && !slices.Equal((*m.pool)[at:][:m.lanes], lanes) {
		at += m.lanes
	}
	if at == len(*m.pool) {
		*m.pool = append(*m.pool, lanes...)
	}
	return m.pooled(at)
}

func (m *machine) pooled(index int) operand.Mem {
	return operand.NewDataAddr(operand.NewStaticSymbol("constants"), 4*index)
}

func (m *machine) bits(b uint32) vec { return m.vector(slices.Repeat([]uint32{b}, m.lanes)) }

func (m *machine) constant(f float64) vec { return m.bits(math.Float32bits(float32(f))) }

func (m *machine) writeConstants() {
	m.StaticGlobal("constants")
	m.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := 0; i < len(*m.pool); i += 2 {
		m.AddDatum(4*i, operand.U64(uint64((*m.pool)[i])|uint64((*m.pool)[i+1])<<32))
	}
}

func (m *machine) broadcast(at operand.Mem) vec {
	r := m.fresh()
	m.VBROADCASTSS(at, r)
	return r
}

// setMask selects the first n lanes, and destroys n.
func (m *machine) setMask(n reg.GPVirtual) {
	t := m.GP64()
	if m.wide() {
		m.mask = m.K()
		m.MOVQ(operand.I32(-1), t)
		m.BZHIQ(n, t, t)
		m.KMOVW(t.As32(), m.mask)
		return
	}
	// A window on a vector of ones followed by a vector of zeros.
	m.mask = m.YMM()
	m.LEAQ(m.bits(0), t)
	m.NEGQ(n)
	m.VMOVUPS(operand.Mem{Base: t, Index: n, Scale: 4}, m.mask)
}

func (m *machine) load(at operand.Mem) vec {
	if !m.masked {
		return at
	}
	r := m.fresh()
	switch {
	case m.wide():
		m.VMOVUPS_Z(at, m.mask, r)
	case m.neon():
		m.VMOVSS(at, r)
	default:
		m.VMASKMOVPS(at, m.mask, r)
	}
	return r
}

func (m *machine) store(at operand.Mem, v vec) {
	switch r := m.register(v); {
	case !m.masked:
		m.VMOVUPS(r, at)
	case m.wide():
		m.VMOVUPS(r, m.mask, at)
	case m.neon():
		m.VMOVSS(r, at)
	default:
		m.VMASKMOVPS(r, m.mask, at)
	}
}

// inside zeroes the lanes past the end of the row.
func (m *machine) inside(v vec) vec {
	switch {
	case !m.masked:
		return v
	case m.neon():
		return m.unary(m.native("VMOVSS"), v)
	case !m.wide():
		return m.and(v, m.mask)
	}
	r := m.fresh()
	m.VMOVUPS_Z(v, m.mask, r)
	return r
}

func (m *machine) binary(emit func(...operand.Op), a, b vec) reg.VecVirtual {
	r := m.fresh()
	emit(b, m.register(a), r)
	return r
}

func (m *machine) commutative(emit func(...operand.Op), a, b vec) reg.VecVirtual {
	if operand.IsMem(a) {
		a, b = b, a
	}
	return m.binary(emit, a, b)
}

func (m *machine) add(a, b vec) reg.VecVirtual { return m.commutative(m.VADDPS, a, b) }
func (m *machine) mul(a, b vec) reg.VecVirtual { return m.commutative(m.VMULPS, a, b) }
func (m *machine) and(a, b vec) reg.VecVirtual { return m.commutative(m.VANDPS, a, b) }
func (m *machine) or(a, b vec) reg.VecVirtual  { return m.commutative(m.VORPS, a, b) }
func (m *machine) sub(a, b vec) reg.VecVirtual { return m.binary(m.VSUBPS, a, b) }
func (m *machine) div(a, b vec) reg.VecVirtual { return m.binary(m.VDIVPS, a, b) }

func (m *machine) abs(a vec) reg.VecVirtual {
	if m.neon() {
		return m.unary(m.native("fabs.4s"), a)
	}
	return m.and(a, m.bits(0x7fffffff))
}

// min and max return b where a is a quiet NaN, which is the kind that arithmetic makes.
// Targets differ on a signalling one, and where b is NaN.
func (m *machine) min(a, b vec) reg.VecVirtual { return m.binary(m.VMINPS, a, b) }
func (m *machine) max(a, b vec) reg.VecVirtual { return m.binary(m.VMAXPS, a, b) }

// clamp returns lo for any NaN.
func (m *machine) clamp(v, lo, hi vec) reg.VecVirtual {
	if m.neon() {
		v = m.register(v)
		v = m.max(v, v) // quiets a signalling NaN
	}
	return m.min(m.max(v, lo), hi)
}

// minAbs returns min(|a|, limit) for a positive limit.
func (m *machine) minAbs(a, limit vec) reg.VecVirtual {
	if !m.wide() {
		return m.min(m.abs(a), limit)
	}
	r := m.fresh()
	m.VRANGEPS(operand.U8(0b1010), limit, m.register(a), r)
	return r
}

// accumulate adds a*b to sum in place.
func (m *machine) accumulate(sum reg.VecVirtual, a, b vec) reg.VecVirtual {
	if operand.IsMem(a) {
		a, b = b, a
	}
	m.VFMADD231PS(b, m.register(a), sum)
	return sum
}

// dot returns the sum of a[i]*b[i].
func (m *machine) dot(a, b []vec) reg.VecVirtual {
	sum := m.mul(a[0], b[0])
	for i := 1; i < len(a); i++ {
		m.accumulate(sum, a[i], b[i])
	}
	return sum
}

func (m *machine) unary(emit func(...operand.Op), a vec) reg.VecVirtual {
	r := m.fresh()
	emit(a, r)
	return r
}

func (m *machine) sqrt(a vec) reg.VecVirtual     { return m.unary(m.VSQRTPS, a) }
func (m *machine) truncate(a vec) reg.VecVirtual { return m.unary(m.VCVTTPS2DQ, a) }
func (m *machine) toFloat(a vec) reg.VecVirtual  { return m.unary(m.VCVTDQ2PS, a) }

func (m *machine) shiftLeft(a vec, n int) vec  { return m.shift(m.VPSLLD, a, n) }
func (m *machine) shiftRight(a vec, n int) vec { return m.shift(m.VPSRLD, a, n) }

func (m *machine) shift(emit func(...operand.Op), a vec, n int) vec {
	if n == 0 {
		return a
	}
	r := m.fresh()
	emit(operand.U8(n), m.register(a), r)
	return r
}

func (m *machine) newLabel(name string) string {
	m.labels++
	return fmt.Sprint(name, m.labels)
}
