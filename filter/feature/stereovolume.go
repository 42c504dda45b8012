package feature

import (
	"context"
	"math"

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
	costs        []byte // by row, label and column
	stride       int    // from label to label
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
	caps := [kernels.Levels]byte{byte(T("c0", 8)), byte(T("c2", 4))}
	var unseen [block]byte
	un := byte(T("unseen", 14))
	for i := range unseen {
		unseen[i] = un
	}
	v.sweep(v.w, column, func(x int) {
		// What would lie outside the right view costs a little more than a match, so neighbours decide.
		costs, first := column(x), x-v.most
		from, to := min(max(-first, 0), v.labels), min(max(v.w-first, 0), v.labels)
		for label := range from {
			copy(costs.Row(label), unseen[:])
		}
		for label := to; label < v.labels; label++ {
			copy(costs.Row(label), unseen[:])
		}
		if from < to {
			kernels.Mismatch(costs.View(0, from, block, to-from), signatures[0][x*kernels.Signature:], signatures[1][(first+from)*kernels.Signature:], caps)
		}
	}, small, large, int(T("shift", 1)))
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

// A tone is the mean and the standard deviation of a channel.
type tone struct{ mean, spread float32 }

func toneOf(p Plane) tone {
	rows := everyOther(everyOther(p, 0), 0)
	sum, squares := kernels.Inner(Plane{}, rows)
	n := float64(rows.W * rows.H)
	return tone{float32(sum / n), float32(math.Sqrt(max(squares/n-sum*sum/(n*n), 1e-10)))}
}

// censusReach is how far a signature reads.
const censusReach = 4

// describe returns both views' signatures for a block of rows, and the penalties at each pixel's left edge, all
// transposed. It stores those at the upper edges.
func (v *volume) describe(memory *pixels.Loans, y int) (signatures [2][]byte, small, large kernels.Bytes) {
	const reach = censusReach
	wide := blocks(v.w) * block
	all := memory.Plane(wide+2*reach, 6*(block+2*reach))
	var p [6]Plane
	for i := range p {
		p[i] = all.View(0, i*(block+2*reach), all.W, block+2*reach)
	}
	rgb, luma, t, u := p[:3], p[3], p[4].Inset(reach), p[5].Inset(reach)
	grey, bytes := newBytes(memory, all.W, luma.H), newBytes(memory, wide, block)
	store := func(dst kernels.Bytes, src Plane) {
		kernels.Pixels{Pix: dst.Pix, Stride: dst.Stride, Bits: 8}.Write([]Plane{src})
	}
	moved := func(p Plane, dx, dy int) Plane { return p.View(reach+dx, reach+dy, wide, block) }

	for view := 1; view >= 0; view-- {
		// Both views get one mean and one contrast, which undoes a difference of exposure.
		for c, in := range [2][]Plane{v.left, v.right}[view] {
			replicate(rgb[c], in, -reach, y-reach)
			gain := v.exposure() * v.tones[0][c].spread / v.tones[view][c].spread
			kernels.Mix(rgb[c], v.exposure()*v.tones[0][c].mean-gain*v.tones[view][c].mean, kernels.Scaled{Weight: gain, Plane: rgb[c]})
		}
		signatures[view] = memory.Bytes(wide * kernels.Signature)
		next := kernels.Bytes{Pix: signatures[view], Stride: kernels.Signature}
		keep := func() {
			kernels.TransposeBytes(next, bytes)
			next.Pix = next.Pix[block:]
		}
		pixels.Channels["y"].Mix(luma, rgb)
		store(grey, luma)
		for i, offset := range censusOffsets() {
			if kernels.Census(bytes, grey.View(reach+offset[0], reach+offset[1], wide, block), grey.View(reach+offset[2], reach+offset[3], wide, block)); i%8 == 7 {
				keep()
			}
		}
		for i, g := range [kernels.Levels]float32{float32(T("g0", 1)), float32(T("g2", 1))} {
			kernels.Mix(t, 0.5, kernels.Scaled{Weight: g, Plane: moved(luma, 1-i, i)}, kernels.Scaled{Weight: -g, Plane: moved(luma, i-1, -i)})
			store(bytes, t)
			keep()
		}
	}

	// Disparity changes more cheaply where the left view has an edge.
	small, large = newBytes(memory, block, wide), newBytes(memory, block, wide)
	for _, upper := range [2]int{0, 1} {
		base := Plane{}
		for _, c := range rgb {
			kernels.AbsDiff(t, base, moved(c, 0, 0), moved(c, upper-1, -upper))
			base = t
		}
		n := []string{"h", "v"}[upper]
		kernels.Multiply(t, t, t)
		knee := float32(T(n+"knee", 25) / 255)
		u.Fill(knee * knee)
		kernels.Mean(t, u, t, Plane{}, knee*knee)
		for i, penalty := range [2]struct{ edge, flat float64 }{{T(n+"p1e", 8), T(n+"p1", 16)}, {T(n+"p2e", 20), T(n+"p2", 90)}} {
			kernels.Mix(u, float32(penalty.edge/255), kernels.Scaled{Weight: float32((penalty.flat - penalty.edge) / 255), Plane: t})
			if upper == 1 {
				store([2]kernels.Bytes{v.small, v.large}[i].View(0, y, wide, block), u)
				continue
			}
			store(bytes, u)
			kernels.TransposeBytes([2]kernels.Bytes{small, large}[i], bytes)
		}
	}
	return signatures, small, large
}

// exposure is the gain that lets the left view fill the range of a byte, if it is dark or not on a 0..1 scale.
func (v *volume) exposure() float32 {
	var top float32
	for _, t := range v.tones[0] {
		top = max(top, t.mean+2*t.spread)
	}
	return min(max(top, 0.7), 1) / top
}

// replicate fills dst from the rectangle of src that starts at (x, y), beyond which its edge pixels repeat. x is not above 0.
func replicate(dst, src Plane, x, y int) {
	for row := range dst.H {
		in, out := src.Row(min(max(y+row, 0), src.H-1)), dst.Row(row)
		for i := range -x {
			out[i] = in[0]
		}
		for i := copy(out[-x:], in) - x; i < len(out); i++ {
			out[i] = in[len(in)-1]
		}
	}
}
