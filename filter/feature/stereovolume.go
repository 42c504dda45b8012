package feature

import (
	"bytes"
	"context"

	"example.com/ssvr.git/filter/internal/parallel"
	"example.com/ssvr.git/filter/internal/pixels"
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
	costs        []byte        // by row, label and column
	stride       int           // from label to label
	small, large kernels.Bytes // the penalties at each pixel's upper edge
	tones        [2][3]tone
}

// An odd number of blocks from label to label spreads them over all cache sets.
func labelStride(w int) int { return (blocks(w) | 1) * block }

func volumeSize(w, h, labels int) int { return blocks(h) * block * labels * labelStride(w) }

// matchOneWay matches one view against another, with costs as its memory.
func matchOneWay(ctx context.Context, costs []byte, disparity, margin Plane, left, right []Plane, least, most, threads int) error {
	var memory pixels.Loans
	defer memory.Repay()
	w, h := left[0].W, left[0].H
	v := &volume{left: left, right: right, w: w, h: h, most: most, labels: most - least + 1, costs: costs, stride: labelStride(w)}
	v.small, v.large = newBytes(&memory, v.stride, blocks(h)*block), newBytes(&memory, v.stride, blocks(h)*block)
	for c := range 3 {
		v.tones[0][c], v.tones[1][c] = toneOf(left[c]), toneOf(right[c])
	}
	if err := v.aggregate(ctx, threads); err != nil {
		return err
	}
	return v.choose(ctx, disparity, margin, threads)
}

func newBytes(memory *pixels.Loans, w, h int) kernels.Bytes {
	return kernels.Bytes{Pix: memory.Bytes(w * h), Stride: w, W: w, H: h}
}

// at returns the costs of w pixels from (x, y) on, with a row for each label.
func (v *volume) at(x, y, w int) kernels.Bytes {
	return kernels.Bytes{Pix: v.costs[y*v.labels*v.stride+x:], Stride: v.stride, W: w, H: v.labels}
}

func (v *volume) aggregate(ctx context.Context, threads int) error {
	if err := parallel.Each(ctx, threads, blocks(v.h), func(i int) error { v.alongRows(i * block); return nil }); err != nil {
		return err
	}
	return parallel.Each(ctx, threads, blocks(v.w), func(i int) error {
		x := i * block
		v.sweep(v.h, func(y int) kernels.Bytes { return v.at(x, y, block) }, func(int) {}, v.small.View(x, 0, block, v.h), v.large.View(x, 0, block, v.h), 0)
		return nil
	})
}

// rowShift weakens the sums along rows to a quarter, since the columns then add many of them up.
const rowShift = 2

// unseen is the cost of a match that would lie outside the other view. It is a little more than a good match's,
// so that the neighbours decide.
var unseen = bytes.Repeat([]byte{16}, block)

// alongRows fills a block of rows with their costs, summed along them.
func (v *volume) alongRows(y int) {
	var memory pixels.Loans
	defer memory.Repay()
	wide := blocks(v.w) * block
	signatures, small, large := v.describe(&memory, y)
	step := (v.labels | 1) * block
	turned := memory.Bytes(wide * step)
	column := func(x int) kernels.Bytes {
		return kernels.Bytes{Pix: turned[x*step:], Stride: block, W: block, H: v.labels}
	}
	v.sweep(v.w, column, func(x int) {
		costs, first := column(x), x-v.most
		from, to := min(max(-first, 0), v.labels), min(max(v.w-first, 0), v.labels)
		for label := range from {
			copy(costs.Row(label), unseen)
		}
		for label := to; label < v.labels; label++ {
			copy(costs.Row(label), unseen)
		}
		if from < to {
			kernels.Mismatch(costs.View(0, from, block, to-from), signatures[0][x*kernels.Signature:], signatures[1][(first+from)*kernels.Signature:], levelSlacks, levelCaps)
		}
	}, small, large, rowShift)
	for x := 0; x < wide; x += block {
		for label := range v.labels {
			to := v.at(x, y, block).View(0, label, block, block)
			to.Stride *= v.labels
			kernels.TransposeBytes(to, kernels.Bytes{Pix: turned[x*step+label*block:], Stride: step, W: block, H: block})
		}
	}
}

// sweep adds to the costs of n steps what arriving from either end costs. The penalties have a row for
// the edge before each step. prepare is called just before a step's costs are first read.
func (v *volume) sweep(n int, costs func(i int) kernels.Bytes, prepare func(i int), small, large kernels.Bytes, shift int) {
	var memory pixels.Loans
	defer memory.Repay()
	path, sums := kernels.Path(memory.Bytes(kernels.PathSize(v.labels))), newBytes(&memory, block, n*v.labels)
	path.Start()
	for i := range n {
		prepare(i)
		path.Step(sums.View(0, i*v.labels, block, v.labels), costs(i), costs(i), small.Row(i), large.Row(i), shift)
	}
	path.Start()
	for i := n - 1; i >= 0; i-- {
		edge := min(i+1, n-1)
		path.Step(costs(i), sums.View(0, i*v.labels, block, v.labels), costs(i), small.Row(edge), large.Row(edge), shift)
	}
}
