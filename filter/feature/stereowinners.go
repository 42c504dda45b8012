package feature

import (
	"context"

	"example.com/ssvr.git/filter/internal/parallel"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// winners are the best labels along a row of one view.
type winners struct {
	label        []int32
	least, rival []byte // the label's cost, and the least of those that are not beside it
	run          [3][]byte
}

func newWinners(memory *pixels.Loans, w int) winners {
	b := newBytes(memory, w, 5)
	return winners{make([]int32, w), b.Row(0), b.Row(1), [3][]byte{b.Row(2), b.Row(3), b.Row(4)}}
}

// find takes the labels in runs that a byte can count, with room to tell the first from the last.
func (f winners) find(costs kernels.Bytes, rivals bool) {
	const run = 254
	for first := 0; first < costs.H; first += run {
		part, least, label, rival := costs.View(0, first, costs.W, min(run, costs.H-first)), f.run[0], f.run[1], f.run[2]
		if first == 0 {
			least, rival = f.least, f.rival
		}
		if kernels.Winners(least, label, part); rivals {
			kernels.Rivals(rival, label, part)
		}
		if first == 0 {
			for x, l := range label {
				f.label[x] = int32(l)
			}
			continue
		}
		for x, l := range label {
			second := min(f.rival[x], rival[x])
			if first+int(l) > int(f.label[x])+1 {
				second = min(second, max(f.least[x], least[x]))
			}
			if f.rival[x] = second; least[x] < f.least[x] {
				f.least[x], f.label[x] = least[x], int32(first+int(l))
			}
		}
	}
}

// choose sets each pixel's disparity and, unless that is the zero Plane, its margin: by how much it beat its best
// rival, plus 1, over 256.
func (v *volume) choose(ctx context.Context, disparity, margin Plane, threads int) error {
	return parallel.Bands(ctx, threads, v.h, 32, func(top, rows int) {
		var memory pixels.Loans
		defer memory.Repay()
		wide := blocks(v.w) * block
		best := newWinners(&memory, wide)
		for y := top; y < top+rows; y++ {
			costs, out := v.at(0, y, wide), disparity.Row(y)
			best.find(costs, margin.Pix != nil)
			for x, label := range best.label[:len(out)] {
				out[x] = float32(v.most - int(label))
				if at := int(label)*v.stride + x; label > 0 && int(label) < v.labels-1 {
					// The vertex of a V through three costs.
					more, less := int(costs.Pix[at-v.stride]), int(costs.Pix[at+v.stride])
					out[x] += float32(less-more) * halfInverses[byte(max(more, less))-best.least[x]]
				}
			}
			if margin.Pix != nil {
				margins := margin.Row(y)
				for x := range margins {
					margins[x] = float32(int(best.rival[x])-int(best.least[x])+1) / 256
				}
			}
		}
	})
}

var halfInverses = func() (table [256]float32) {
	for i := 1; i < len(table); i++ {
		table[i] = 0.5 / float32(i)
	}
	return table
}()
