package main

import "github.com/mmcloughlin/avo/reg"

// quantise rounds 0..1 to the integers 0..255.
func (m *machine) quantise(v vec) reg.VecVirtual {
	scaled := m.mul(m.clamp(v, m.constant(0), m.constant(1)), m.constant(255))
	return m.truncate(m.add(scaled, m.constant(0.5)))
}

func (m *machine) normalise(v vec) vec { return m.mul(m.toFloat(v), m.constant(1.0/255)) }

func init() {
	kernels["FromGrey"] = func(m *machine) {
		m.sweep(2, func(s spot) { m.store(s.at(0), m.normalise(m.loadBytes(s.byteAt(1)))) }, wholeVectors)
	}
	kernels["ToGrey"] = func(m *machine) {
		m.sweep(2, func(s spot) { m.storeBytes(s.byteAt(1), m.quantise(s.at(0))) }, wholeVectors)
	}
	kernels["FromRGBA"] = func(m *machine) {
		m.sweep(4, func(s spot) {
			pixels := m.register(m.load(s.at(3)))
			for c := range 3 {
				m.store(s.at(c), m.normalise(m.and(m.shiftRight(pixels, 8*c), m.bits(0xff))))
			}
		})
	}
	kernels["ToRGBA"] = func(m *machine) {
		m.sweep(4, func(s spot) {
			pixels := m.bits(0xff000000)
			for c := range 3 {
				pixels = m.or(pixels, m.shiftLeft(m.quantise(m.load(s.at(c))), 8*c))
			}
			m.store(s.at(3), pixels)
		})
	}
}
