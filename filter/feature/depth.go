package feature

import (
	"context"
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

func init() {
	Register(fill{}, "global: a smooth map through the first map's values where the second is above 0; its layer gap is log₂ of the pixels per such value")
	Register(scatter{Least: 0.003}, "statistic: how far the first map usually is from the second where the third is above 0; at least a share of the second's range")
	Register(average{}, "statistic: the mean")
}

// fill is push-pull interpolation (Gortler and others, 1996): each level of a pyramid takes the mean of the
// samples nearby, and leans on the level above where it has few. The finest level has cells of 2×2.
type fill struct{}

func (fill) Name() string     { return "fill" }
func (fill) Inputs() int      { return 2 }
func (fill) Layers() []string { return []string{"value", "gap"} }

func (fill) Compute(ctx context.Context, dst Plane, in []Plane, _ int) error {
	var memory pixels.Loans
	defer memory.Repay()
	w, h := in[0].W, in[0].H
	value, gap := dst.View(0, 0, w, h), dst.View(0, h, w, h)
	kernels.Multiply(value, in[0], in[1])
	pull(&memory, value, gap, value, in[1], 4)
	return ctx.Err()
}

// pull sets value and gap from weighted sums, whose coarser cells have the given area. value may be sum.
func pull(memory *pixels.Loans, value, gap, sum, weight Plane, area float32) {
	const prior = 0.03 // samples that the level above is worth
	w, h := (sum.W+1)/2, (sum.H+1)/2
	all := memory.Plane(w+2, 5*(h+2))
	var bordered [5]Plane
	for i := range bordered {
		bordered[i] = all.View(0, i*(h+2), w+2, h+2)
	}
	sums, weights, values, gaps, own := bordered[0], bordered[1], bordered[2].Inset(1), bordered[3].Inset(1), bordered[4].Inset(1)
	scratch := memory.Plane(2*w+2, h+2)
	halve(sums.Inset(1), sum, own, scratch)
	halve(weights.Inset(1), weight, own, scratch)
	if w == 1 && h == 1 {
		count := max(weights.Row(1)[1], 1e-30)
		value.Fill(sums.Row(1)[1] / count)
		gap.Fill(float32(math.Log2(1 + float64(area/max(count, prior)))))
		return
	}
	pull(memory, values, gaps, sums.Inset(1), weights.Inset(1), 4*area)
	for _, p := range [2]Plane{sums, weights} {
		taps, columns := []float32{0.25, 0.5, 0.25}, scratch.View(0, 0, w+2, h)
		kernels.Down(columns, Plane{}, extend(p), taps, 1)
		kernels.Across(p.Inset(1), Plane{}, columns, taps, 1)
	}
	sum, weight = sums.Inset(1), weights.Inset(1)
	kernels.Mean(values, sum, weight, values, prior)
	kernels.Mix(own, prior, kernels.Scaled{Weight: 1, Plane: weight})
	sum.Fill(area)
	kernels.Octaves(own, sum, Plane{}, Plane{}, own, 1)
	kernels.Multiply(own, own, weight)
	kernels.Mean(gaps, own, weight, gaps, prior)
	double(value, extend(bordered[2]), sums, weights, scratch)
	double(gap, extend(bordered[3]), sums, weights, scratch)
}

// everyOther returns rows first, first+2 and so on.
func everyOther(p Plane, first int) Plane {
	q := p.View(0, first, p.W, (p.H+1-first)/2)
	q.Stride *= 2
	return q
}

// halve sets dst to the sums of 2×2 pixels of src. spare is the size of dst, and scratch twice as wide.
func halve(dst, src, spare, scratch Plane) {
	rows, pairs := scratch.View(0, 0, src.W, dst.H), everyOther(src, 1)
	kernels.Mix(rows.View(0, 0, src.W, pairs.H), 0, kernels.Scaled{Weight: 1, Plane: everyOther(src, 0)}, kernels.Scaled{Weight: 1, Plane: pairs})
	if src.H%2 == 1 {
		copy(rows.Row(dst.H-1), src.Row(src.H-1))
	}
	for y := range spare.H {
		spare.Row(y)[dst.W-1] = 0
	}
	kernels.Split(dst, spare, rows)
	kernels.Mix(dst, 0, kernels.Scaled{Weight: 1, Plane: dst}, kernels.Scaled{Weight: 1, Plane: spare})
}

// double enlarges src, which has a border, bilinearly. even and odd are its size, and scratch as high and as wide as dst.
func double(dst, src, even, odd, scratch Plane) {
	w, h, wide := src.W-2, src.H, scratch.View(0, 0, dst.W, src.H)
	for i, half := range [2]Plane{even, odd} {
		kernels.Mix(half.View(0, 0, w, h), 0, kernels.Scaled{Weight: 0.75, Plane: src.View(1, 0, w, h)}, kernels.Scaled{Weight: 0.25, Plane: src.View(2*i, 0, w, h)})
	}
	kernels.Merge(wide, Plane{}, even, odd)
	for i := range 2 {
		kernels.Mix(everyOther(dst, i), 0, kernels.Scaled{Weight: 0.75, Plane: wide.View(0, 1, dst.W, h-2)}, kernels.Scaled{Weight: 0.25, Plane: wide.View(0, 2*i, dst.W, h-2)})
	}
}

// extend repeats the outermost pixels inside a border of one.
func extend(p Plane) Plane {
	for y := 1; y < p.H-1; y++ {
		row := p.Row(y)
		row[0], row[p.W-1] = row[1], row[p.W-2]
	}
	copy(p.Row(0), p.Row(1))
	copy(p.Row(p.H-1), p.Row(p.H-2))
	return p
}

// sampleStrips reads up to so many evenly spaced strips of rows, in pieces that fit a tile.
func sampleStrips(w, h, strips, rows int, read Reader, visit func(in []Plane)) {
	const columns = 2048
	rows = min(rows, h)
	strips = min(strips, (h+rows-1)/rows)
	for i := range strips {
		for x := 0; x < w; x += columns {
			visit(read(x, min(max((2*i+1)*h/(2*strips)-rows/2, 0), h-rows), min(columns, w-x), rows))
		}
	}
}

type scatter struct {
	Least float64 `json:"least"`
}

func (scatter) Name() string      { return "scatter" }
func (scatter) Inputs() int       { return 3 }
func (s scatter) Validate() error { return within("least", s.Least, 0, 1) }

// Measure takes the mean of the smaller three quarters of the distances, which leaves out edges and outliers.
func (s scatter) Measure(w, h int, read Reader) float32 {
	const enough, plenty = 64, 512
	var distances, levels []float32
	visit := func(in []Plane) {
		for y := range in[0].H {
			values, references := in[0].Row(y), in[1].Row(y)
			for x, known := range in[2].Row(y) {
				if known > 0 {
					distances, levels = append(distances, max(values[x]-references[x], references[x]-values[x])), append(levels, references[x])
				}
			}
		}
	}
	for _, strips := range [2]int{8, h} {
		if len(distances) < enough {
			distances, levels = nil, nil
			sampleStrips(w, h, strips, 8, read, visit)
		}
	}
	n := min(len(distances), plenty)
	if n == 0 {
		return 1
	}
	for i := range n {
		distances[i], levels[i] = distances[i*len(distances)/n], levels[i*len(levels)/n]
	}
	slices.Sort(distances[:n])
	slices.Sort(levels[:n])
	var sum float32
	for _, d := range distances[:n-n/4] {
		sum += d
	}
	return max(sum/float32(n-n/4), float32(s.Least)*(levels[n-1-n/20]-levels[n/20]), 1e-5)
}

type average struct{}

func (average) Name() string { return "average" }
func (average) Inputs() int  { return 1 }

func (average) Measure(w, h int, read Reader) float32 {
	var total, count float64
	sampleStrips(w, h, 8, 4, read, func(in []Plane) {
		sum, _ := kernels.Inner(Plane{}, in[0])
		total, count = total+sum, count+float64(in[0].W*in[0].H)
	})
	return float32(total / count)
}
