package feature

import (
	"math"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// trust sets doubt, which is some rows from top on, to 0 at the pixels that are trusted and to 1 at the others. It
// counts the first. Wrong matches that the right view confirms come in specks, and one speck can mislead the
// filling of a whole occlusion. So a trusted match lies among other confirmed ones, and in a run of like ones.
func trust(doubt, disparity, margin Plane, top int) (count int) {
	const (
		leastMargin, fullMargin = 6.0 / 256, 10.0 / 256
		reach, leastSupport     = 4, 0.3
		leastRun                = 3
	)
	var memory pixels.Loans
	defer memory.Repay()
	confirmed := memory.Plane(doubt.W+2*reach, doubt.H+2*reach)
	replicateThrough(confirmed, margin, -reach, top-reach, func(dst, src Plane) { kernels.Clamp(dst, src, 0, fullMargin) })
	box{2*reach + 1}.Fill(doubt, []Plane{confirmed}, memory.Buffer(confirmed.W, doubt.H))
	for y := range doubt.H {
		row, d, m := doubt.Row(y), disparity.Row(top+y), margin.Row(top+y)
		good := func(x int) bool { return m[x] > leastMargin && row[x] >= leastSupport*fullMargin }
		for x := 0; x < len(row); {
			start, run := x, good(x)
			for x++; run && x < len(row) && good(x) && near(d[x], d[x-1], 1.4); {
				x++
			}
			if x-start >= leastRun {
				clear(row[start:x])
				count += x - start
				continue
			}
			for i := start; i < x; i++ {
				row[i] = 1
			}
		}
	}
	return count
}

// fillBehind copies the trusted disparities of a row, and turns doubt into the layer gap. A pixel without
// a match is most often hidden behind something nearer, so it continues the farther of its trusted neighbours.
func fillBehind(filled, doubt, disparity []float32) {
	const shortGap, furthest = 3, 6 // pixels that need no slope, and disparities that a slope may add
	copy(filled, disparity)
	n := len(filled)
	for x := 0; x < n; x++ {
		start := x
		for x < n && doubt[x] != 0 {
			x++
		}
		if start == x {
			continue
		}
		from, away, before, after := x, 1, -2*n, 3*n
		if x < n {
			after = x
		}
		if start > 0 {
			if before = start - 1; x == n || disparity[before] < disparity[after] {
				from, away = before, -1
			}
		}
		for i := start; i < x; i++ {
			if doubt[i] = float32(math.Sqrt(float64(min(i-before, after-i)))); start == 0 || x == n {
				doubt[i] = -doubt[i]
			}
		}
		if x-start == n {
			return
		}
		value, slope := disparity[from], float32(0)
		if x-start > shortGap {
			value, slope = trend(disparity, doubt, from, away)
		}
		for i := start; i < x; i++ {
			filled[i] = value + min(max(slope*float32((i-from)*away), -furthest), furthest)
		}
	}
}

// trend fits a line to the trusted surface that starts at one pixel and leads away to one side. It returns
// its value there, and its slope. A short stretch says little of the slope, which is then shrunk.
func trend(disparity, doubt []float32, from, away int) (value, slope float32) {
	const longest, prior, gain = 24, 660, 1.4 // the gain makes up for the prior on a long stretch
	var n, xs, ys, xx, xy float32
	last := disparity[from]
	for i, at := 0, from; i < longest && uint(at) < uint(len(doubt)); i, at = i+1, at+away {
		if d := disparity[at]; doubt[at] == 0 {
			if !near(d, last, 1.2) {
				break
			}
			x, y := float32(i), d-disparity[from]
			n, xs, ys, xx, xy, last = n+1, xs+x, ys+y, xx+x*x, xy+x*y, d
		}
	}
	slope = (xy - xs*ys/n) / (xx - xs*xs/n + prior)
	return disparity[from] + (ys-slope*xs)/n, gain * slope
}
