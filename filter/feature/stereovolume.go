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
	left, right  []Plane // red, green and blue
	w, h         int
	most, labels int
	costs        []byte        // by block of columns, row, label and column
	small, large kernels.Bytes // the penalties at each pixel's upper edge
	tones        [2][3]tone
}

// pixelStride lies between the costs of one block of pixels and the next. An odd number of cache lines spreads
// them over all cache sets.
func pixelStride(labels int) int { return (labels | 1) * block }

func volumeSize(w, h, labels int) int { return blocks(w) * blocks(h) * block * pixelStride(labels) }

// matchOneWay matches one view against another, with costs as its memory.
func matchOneWay(ctx context.Context, costs []byte, disparity, margin Plane, left, right []Plane, least, most, threads int) error {
	var memory pixels.Loans
	defer memory.Repay()
	w, h := left[0].W, left[0].H
	v := &volume{left: left, right: right, w: w, h: h, most: most, labels: most - least + 1, costs: costs}
	v.small, v.large = newBytes(&memory, (blocks(w)|1)*block, blocks(h)*block), newBytes(&memory, (blocks(w)|1)*block, blocks(h)*block)
	for c := range 3 {
		v.tones[0][c], v.tones[1][c] = toneOf(left[c]), toneOf(right[c])
	}
	if err := parallel.Each(ctx, threads, blocks(h), func(i int) error { v.alongRows(i * block); return nil }); err != nil {
		return err
	}
	return parallel.Each(ctx, threads, blocks(w), func(i int) error { v.alongColumns(i*block, disparity, margin); return nil })
}

func newBytes(memory *pixels.Loans, w, h int) kernels.Bytes {
	return kernels.Bytes{Pix: memory.Bytes(w * h), Stride: w, W: w, H: h}
}

// at returns the costs of the block of pixels from (x, y) on, with a row for each label.
func (v *volume) at(x, y int) kernels.Bytes {
	return kernels.Bytes{Pix: v.costs[(x*blocks(v.h)+y)*pixelStride(v.labels):], Stride: block, W: block, H: v.labels}
}

// alongColumns sums a block of columns along them, and chooses each pixel's label while its sums are in the cache.
func (v *volume) alongColumns(x int, disparity, margin Plane) {
	var best winners
	w := min(block, v.w-x)
	run := sweep{costs: func(y int) kernels.Bytes { return v.at(x, y) }, small: v.small.View(x, 0, block, v.h), large: v.large.View(x, 0, block, v.h)}
	run.finish = func(y int, sums kernels.Bytes) {
		best.find(sums, margin.Pix != nil)
		if best.disparities(disparity.Row(y)[x:][:w], sums, v.most); margin.Pix != nil {
			best.margins(margin.Row(y)[x:][:w])
		}
	}
	run.run(v.h, v.labels)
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
	wide := blocks(v.w) * block
	signatures, small, large := v.describe(&memory, y)
	step := pixelStride(v.labels)
	turned := memory.Bytes(wide * step)
	column := func(x int) kernels.Bytes {
		return kernels.Bytes{Pix: turned[x*step:], Stride: block, W: block, H: v.labels}
	}
	sweep{costs: column, small: small, large: large, shift: rowShift, prepare: func(x int) {
		costs, first := column(x), x-v.most
		from, to := min(max(-first, 0), v.labels), min(max(v.w-first, 0), v.labels)
		for _, labels := range [2][2]int{{0, from}, {to, v.labels}} {
			for label := labels[0]; label < labels[1]; label++ {
				*(*[block]byte)(costs.Pix[label*block:]) = unseen
			}
		}
		if from < to {
			kernels.Mismatch(costs.View(0, from, block, to-from), signatures[0][x*kernels.Signature:], signatures[1][(first+from)*kernels.Signature:], levelSlacks, levelCaps)
		}
	}}.run(v.w, v.labels)
	for x := 0; x < wide; x += block {
		for label := range v.labels {
			to := v.at(x, y).View(0, label, block, block)
			to.Stride = step
			kernels.TransposeBytes(to, kernels.Bytes{Pix: turned[x*step+label*block:], Stride: step, W: block, H: block})
		}
	}
}

// A sweep adds to the costs of each step along a block of paths what arriving from either end costs.
type sweep struct {
	costs        func(step int) kernels.Bytes
	small, large kernels.Bytes // penalties, with a row for the edge before each step
	shift        int
	// prepare, if not nil, is called just before a step's costs are first read.
	prepare func(step int)
	// finish, if not nil, takes a step's sums, which otherwise replace its costs.
	finish func(step int, sums kernels.Bytes)
}

func (s sweep) run(steps, labels int) {
	var memory pixels.Loans
	defer memory.Repay()
	path, all := kernels.Path(memory.Bytes(kernels.PathSize(labels))), newBytes(&memory, block, steps*labels)
	path.Start()
	for i := range steps {
		if s.prepare != nil {
			s.prepare(i)
		}
		path.Step(all.View(0, i*labels, block, labels), s.costs(i), s.costs(i), s.small.Row(i), s.large.Row(i), s.shift)
	}
	path.Start()
	for i := steps - 1; i >= 0; i-- {
		edge, costs, sums := min(i+1, steps-1), s.costs(i), all.View(0, i*labels, block, labels)
		if s.finish == nil {
			path.Step(costs, sums, costs, s.small.Row(edge), s.large.Row(edge), s.shift)
			continue
		}
		path.Step(sums, sums, costs, s.small.Row(edge), s.large.Row(edge), s.shift)
		s.finish(i, sums)
	}
}
