package main

import (
	"math"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// vectorsUsed returns how many vector registers a compiled function takes.
func vectorsUsed(f *ir.Function) (n int) {
	for _, id := range f.Allocation {
		if id.Kind() == reg.KindVector {
			n = max(n, int(id.Index())+1)
		}
	}
	return n
}

// schedule finds whether a kernel's state has to live on the stack, and how many
// invariants it can keep in registers. Compiling is slow, so it tries few counts.
func schedule(t target, name string) (spill bool, spare int) {
	// try returns how many registers are left over, and how many of them constants would take.
	try := func(spare int) (left, constants int) {
		m := newMachine(t)
		m.define(name, spill, spare)
		file, err := m.compile()
		if err != nil {
			return -1, 0
		}
		f := file.Functions()[0]
		if t.neon() {
			constants = len(constantsOf(f))
		}
		return t.registers - vectorsUsed(f), constants
	}
	fits := func(spare int) bool {
		left, constants := try(spare)
		return left >= constants
	}
	left, constants := try(0)
	if spill = left < 0; spill {
		left, constants = try(0)
	}
	m := newMachine(t)
	m.define(name, spill, math.MaxInt)
	invariants := math.MaxInt - m.spare

	// An invariant costs about one register.
	guess := max(0, min(left-constants, invariants))
	for spare = guess; spare > 0 && !fits(spare); {
		spare--
	}
	for spare >= guess && spare < invariants && fits(spare+1) {
		spare++
	}
	return spill, spare
}
