package kernels

import (
	"math"
	"math/bits"
)

// Block is the number of bytes that the kernels of stereo matching treat side by side. Each
// is a pixel of its own, so no kernel looks across lanes. Sums saturate at 255.
const Block = 64

// Bytes is a plane of bytes, whose width is a multiple of [Block].
type Bytes struct {
	Pix          []byte
	Stride, W, H int
}

// Row returns row y.
func (b Bytes) Row(y int) []byte { return b.Pix[y*b.Stride:][:b.W] }

// View returns the w×h part of b that starts at (x, y), sharing its memory.
func (b Bytes) View(x, y, w, h int) Bytes { return Bytes{b.Pix[y*b.Stride+x:], b.Stride, w, h} }

// overBytes is call.over for bytes, four of which make a lane.
func (c *call) overBytes(o op, planes ...Bytes) {
	if c.takeBytes(planes) {
		c.w /= 4
		c.run(o)
	}
}

// narrow is call.over for a kernel that makes bytes of floats.
func (c *call) narrow(o op, dst []Bytes, src ...Plane) {
	if c.takeBytes(dst) {
		for i, p := range src {
			c.planes[len(dst)+i] = refer(p.Pix, p.Stride, c.w, c.h)
		}
		c.run(o)
	}
}

// takeBytes sets a call's size and first planes, and reports whether they have any pixels.
func (c *call) takeBytes(planes []Bytes) bool {
	if c.w, c.h = planes[0].W, planes[0].H; c.w%Block != 0 {
		panic("kernels: not whole blocks")
	}
	if c.w <= 0 || c.h <= 0 {
		return false
	}
	for i, p := range planes {
		c.planes[i] = refer(p.Pix, p.Stride, c.w, c.h)
	}
	return true
}

func referBlock(b []byte) ref { return refer(b, 0, Block, 1) }

// spread returns the scalar that is v in each of its bytes.
func spread(v byte) float32 { return math.Float32frombits(uint32(v) * 0x01010101) }

func saturate(a, b byte) byte { return byte(min(int(a)+int(b), 255)) }

// Census shifts one bit into dst: whether a is above b.
func Census(dst, a, b Bytes) {
	if !plain() {
		new(call).overBytes(opCensus, dst, a, b)
		return
	}
	for y := range dst.H {
		out, a, b := dst.Row(y), a.Row(y), b.Row(y)
		for x := range out {
			out[x] = out[x]<<1 | byte(uint(int(b[x])-int(a[x]))>>(bits.UintSize-1))
		}
	}
}

// TransposeBytes sets dst to src with rows and columns exchanged. Both sides of src are multiples
// of [Block].
func TransposeBytes(dst, src Bytes) {
	if plain() {
		for y := range src.H {
			for x, v := range src.Row(y) {
				dst.Pix[x*dst.Stride+y] = v
			}
		}
		return
	}
	for y := 0; y < src.H; y += Block {
		for x := 0; x < src.W; x += Block {
			var c call
			c.planes[0], c.planes[1] = refer(dst.Pix[x*dst.Stride+y:], dst.Stride, Block, Block), refer(src.Pix[y*src.Stride+x:], src.Stride, Block, Block)
			c.run(opTransposeBytes)
		}
	}
}

// A signature describes a block of pixels: one block for each of its bytes of census bits,
// then one for each of its levels.
const (
	CensusBytes = 3
	Levels      = 4
	Signature   = (CensusBytes + Levels) * Block
)

// Mismatch sets each row of costs, one block wide, to how far own is from that row's signature
// in others: the census bits that differ, plus what each level's difference has beyond its slack,
// up to its cap. Last levels whose cap is 0 take no time.
func Mismatch(costs Bytes, own, others []byte, slacks, caps [Levels]byte) {
	own, others = own[:Signature], others[:costs.H*Signature]
	// The assembly's sums wrap around.
	if most := 8*CensusBytes + int(caps[0]) + int(caps[1]) + int(caps[2]) + int(caps[3]); !plain() && most <= 255 && costs.H > 0 {
		var c call
		var scratch [(Levels + 1) * Block]byte
		o := opMismatch1
		for i, v := range caps {
			if c.scalars[i], c.scalars[Levels+i] = spread(v), spread(slacks[i]); v > 0 {
				o = [...]op{opMismatch1, opMismatch2, opMismatch3, opMismatch4}[i]
			}
		}
		c.h = costs.H
		c.planes[0], c.planes[1] = refer(costs.Pix, costs.Stride, Block, c.h), referBlock(own)
		c.planes[2], c.planes[3] = refer(others, Signature, Signature, c.h), referBlock(scratch[:])
		c.run(o)
		return
	}
	for y := range costs.H {
		out, other := costs.Row(y), others[y*Signature:][:Signature]
		for x := range Block {
			sum := 0
			for i := range CensusBytes {
				sum += bits.OnesCount8(own[i*Block+x] ^ other[i*Block+x])
			}
			for i, most := range caps {
				d := int(own[(CensusBytes+i)*Block+x]) - int(other[(CensusBytes+i)*Block+x])
				sum += min(max(max(d, -d)-int(slacks[i]), 0), int(most))
			}
			out[x] = byte(min(sum, 255))
		}
	}
}

// Quantise sets dst to the [Mix] of two planes, on a scale where 255 stands for 1.
func Quantise(dst Bytes, bias float32, a, b Scaled) {
	b.Plane = b.Plane.or(zeros, a.Plane)
	if !plain() {
		(&call{scalars: [8]float32{a.Weight, b.Weight, bias}}).narrow(opQuantise, []Bytes{dst}, a.Plane, b.Plane)
		return
	}
	for y := range dst.H {
		out, first, second := dst.Row(y), a.Plane.Row(y), b.Plane.Row(y)
		for x := range out {
			out[x] = byte(float32(255*clamp(a.Weight*first[x]+b.Weight*second[x]+bias, 0, 1)) + 0.5)
		}
	}
}

// Penalties sets each of two planes to a value that goes from its flat to its edge, which lie from 0 to 255, as
// three finite pairs of planes differ more. It is halfway where their differences add up to knee.
func Penalties(dst [2]Bytes, pairs [3][2]Plane, knee float32, flat, edge [2]float32) {
	w, h, square := dst[0].W, dst[0].H, knee*knee
	edge, rise := [2]float32{edge[0] + 0.5, edge[1] + 0.5}, [2]float32{flat[0] - edge[0], flat[1] - edge[1]}
	if !plain() {
		c := call{scalars: [8]float32{square, edge[0], edge[1], rise[0], rise[1]}}
		c.narrow(opPenalties, dst[:], pairs[0][0], pairs[0][1], pairs[1][0], pairs[1][1], pairs[2][0], pairs[2][1])
		return
	}
	for y := range h {
		small, large := dst[0].Row(y), dst[1].Row(y)
		var in [6][]float32
		for i := range in {
			in[i] = pairs[i/2][i%2].Row(y)
		}
		for x := range w {
			apart := abs(in[0][x]-in[1][x]) + abs(in[2][x]-in[3][x]) + abs(in[4][x]-in[5][x])
			share := square / (square + apart*apart)
			small[x], large[x] = byte(edge[0]+rise[0]*share), byte(edge[1]+rise[1]*share)
		}
	}
}

// A Path is the state of a block of paths in semi-global matching (Hirschmüller, 2008): the cost
// of the best way to each label, a block of 255, and the least of those costs.
type Path []byte

// PathSize is the length of a [Path].
func PathSize(labels int) int { return (labels + 2) * Block }

// Start begins the paths afresh.
func (p Path) Start() {
	clear(p)
	for i := range Block {
		p[len(p)-2*Block+i] = 255
	}
}

// Step moves on by one pixel, whose costs have a row for each label. Changing the label by one costs
// small, and by more, large. It sets dst to base plus the cost of arriving, shifted right. dst may be
// base or costs.
func (p Path) Step(dst, base, costs Bytes, small, large []byte, shift int) {
	labels := costs.H
	least := p[(labels+1)*Block:][:Block]
	if !plain() && labels > 0 {
		var c call
		c.h, c.scalars[0], c.scalars[1] = labels, math.Float32frombits(uint32(shift)), spread(255>>shift)
		c.planes[0], c.planes[1] = refer(dst.Pix, dst.Stride, Block, labels), refer(base.Pix, base.Stride, Block, labels)
		c.planes[2], c.planes[3] = refer(costs.Pix, costs.Stride, Block, labels), refer(p, Block, Block, labels)
		c.planes[4], c.planes[5], c.planes[6] = referBlock(small), referBlock(large), referBlock(least)
		if shift == 0 {
			c.run(opStepPaths)
		} else {
			c.run(opStepPathsShifted)
		}
		return
	}
	var before, next [Block]byte
	for x := range Block {
		before[x], next[x] = 255, 255
	}
	for d := range labels {
		out, base, cost, own, after := dst.Row(d), base.Row(d), costs.Row(d), p[d*Block:][:Block], p[(d+1)*Block:][:Block]
		for x := range Block {
			arrive := min(min(own[x], saturate(min(before[x], after[x]), small[x]))-least[x], large[x])
			before[x], own[x] = own[x], saturate(cost[x], arrive)
			out[x], next[x] = saturate(base[x], arrive>>shift), min(next[x], own[x])
		}
	}
	copy(least, next[:])
}

// downBlocks runs a kernel down each block of costs.
func downBlocks(o op, least, row []byte, costs *Bytes) {
	var c call
	for x := 0; x < costs.W && costs.H > 0; x += Block {
		c.h, c.planes[0], c.planes[1], c.planes[2] = costs.H, refer(costs.Pix[x:], costs.Stride, Block, costs.H), referBlock(least[x:]), referBlock(row[x:])
		c.run(o)
	}
}

// Winners finds the least cost in each column of up to 256 rows, and the first row that has it.
func Winners(least, row []byte, costs Bytes) {
	if !plain() {
		downBlocks(opWinners, least, row, &costs)
		return
	}
	for x := range costs.W {
		least[x], row[x] = 255, 0
	}
	for y := range costs.H {
		for x, v := range costs.Row(y) {
			if v < least[x] {
				least[x], row[x] = v, byte(y)
			}
		}
	}
}

// Rivals finds the least cost in each column, apart from a given row and the two beside it.
// Rows count modulo 256.
func Rivals(least, row []byte, costs Bytes) {
	if !plain() {
		downBlocks(opRivals, least, row, &costs)
		return
	}
	for x := range costs.W {
		least[x] = 255
	}
	for y := range costs.H {
		for x, v := range costs.Row(y) {
			if byte(y)-row[x]+1 > 2 {
				least[x] = min(least[x], v)
			}
		}
	}
}
