package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Every kernel takes one argument, a pointer to this struct.
const callType = `
// A call holds the arguments and results of an assembly kernel.
type call struct {
	planes  [9]ref
	w, h, n int
	table   *float32
	step    int
	scalars [8]float32
	sums    [12]float32
}
`

const (
	offsetW       = 9 * 16
	offsetH       = offsetW + 8
	offsetN       = offsetH + 8
	offsetTable   = offsetN + 8
	offsetStep    = offsetTable + 8
	offsetScalars = offsetStep + 8
	offsetSums    = offsetScalars + 8*4
)

func (m *machine) field(offset int) operand.Mem { return operand.Mem{Base: m.call, Disp: offset} }
func (m *machine) scalar(i int) vec             { return m.broadcast(m.field(offsetScalars + 4*i)) }

func (m *machine) word(offset int) reg.GPVirtual {
	r := m.GP64()
	m.MOVQ(m.field(offset), r)
	return r
}

// times runs body count times, at least once, and destroys count.
func (m *machine) times(count operand.Op, body func()) {
	top := m.newLabel("loop")
	m.Label(top)
	body()
	m.DECQ(count)
	m.JNZ(operand.LabelRef(top))
}

// A cursor points at the current row of each of a call's first planes.
type cursor []reg.GPVirtual

func (m *machine) cursor(planes int) cursor {
	c := make(cursor, planes)
	for i := range c {
		c[i] = m.word(16 * i)
	}
	return c
}

func (m *machine) nextRow(c cursor, planes ...int) {
	for _, i := range planes {
		m.ADDQ(m.field(16*i+8), c[i])
	}
}

// A spot is the position of a run of vectors within a row of each plane.
type spot struct {
	cursor
	x       reg.GPVirtual
	vectors int
}

func (s spot) at(plane int) operand.Mem {
	return operand.Mem{Base: s.cursor[plane], Index: s.x, Scale: 4}
}

// wholeVectors as the only run length of a sweep leaves out the masked tail.
const wholeVectors = -1

// sweep runs body over a w×h rectangle of the call's first planes. Each row
// goes in runs of the given numbers of vectors, then in single vectors, then in
// one masked vector, so a pixel's result does not depend on where it lies. NEON has
// no masks, and takes the last pixels one at a time in a vector's first lane.
func (m *machine) sweep(planes int, body func(spot), runs ...int) {
	tail := len(runs) == 0 || runs[0] != wholeVectors
	if !tail {
		runs = nil
	} else if !m.neon() {
		rest := m.word(offsetW)
		m.ANDQ(operand.I8(m.lanes-1), rest)
		m.setMask(rest)
	}
	s := spot{cursor: m.cursor(planes), x: m.GP64()}
	m.times(m.field(offsetH), func() {
		m.XORQ(s.x, s.x)
		for _, s.vectors = range append(runs, 1) {
			top, test, last := m.newLabel("run"), m.newLabel("test"), m.word(offsetW)
			m.SUBQ(operand.I32(s.vectors*m.lanes), last)
			m.JMP(operand.LabelRef(test))
			m.Label(top)
			body(s)
			m.ADDQ(operand.I32(s.vectors*m.lanes), s.x)
			m.Label(test)
			m.CMPQ(s.x, last)
			m.JLE(operand.LabelRef(top))
		}
		if tail {
			done := m.newLabel("done")
			again := "before_" + done
			m.Label(again)
			m.CMPQ(s.x, m.field(offsetW))
			m.JGE(operand.LabelRef(done))
			m.masked = true
			body(s)
			m.masked = false
			if m.neon() {
				m.ADDQ(operand.I8(1), s.x)
				m.JMP(operand.LabelRef(again))
			}
			m.Label(done)
		}
		for i := range planes {
			m.nextRow(s.cursor, i)
		}
	})
}

// elementwise sets plane 0 to a function of the planes after it.
func (m *machine) elementwise(inputs int, f func(in []vec) vec) {
	m.sweep(1+inputs, func(s spot) {
		in := make([]vec, inputs)
		for i := range in {
			in[i] = m.load(s.at(1 + i))
		}
		m.store(s.at(0), f(in))
	})
}
