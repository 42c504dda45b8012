package feature

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/internal/registry"
	"example.com/ssvr.git/kernels"
)

func init() {
	Register(match{Descriptor: "rgb", MaxDisparity: 80, Window: 9},
		"global: a rough disparity in pixels, over 255; reads r, g and b of this view, of the view to its left, and of the view to its right")
}

// match finds each pixel's two most similar points along its row in a neighbouring
// view, and averages their disparities (§3.2). Unlike the paper, it sums costs over
// a window, and drops a match that the neighbour does not confirm.
type match struct {
	Descriptor   string `json:"descriptor"`
	MaxDisparity int    `json:"max-disparity"`
	Window       int    `json:"window"`
}

func (match) Name() string { return "match" }
func (match) Inputs() int  { return 9 }

func (m match) Validate() error {
	if descriptors[m.Descriptor] == nil {
		return registry.Unknown("descriptor", m.Descriptor, slices.Sorted(maps.Keys(descriptors)))
	}
	return cmp.Or(within("max-disparity", m.MaxDisparity, 1, kernels.MaxLabel), odd("window", m.Window, 33))
}

func (m match) Compute(ctx context.Context, dst Plane, in []Plane, threads int) error {
	if in[0].Pix == nil || in[3].Pix == nil && in[6].Pix == nil {
		return errors.New("matching needs a view and at least one neighbour")
	}
	return parallel.Bands(ctx, threads, dst.H, 48, func(y, rows int) {
		sum, votes := dst.View(0, y, dst.W, rows), kernels.NewPlane(dst.W, rows)
		own := describe(descriptors[m.Descriptor], in[:3], y, rows, m.Window/2)
		// What lies at x here lies at x+d in the view to the left, and x−d in the other.
		for i, direction := range []int{1, -1} {
			if view := in[3+3*i:][:3]; view[0].Pix != nil {
				m.vote(sum, votes, own, describe(descriptors[m.Descriptor], view, y, rows, m.Window/2), direction)
			}
		}
		for row := range rows {
			fillRow(sum.Row(row), votes.Row(row))
		}
	})
}

// vote adds each confirmed match with one neighbour to sum, and counts it.
func (m match) vote(sum, votes Plane, own, other []Plane, direction int) {
	w, h, grown := sum.W, sum.H, m.Window-1
	kept := pixels.Layers(new(kernels.Buffer), 4, w, h) // least and second, here and there
	for _, p := range kept {
		p.Fill(math.MaxFloat32)
	}
	var costs, summed, scratch kernels.Buffer
	window := slices.Repeat([]float32{1}, m.Window)
	for d := range min(m.MaxDisparity+1, w) {
		here, there, overlap := max(-direction*d, 0), max(direction*d, 0), w-d
		cost, base := costs.Plane(overlap+grown, h+grown), Plane{}
		for i := range own {
			kernels.AbsDiff(cost, base, own[i].View(here, 0, cost.W, cost.H), other[i].View(there, 0, cost.W, cost.H))
			base = cost
		}
		total := summed.Plane(overlap, h)
		separate(total, cost, window, window, &scratch)
		for i, x := range [2]int{here, there} {
			kernels.KeepTwoLeast(kept[2*i].View(x, 0, overlap, h), kept[2*i+1].View(x, 0, overlap, h), total, d)
		}
	}
	for y := range h {
		for x, least := range kept[0].Row(y) {
			d, second := kernels.Label(least), kept[1].Row(y)[x]
			there := x + direction*d
			if there < 0 || there >= w { // only costs that are not numbers lead outside
				continue
			}
			if back := kernels.Label(kept[2].Row(y)[there]); back < d-1 || back > d+1 {
				continue
			}
			if second == math.MaxFloat32 {
				second = least
			}
			sum.Row(y)[x] += float32(d+kernels.Label(second)) / (2 * 255)
			votes.Row(y)[x]++
		}
	}
}

// fillRow turns sums into means. A pixel without a match is most often hidden behind
// something nearer, so it takes the farther of its matched neighbours in the row.
func fillRow(sum, votes []float32) {
	gap := 0
	for x := 0; x <= len(sum); x++ {
		if x < len(sum) && votes[x] == 0 {
			continue
		}
		var fill float32
		if x < len(sum) {
			sum[x] /= votes[x]
			fill = sum[x]
		}
		if gap > 0 && (x == len(sum) || sum[gap-1] < fill) {
			fill = sum[gap-1]
		}
		for ; gap < x; gap++ {
			sum[gap] = fill
		}
		gap = x + 1
	}
}
