package main

import "github.com/mmcloughlin/avo/operand"

// VBROADCASTF128 loads the first group of loadGroups, which on NEON is the only one.
func (m *machine) VBROADCASTF128(at, r operand.Op) {
	if m.neon() {
		m.VMOVUPS(at, r)
		return
	}
	m.Context.VBROADCASTF128(at, r)
}

// VINSERTF128 loads the second group of loadGroups, which NEON lacks.
func (m *machine) VINSERTF128(group, at, from, r operand.Op) {
	if !m.neon() {
		m.Context.VINSERTF128(group, at, from, r)
	}
}
