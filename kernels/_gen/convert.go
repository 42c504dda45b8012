package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	for _, bits := range []int{8, 16} {
		for layers, name := range map[int]string{1: "Grey", 3: "RGB", 4: "RGBA"} {
			kernels[fmt.Sprint("From", name, bits)] = func(m *machine) { fromPixels(m, layers, bits) }
			kernels[fmt.Sprint("To", name, bits)] = func(m *machine) { toPixels(m, layers, bits) }
		}
	}
	kernels["FromYCbCr"] = fromYCbCr
}

// pixelsAt addresses the interleaved pixels, which follow the planes.
func (s spot) pixelsAt(layers, bits int) operand.Mem {
	size := bits / 8 * map[int]int{1: 1, 3: 4, 4: 4}[layers]
	return operand.Mem{Base: s.cursor[layers], Index: s.x, Scale: uint8(size)}
}

// swapBytes turns both 16-bit halves of each lane from one byte order to the other.
func (m *machine) swapBytes(v vec) reg.VecVirtual {
	v, low := m.register(v), m.bits(0x00ff00ff)
	return m.or(m.shiftLeft(m.and(v, low), 8), m.and(m.shiftRight(v, 8), low))
}

func fromPixels(m *machine, layers, bits int) {
	peak := uint32(1)<<bits - 1
	m.sweep(layers+1, func(s spot) {
		var words []vec // each holds 32/bits samples of every pixel
		switch at := s.pixelsAt(layers, bits); {
		case layers == 1:
			words = []vec{m.loadNarrow(at, bits)}
		case bits == 8:
			words = []vec{m.register(at)}
		default:
			words = m.deinterleave(at, at.Offset(m.bytes()))
		}
		for i := 0; bits == 16 && i < len(words); i++ {
			words[i] = m.swapBytes(words[i])
		}
		for c := range layers {
			sample := m.and(m.shiftRight(words[c*bits/32], c*bits%32), m.bits(peak))
			m.store(s.at(c), m.mul(m.toFloat(sample), m.constant(1/float64(peak))))
		}
	}, wholeVectors)
}

func toPixels(m *machine, layers, bits int) {
	peak := uint32(1)<<bits - 1
	m.sweep(layers+1, func(s spot) {
		words := []vec{m.bits(0), m.bits(0)}[:(layers*bits+31)/32]
		if layers == 3 {
			words[len(words)-1] = m.bits(peak << (32 - bits)) // opaque
		}
		for c := range layers {
			scaled := m.mul(m.clamp(s.at(c), m.constant(0), m.constant(1)), m.constant(float64(peak)))
			words[c*bits/32] = m.or(words[c*bits/32], m.shiftLeft(m.truncate(m.add(scaled, m.constant(0.5))), c*bits%32))
		}
		for i := 0; bits == 16 && i < len(words); i++ {
			words[i] = m.swapBytes(words[i])
		}
		at := s.pixelsAt(layers, bits)
		if layers == 1 {
			m.storeNarrow(at, m.register(words[0]), bits)
			return
		}
		if bits == 16 {
			words = m.interleave(words[0], words[1])
		}
		for i, word := range words {
			m.store(at.Offset(i*m.bytes()), word)
		}
	}, wholeVectors)
}

func fromYCbCr(m *machine) {
	m.sweep(6, func(s spot) {
		sample := func(plane int) vec {
			return m.toFloat(m.loadNarrow(operand.Mem{Base: s.cursor[plane], Index: s.x, Scale: 1}, 8))
		}
		luma, blue, red := sample(3), m.sub(sample(4), m.constant(128)), m.sub(sample(5), m.constant(128))
		plus := func(sum, chroma vec, weight float64) vec { return m.add(sum, m.mul(chroma, m.constant(weight))) }
		for c, v := range []vec{plus(luma, red, 1.402), plus(plus(luma, blue, -0.344136), red, -0.714136), plus(luma, blue, 1.772)} {
			m.store(s.at(c), m.mul(m.clamp(v, m.constant(0), m.constant(255)), m.constant(1.0/255)))
		}
	}, wholeVectors)
}
