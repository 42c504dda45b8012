package feature

import (
	"bytes"
	"context"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

const block = kernels.Block

func blocks(n int) int { return (n + block - 1) / block }

// A volume holds a cost for each pixel of the left view and each label. Label 0 is the greatest
// disparity, so that labels run along the right view.
//
// Costs are summed as in semi-global matching, but along the rows first and then, over those sums, along
// the columns (Bleyer and Gelautz, 2008). Each pixel then hears from the whole image, not just from a cross.
// A block of rows or of columns goes side by side through the kernels, with one transposition between.
type volume struct {
	views        [2]view
	like         view // whose tones both get
	levels       int  // of a signature that count
	signed       bool // whether the views' signatures are there already
	w, h         int
	most, labels int
	costs        []byte        // by block of columns, row, label and column
	small, large kernels.Bytes // the penalties at each pixel's upper edge
}

// pixelStride lies between the costs of one block of pixels and the next. An odd number of cache lines spreads
// them over all cache sets.
func pixelStride(labels int) int { return (labels | 1) * block }

func volumeSize(w, h, labels int) int { return blocks(w) * blocks(h) * block * pixelStride(labels) }

// match matches the first view against the second.
func (v *volume) match(ctx context.Context, disparity, margin Plane, threads int) error {
	var memory pixels.Loans
	defer memory.Repay()
	w, h := v.w, v.h
	v.small, v.large = newBytes(&memory, (blocks(w)|1)*block, blocks(h)*block), newBytes(&memory, (blocks(w)|1)*block, blocks(h)*block)
	if err := parallel.Each(ctx, threads, blocks(h), func(i int) error { v.alongRows(i * block); return nil }); err != nil {
		return err
	}
	return parallel.Each(ctx, threads, blocks(w), func(i int) error { v.alongColumns(i*block, disparity, margin); return nil })
}

func newBytes(memory *pixels.Loans, w, h int) kernels.Bytes {
	return kernels.Bytes{Pix: memory.Bytes(w * h), Stride: w, W: w, H: h}
}

// from returns the costs from the block of pixels at (x, y) on, down its columns.
func (v *volume) from(x, y int) []byte { return v.costs[(x*blocks(v.h)+y)*pixelStride(v.labels):] }

// alongColumns sums a block of columns along them, and chooses each pixel's label while its sums are in the cache.
func (v *volume) alongColumns(x int, disparity, margin Plane) {
	var best winners
	w := min(block, v.w-x)
	run := sweep{costs: v.from(x, 0), kept: 1, small: v.small.View(x, 0, block, v.h), large: v.large.View(x, 0, block, v.h)}
	run.finish = func(y int, sums []byte) {
		best.find(sums, margin.Pix != nil)
		if best.disparities(disparity.Pix[y*disparity.Stride+x:][:w], sums, v.most); margin.Pix != nil {
			best.margins(margin.Pix[y*margin.Stride+x:][:w])
		}
	}
	run.run(v.h, v.labels)
}

// byLabel returns the costs of a block of pixels as a plane, with a row for each label.
func byLabel(costs []byte) kernels.Bytes {
	return kernels.Bytes{Pix: costs, Stride: block, W: block, H: len(costs) / block}
}

// rowShift weakens the sums along rows to a quarter, since the columns then add many of them up.
const rowShift = 2

// unseen is the cost of a match that would lie outside the other view. It is a little more than a good match's,
// so that the neighbours decide.
var unseen = [block]byte(bytes.Repeat([]byte{16}, block))

// alongRows fills a block of rows with their costs, summed along them.
func (v *volume) alongRows(y int) {
	var memory pixels.Loans
	defer memory.Repay()
	signatures, small, large := v.describe(&memory, y)
	step := pixelStride(v.labels)
	run := sweep{costs: memory.Bytes(v.w * step), kept: block, small: small, large: large, shift: rowShift}
	var caps [kernels.Levels]byte
	copy(caps[:], levelCaps[:v.levels])
	run.prepare = func(x int, costs []byte) {
		first := x - v.most
		from, to := min(max(-first, 0), v.labels), min(max(v.w-first, 0), v.labels)
		for _, outside := range [2][]byte{costs[:from*block], costs[to*block:]} {
			for ; len(outside) >= block; outside = outside[block:] {
				*(*[block]byte)(outside) = unseen
			}
		}
		if from < to {
			kernels.Mismatch(byLabel(costs[from*block:to*block]), signatures[0][x*kernels.Signature:], signatures[1][(first+from)*kernels.Signature:], levelSlacks, caps)
		}
	}
	// Each block of columns is turned while its sums are in the cache.
	square := func(costs []byte) kernels.Bytes { return kernels.Bytes{Pix: costs, Stride: step, W: block, H: block} }
	run.finish = func(x int, sums []byte) {
		for label := 0; x%block == 0 && label < v.labels; label++ {
			kernels.TransposeBytes(square(v.from(x, y)[label*block:]), square(sums[label*block:cap(sums)]))
		}
	}
	run.run(v.w, v.labels)
}

// A sweep adds to the costs of each step along a block of paths what arriving from either end costs.
type sweep struct {
	costs        []byte        // by step, a pixelStride apart
	small, large kernels.Bytes // penalties, with a row for the edge before each step
	shift        int
	// prepare, if not nil, is called just before a step's costs are first read.
	prepare func(step int, costs []byte)
	// finish takes the sums of each step, from the last to the first. They lie in a ring of kept steps, laid
	// out as the costs are, and sums has the capacity to reach its end.
	finish func(step int, sums []byte)
	kept   int
}

func (s sweep) run(steps, labels int) {
	var memory pixels.Loans
	defer memory.Repay()
	size, stride := labels*block, pixelStride(labels)
	path, all := kernels.Path(memory.Bytes(kernels.PathSize(labels))), memory.Bytes(steps*size)
	step := func(dst, base, costs []byte, edge int) {
		path.Step(byLabel(dst), byLabel(base), byLabel(costs), s.small.Pix[edge*s.small.Stride:], s.large.Pix[edge*s.large.Stride:], s.shift)
	}
	path.Start()
	for i := range steps {
		costs := s.costs[i*stride:][:size]
		if s.prepare != nil {
			s.prepare(i, costs)
		}
		step(all[i*size:][:size], costs, costs, i)
	}
	path.Start()
	ring := memory.Bytes(s.kept * stride)
	for i := steps - 1; i >= 0; i-- {
		sums := ring[i%s.kept*stride:][:size]
		step(sums, all[i*size:][:size], s.costs[i*stride:][:size], min(i+1, steps-1))
		s.finish(i, sums)
	}
}
