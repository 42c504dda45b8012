package main

import (
	"bytes"
	"fmt"
	"log"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avo knows only x86. So a NEON kernel is built as a program for x86 with vectors of four
// lanes, avo allocates its registers, and a lowering rewrites it for arm64, an instruction
// at a time. This file has the frame, addresses and integers, and neon.go the vectors.
type lowering struct {
	bytes.Buffer
	name    string
	pinned  map[operand.Mem]int // the constants that stay in registers
	indexed operand.Mem         // the address that indexRegister holds, if any
	flags   bool                // whether the last instruction set the flags as on x86
}

// avo's registers keep their numbers: R0 to R15, and V0 to V29. These others are the
// lowering's own. Go reserves R18 and R27 to R30.
const (
	indexRegister = "R19"
	valueRegister = "R20"
	poolRegister  = "R21"
	scratchLow    = 30
	scratchHigh   = 31
)

func number(op operand.Op) int { return int(op.(reg.Physical).PhysicalIndex()) }

func general(op operand.Op) string { return fmt.Sprint("R", number(op)) }

func (l *lowering) line(format string, operands ...any) {
	fmt.Fprintf(l, "\t"+format+"\n", operands...)
}

// lowerFile returns the arm64 assembly of a compiled file.
func (m *machine) lowerFile(file *ir.File) []byte {
	l := new(lowering)
	l.WriteString(header + constraint(m.arch) + "\n#include \"textflag.h\"\n\n")
	pool := *m.pool
	for i := 0; i < len(pool); i += 2 {
		fmt.Fprintf(l, "DATA constants<>+%d(SB)/8, $0x%08x%08x\n", 4*i, pool[i+1], pool[i])
	}
	fmt.Fprintf(l, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 4*len(pool))
	for _, f := range file.Functions() {
		l.function(f)
	}
	return l.Bytes()
}

// constantsOf lists the constants that a function reads, the most used first.
func constantsOf(f *ir.Function) (constants []operand.Mem) {
	uses := map[operand.Mem]int{}
	for _, i := range f.Instructions() {
		for _, op := range i.Operands {
			if at, ok := op.(operand.Mem); ok && at.Base == reg.StaticBase {
				if uses[at]++; uses[at] == 1 {
					constants = append(constants, at)
				}
			}
		}
	}
	slices.SortStableFunc(constants, func(a, b operand.Mem) int { return uses[b] - uses[a] })
	return constants
}

func (l *lowering) function(f *ir.Function) {
	l.name, l.pinned, l.indexed = f.Name, map[operand.Mem]int{}, operand.Mem{}
	fmt.Fprintf(l, "\n// func %s(c *call)\nTEXT ·%[1]s(SB), $%d-8\n", f.Name, f.FrameBytes())
	// Arithmetic cannot read memory, so the registers that are left take constants.
	free := vectorsUsed(f)
	for i, at := range constantsOf(f) {
		if i == 0 {
			l.line("MOVD $constants<>(SB), %s", poolRegister)
		}
		if free+i < scratchLow {
			l.line("FMOVQ %s, F%d", l.address(at), free+i)
			l.pinned[at] = free + i
		}
	}
	for _, node := range f.Nodes {
		switch node := node.(type) {
		case ir.Label:
			fmt.Fprintf(l, "%s:\n", node)
			l.indexed, l.flags = operand.Mem{}, false
		case *ir.Instruction:
			l.instruction(node)
		}
	}
}

func (l *lowering) instruction(i *ir.Instruction) {
	if i.IsConditional && !l.flags {
		log.Fatalf("%s: on arm64, %s must come straight after CMPQ or DECQ", l.name, i.Opcode)
	}
	l.flags = i.Opcode == "CMPQ" || i.Opcode == "DECQ"
	if l.integer(i.Opcode, i.Operands) {
		l.indexed = operand.Mem{}
	} else if len(i.Operands) == 0 || len(i.Suffixes) > 0 || !l.vector(i.Opcode, i.Operands) {
		log.Fatalf("%s: no rule lowers %s to arm64. If one NEON instruction does the same, add it to twins and encodings "+
			"in kernels/_gen/neon.go. Otherwise add a case to vector there, or to integer in kernels/_gen/lower.go.", l.name, i.OpcodeWithSuffixes())
	}
}

// split returns an address as a register and an offset, which is all that arm64 can load from.
func (l *lowering) split(op operand.Op) (base string, offset int) {
	at := op.(operand.Mem)
	switch {
	case at.Base == reg.StaticBase:
		return poolRegister, at.Disp
	case at.Base == reg.StackPointer:
		return "RSP", at.Disp + 8 // past the return address
	case at.Index == nil:
		return general(at.Base), at.Disp
	}
	if start := at.Offset(-at.Disp); start != l.indexed {
		l.locate(start, indexRegister)
		l.indexed = start
	}
	return indexRegister, at.Disp
}

func (l *lowering) address(op operand.Op) string {
	if op.(operand.Mem).Base == reg.FramePointer {
		return op.Asm()
	}
	base, offset := l.split(op)
	return fmt.Sprintf("%d(%s)", offset, base)
}

// locate puts an address in a register.
func (l *lowering) locate(op operand.Op, to string) {
	if at := op.(operand.Mem); at.Index != nil && at.Disp == 0 {
		l.line("ADD %s<<%d, %s, %s", general(at.Index), bits.TrailingZeros8(at.Scale), general(at.Base), to)
		return
	}
	base, offset := l.split(op)
	l.line("ADD $%d, %s, %s", offset, base, to)
}

// value returns an integer as an immediate or a register, which it loads if need be.
func (l *lowering) value(op operand.Op) string {
	if operand.IsMem(op) {
		l.line("MOVD %s, %s", l.address(op), valueRegister)
		return valueRegister
	}
	return l.place(op)
}

// place returns an integer operand as MOVD takes it.
func (l *lowering) place(op operand.Op) string {
	switch op.(type) {
	case operand.Mem:
		return l.address(op)
	case operand.Constant:
		return op.Asm()
	}
	return general(op)
}

var (
	branches   = map[string]string{"JMP": "B", "JNZ": "BNE", "JLE": "BLE", "JGE": "BGE"}
	arithmetic = map[string]string{"ADDQ": "ADD", "SUBQ": "SUB", "ANDQ": "AND", "XORQ": "EOR"}
)

// integer lowers a jump or an instruction on integers, and reports whether it knows how.
func (l *lowering) integer(opcode string, ops []operand.Op) bool {
	switch {
	case opcode == "RET":
		l.line("RET")
	case branches[opcode] != "":
		l.line("%s %s", branches[opcode], ops[0].Asm())
	case arithmetic[opcode] != "" && !operand.IsMem(ops[1]):
		l.line("%s %s, %s", arithmetic[opcode], l.value(ops[0]), general(ops[1]))
	case opcode == "MOVQ":
		l.line("MOVD %s, %s", l.place(ops[0]), l.place(ops[1]))
	case opcode == "LEAQ":
		l.locate(ops[0], general(ops[1]))
	case opcode == "CMPQ":
		l.line("CMP %s, %s", l.value(ops[1]), general(ops[0]))
	case opcode == "DECQ":
		l.line("SUBS $1, %s", l.value(ops[0]))
		if operand.IsMem(ops[0]) {
			l.line("MOVD %s, %s", valueRegister, l.address(ops[0]))
		}
	case opcode == "IMUL3Q":
		factor := l.value(ops[1])
		l.line("MOVD %s, %s", ops[0].Asm(), indexRegister)
		l.line("MUL %s, %s, %s", indexRegister, factor, general(ops[2]))
	default:
		return false
	}
	return true
}
