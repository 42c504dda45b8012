package main

import (
	"fmt"
	"log"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

// encodings holds NEON instructions with every register as 0. Go's assembler lacks
// most of them, so they are written as words. The names are in Apple's syntax.
var encodings = map[string]uint32{
	"fabs.4s": 0x4ea0f800, "fadd.4s": 0x4e20d400, "faddp.4s": 0x6e20d400, "fsub.4s": 0x4ea0d400,
	"fmul.4s": 0x6e20dc00, "fmla.4s": 0x4e20cc00, "fdiv.4s": 0x6e20fc00, "fsqrt.4s": 0x6ea1f800,
	"fminnm.4s": 0x4ea0c400, "fmaxnm.4s": 0x4e20c400, "fcmeq.4s": 0x4e20e400, "fcmgt.4s": 0x6ea0e400,
	"fcvtzs.4s": 0x4ea1b800, "scvtf.4s": 0x4e21d800, "umaxv.4s": 0x6eb0a800,

	"and.16b": 0x4e201c00, "orr.16b": 0x4ea01c00, "eor.16b": 0x6e201c00, "mvn.16b": 0x6e205800, "movi.2d": 0x6f00e400,
	"mul.4s": 0x4ea09c00, "neg.4s": 0x6ea0b800, "shl.4s": 0x4f205400, "ushr.4s": 0x6f200400, "ushl.4s": 0x6ea04400,
	"add.16b": 0x4e208400, "sub.16b": 0x6e208400, "uqadd.16b": 0x6e200c00, "uqsub.16b": 0x6e202c00,
	"umin.16b": 0x6e206c00, "umax.16b": 0x6e206400, "cnt.16b": 0x4e205800,

	"add.8h": 0x4e608400, "sub.8h": 0x6e608400, "sqadd.8h": 0x4e600c00, "sqsub.8h": 0x4e602c00, "abs.8h": 0x4e60b800,
	"sqrdmulh.8h": 0x6e60b400, "sqdmulh.8h": 0x4e60b400, "sshr.8h": 0x4f100400, "rev16.16b": 0x4e201800,

	"tbl.16b": 0x4e000000, "ext.16b": 0x6e000000, "uzp1.4s": 0x4e801800, "uzp2.4s": 0x4e805800,
	"zip1.4s": 0x4e803800, "zip2.4s": 0x4e807800, "zip1.16b": 0x4e003800, "zip2.16b": 0x4e007800,
	"uxtl.8h": 0x2f08a400, "uxtl.4s": 0x2f10a400, "xtn.8b": 0x0e212800, "xtn.4h": 0x0e612800,
}

// twins names the NEON instruction that does the job of an x86 one on the same operands.
var twins = map[string]string{
	"VADDPS": "fadd.4s", "VSUBPS": "fsub.4s", "VMULPS": "fmul.4s", "VFMADD231PS": "fmla.4s",
	"VDIVPS": "fdiv.4s", "VSQRTPS": "fsqrt.4s", "VMINPS": "fminnm.4s", "VMAXPS": "fmaxnm.4s",
	"VCVTTPS2DQ": "fcvtzs.4s", "VCVTDQ2PS": "scvtf.4s",
	"VANDPS": "and.16b", "VORPS": "orr.16b", "VXORPS": "eor.16b",
	"VPADDB": "add.16b", "VPSUBB": "sub.16b", "VPADDUSB": "uqadd.16b", "VPSUBUSB": "uqsub.16b",
	"VPMINUB": "umin.16b", "VPMAXUB": "umax.16b",
	"VPADDW": "add.8h", "VPSUBW": "sub.8h", "VPADDSW": "sqadd.8h", "VPSUBSW": "sqsub.8h",
	"VPABSW": "abs.8h", "VPMULHRSW": "sqrdmulh.8h", "VPSHUFB": "tbl.16b",
	"VUNPCKLPS": "zip1.4s", "VUNPCKHPS": "zip2.4s", "VPUNPCKLBW": "zip1.16b", "VPUNPCKHBW": "zip2.16b",
}

// lookupPair is a TBL in the two vectors at an address.
const lookupPair = "lookup pair"

// native returns the emitter of an instruction that only NEON has. Its operands come
// in the order of avo's, with the result last.
func (m *machine) native(name string) func(...operand.Op) {
	return func(ops ...operand.Op) {
		last := len(ops) - 1
		m.Instruction(&ir.Instruction{Opcode: name, Operands: ops, Inputs: slices.Clone(ops[:last]), Outputs: []operand.Op{ops[last]}})
	}
}

// word writes an instruction, with more bits set, and the operands' text.
func (l *lowering) word(name string, bits int, format string, operands ...any) {
	code, ok := encodings[name]
	if !ok {
		log.Fatalf("%s: add %s to encodings in kernels/_gen/neon.go", l.name, name)
	}
	l.line("WORD $0x%08x // %s %s", code|uint32(bits), name, fmt.Sprintf(format, operands...))
}

func (l *lowering) unary(name string, d, n int) { l.word(name, n<<5|d, "v%d, v%d", d, n) }

func (l *lowering) binary(name string, d, n, m int) {
	l.word(name, m<<16|n<<5|d, "v%d, v%d, v%d", d, n, m)
}

// source returns the register that holds a vector, which it loads if need be.
func (l *lowering) source(op operand.Op) int {
	at, inMemory := op.(operand.Mem)
	if !inMemory {
		return number(op)
	}
	if r, ok := l.pinned[at]; ok {
		return r
	}
	l.line("FMOVQ %s, F%d", l.address(at), scratchHigh)
	return scratchHigh
}

// move copies a vector, or with FMOVS its first lane, in which case a register's others become 0.
func (l *lowering) move(with string, from, to operand.Op) {
	at, load := from.(operand.Mem)
	_, pinned := l.pinned[at]
	switch {
	case operand.IsMem(to):
		l.line("%s F%d, %s", with, number(from), l.address(to))
	case load && !pinned:
		l.line("%s %s, F%d", with, l.address(from), number(to))
	case with == "FMOVS":
		l.line("FMOVS F%d, F%d", l.source(from), number(to))
	case l.source(from) != number(to):
		l.line("VMOV V%d.B16, V%d.B16", l.source(from), number(to))
	}
}

// vector lowers an instruction on vectors, and reports whether it knows how.
func (l *lowering) vector(opcode string, ops []operand.Op) bool {
	last := ops[len(ops)-1]
	switch opcode {
	case "VMOVUPS":
		l.move("FMOVQ", ops[0], last)
	case "VMOVSS":
		l.move("FMOVS", ops[0], last)
	case "VBROADCASTSS":
		base, offset := l.split(ops[0])
		if offset != 0 {
			l.locate(ops[0], valueRegister)
			base = valueRegister
		}
		l.line("VLD1R (%s), [V%d.S4]", base, number(last))
	case "VPMOVZXBD":
		l.move("FMOVS", ops[0], last)
		l.unary("uxtl.8h", number(last), number(last))
		l.unary("uxtl.4s", number(last), number(last))
	case "VPMOVZXWD":
		l.move("FMOVD", ops[0], last)
		l.unary("uxtl.4s", number(last), number(last))
	case "VPMOVDB":
		l.unary("xtn.4h", scratchHigh, number(ops[0]))
		l.unary("xtn.8b", scratchHigh, scratchHigh)
		l.line("FMOVS F%d, %s", scratchHigh, l.address(last))
	case "VPMOVDW":
		l.unary("xtn.4h", scratchHigh, number(ops[0]))
		l.line("FMOVD F%d, %s", scratchHigh, l.address(last))
	case "VPSLLD":
		d, n, by := number(last), number(ops[1]), int(ops[0].(operand.U8))
		l.word("shl.4s", by<<16|n<<5|d, "v%d, v%d, #%d", d, n, by)
	case "VPSRLD":
		d, n, by := number(last), number(ops[1]), int(ops[0].(operand.U8))
		l.word("ushr.4s", (32-by)<<16|n<<5|d, "v%d, v%d, #%d", d, n, by)
	case "VPSRAW":
		d, n, by := number(last), number(ops[1]), int(ops[0].(operand.U8))
		l.word("sshr.8h", (16-by)<<16|n<<5|d, "v%d, v%d, #%d", d, n, by)
	case "VPSRLVD":
		l.unary("neg.4s", scratchHigh, l.source(ops[0]))
		l.binary("ushl.4s", number(last), number(ops[1]), scratchHigh)
	case "VPALIGNR":
		d, n, m, by := number(last), l.source(ops[1]), number(ops[2]), int(ops[0].(operand.U8))
		l.word("ext.16b", m<<16|by<<11|n<<5|d, "v%d, v%d, v%d, #%d", d, n, m, by)
	case lookupPair:
		const twoRegisters = 1 << 13
		d, m := number(last), number(ops[1])
		l.line("FLDPQ %s, (F%d, F%d)", l.address(ops[0]), scratchLow, scratchHigh)
		l.word("tbl.16b", m<<16|twoRegisters|scratchLow<<5|d, "v%d, {v%d, v%d}, v%d", d, scratchLow, scratchHigh, m)
	case "VCMPPS":
		return l.compare(relation(ops[0].(operand.U8)), number(last), number(ops[2]), l.source(ops[1]))
	default:
		return l.regular(opcode, ops)
	}
	return true
}

func (l *lowering) compare(holds relation, d, a, b int) bool {
	switch holds {
	case isBelow:
		l.binary("fcmgt.4s", d, b, a)
	case isAbove:
		l.binary("fcmgt.4s", d, a, b)
	case isUnequal:
		l.binary("fcmeq.4s", d, a, b)
		l.unary("mvn.16b", d, d)
	default:
		return false
	}
	return true
}

// regular lowers a native instruction, or one that has a twin.
func (l *lowering) regular(name string, ops []operand.Op) bool {
	if twin, ok := twins[name]; ok {
		name = twin
	}
	switch _, known := encodings[name]; {
	case !known:
		return false
	case len(ops) == 2:
		l.unary(name, number(ops[1]), l.source(ops[0]))
	case name == "eor.16b" && ops[0] == ops[1]: // unlike x86, Arm would wait for the operand
		l.word("movi.2d", number(ops[2]), "v%d, #0", number(ops[2]))
	default:
		l.binary(name, number(ops[2]), number(ops[1]), l.source(ops[0]))
	}
	return true
}
