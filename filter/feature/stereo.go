package feature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/parallel"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

func init() {
	Register(stereo{}, "global: disparity in pixels, over 256, by semi-global matching; reads r, g and b of the left view and of the right")
}

// stereo matches a rectified pair: (x, y) on the left shows what the right has at (x − disparity, y).
type stereo struct {
	// Without either bound, both are estimated. With only a positive greatest, the least is 0.
	Least *int `json:"min-disparity"`
	Most  *int `json:"max-disparity"`
}

func (stereo) Name() string { return "stereo" }
func (stereo) Inputs() int  { return 6 }

// Layers are the disparity with doubtful pixels filled in, the disparity as matched, the margin by which each
// match won (negative if the right view disagrees), and the root of each pixel's distance from a trusted
// one in its row (negative if that row ends first on the other side).
func (stereo) Layers() []string { return []string{"filled", "raw", "margin", "gap"} }

// The limits of a search. A cost takes one byte.
const (
	maxDisparity = 4096
	maxCosts     = min(8<<30, math.MaxInt/2)
)

func (s stereo) Validate() error {
	for i, bound := range [2]*int{s.Least, s.Most} {
		if bound != nil {
			if err := within([2]string{"min-disparity", "max-disparity"}[i], *bound, -maxDisparity, maxDisparity); err != nil {
				return err
			}
		}
	}
	if s.Least != nil && s.Most != nil && *s.Least >= *s.Most {
		return fmt.Errorf("the range of disparities is empty: min-disparity, %d, must be below max-disparity, %d", *s.Least, *s.Most)
	}
	return nil
}

var errSwapped = errors.New("the views seem to be swapped, since things lie further right in the right view; exchange them, or give a negative min-disparity")

func (s stereo) Compute(ctx context.Context, dst Plane, in []Plane, threads int) error {
	if in[0].Pix == nil || in[3].Pix == nil {
		return errors.New("matching needs both views")
	}
	left, right, w, h := in[:3], in[3:], in[0].W, in[0].H
	least, most, surveyed, err := s.bounds(ctx, left, right, threads)
	if err != nil {
		return err
	}
	if size := int64(w+2*block) * int64(h+block) * int64(most-least+1); size > maxCosts {
		return fmt.Errorf("%d×%d pixels at disparities from %d to %d need %d MiB, and the limit is %d; narrow the range or reduce the views",
			w, h, least, most, size>>20, maxCosts>>20)
	}
	filled, raw, margin, gap := dst.View(0, 0, w, h), dst.View(0, h, w, h), dst.View(0, 2*h, w, h), dst.View(0, 3*h, w, h)
	if err := matchViews(ctx, raw, margin, left, right, least, most, threads); err != nil {
		return err
	}
	trusted := 0
	if err := parallel.Ordered(ctx, threads, ceilDiv(h, 32), func(band int) (n int, _ error) {
		for y := 32 * band; y < min(32*band+32, h); y++ {
			n += trust(gap.Row(y), raw, margin, y)
			fillBehind(filled.Row(y), gap.Row(y), raw.Row(y))
		}
		return n, nil
	}, func(_, n int) { trusted += n }); err != nil {
		return err
	}
	// A search on the wrong side of 0 finds little to trust, so only then is the other side worth a look.
	if !surveyed && least >= 0 && trusted < w*h/2 {
		found, err := surveyViews(ctx, left, right, threads)
		if err != nil {
			return err
		}
		if found.swapped {
			return errSwapped
		}
	}
	labMedian(filled, gap, left)
	both := dst.View(0, 0, w, 2*h)
	kernels.Mix(both, 0, kernels.Scaled{Weight: 1.0 / 256, Plane: both})
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// matchViews sets each left pixel's disparity and margin, which is negative unless the right view, matched by itself,
// agrees. That view is only a witness, so every other row of it is enough.
func matchViews(ctx context.Context, disparity, margin Plane, left, right []Plane, least, most, threads int) error {
	var memory pixels.Loans
	defer memory.Repay()
	w, h, thin := disparity.W, disparity.H, slices.Concat(right, left)
	half := T("_half", 1) > 0
	for i, p := range thin {
		if half {
			thin[i] = everyOther(p, 0)
		}
	}
	back := memory.Plane(w, thin[0].H)
	costs := memory.Bytes(volumeSize(w, h, most-least+1))
	if err := matchOneWay(ctx, costs, disparity, margin, left, right, least, most, threads); err != nil {
		return err
	}
	if err := matchOneWay(ctx, costs, back, Plane{}, thin[:3], thin[3:], -most, -least, threads); err != nil {
		return err
	}
	slack := float32(T("lim", 1))
	return parallel.Bands(ctx, threads, h, 32, func(top, rows int) {
		for y := top; y < top+rows; y++ {
			margins, above, below := margin.Row(y), back.Row(y/2), back.Row(min((y+1)/2, back.H-1))
			if !half {
				above, below = back.Row(y), back.Row(y)
			}
			for x, d := range disparity.Row(y) {
				there := x + maxDisparity - int(d+maxDisparity+0.5)
				if uint(there) >= uint(w) || !near(d, -above[there], slack) && !near(d, -below[there], slack) {
					margins[x] = -margins[x]
				}
			}
		}
	})
}

func near(a, b, slack float32) bool { return (a-b)*(a-b) <= slack*slack }

// bounds returns the disparities to search, and whether they were estimated.
func (s stereo) bounds(ctx context.Context, left, right []Plane, threads int) (least, most int, surveyed bool, err error) {
	if surveyed = s.Most == nil || s.Least == nil && *s.Most <= 0; surveyed {
		found, err := surveyViews(ctx, left, right, threads)
		if err != nil {
			return 0, 0, true, err
		}
		if found.swapped && s.Most == nil && (s.Least == nil || *s.Least >= 0) {
			return 0, 0, true, errSwapped
		}
		least, most = found.least, found.most
	}
	if s.Least != nil {
		least = *s.Least
	}
	if s.Most != nil {
		most = *s.Most
	}
	w := left[0].W
	switch {
	case least >= w || most <= -w:
		err = fmt.Errorf("at disparities from %d to %d, views that are %d wide do not overlap", least, most, w)
	case least > most || least == most && s.Most != nil:
		err = fmt.Errorf("the range of disparities is empty: from %d to %d, of which one was estimated; give both min-disparity and max-disparity", least, most)
	}
	return max(least, 1-w), min(most, w-1), surveyed, err
}

// A finding is what matching small copies of two views says of their disparities.
type finding struct {
	least, most int
	swapped     bool
}

// surveyViews searches two fifths of the width in both directions, on copies at most 256 wide.
func surveyViews(ctx context.Context, left, right []Plane, threads int) (finding, error) {
	var memory pixels.Loans
	defer memory.Repay()
	views, scale := slices.Concat(left, right), 1
	for ; views[0].W > 256; scale *= 2 {
		w, h := ceilDiv(views[0].W, 2), ceilDiv(views[0].H, 2)
		spare, scratch := memory.Plane(w, h), memory.Plane(2*w, h)
		for i, p := range views {
			views[i] = memory.Plane(w, h)
			halve(views[i], p, spare, scratch)
			kernels.Mix(views[i], 0, kernels.Scaled{Weight: 0.25, Plane: views[i]})
		}
	}
	w, h := views[0].W, views[0].H
	reach, disparity, margin, doubt := 2*w/5, memory.Plane(w, h), memory.Plane(w, h), make([]float32, w)
	if err := matchViews(ctx, disparity, margin, views[:3], views[3:], -reach, reach, threads); err != nil {
		return finding{}, err
	}
	const clear = 24.0 / 256
	var found []float32
	for y := range h {
		trust(doubt, disparity, margin, y)
		for x, d := range disparity.Row(y) {
			if doubt[x] == 0 && margin.Row(y)[x] > clear {
				found = append(found, d*float32(scale))
			}
		}
	}
	if len(found) <= w*h/50 {
		return finding{}, errors.New("too little of the views matches to estimate their disparities; check that they are a rectified pair, or give max-disparity")
	}
	// Stray matches lie anywhere, so the range goes by shares, and then leaves room for small things beyond them.
	slices.Sort(found)
	n := len(found)
	lo, hi := found[n/200], found[n-1-n/200]
	room := (hi-lo)/4 + float32(2*scale)
	return finding{
		least: max(int(math.Floor(float64(lo-room))), -maxDisparity), most: min(int(math.Ceil(float64(hi+room))), maxDisparity),
		swapped: n > w*h/8 && found[n-1-n/10] < -0.5 && found[n/2] < -1,
	}, nil
}

// trust sets doubt to 0 at the pixels of row y that are trusted and to 1 at the others, and counts the first. Wrong
// matches that pass the right view's check come in specks, so a trusted one lies in a run of like ones.
func trust(doubt []float32, disparity, margin Plane, y int) (count int) {
	leastRun, leastMargin, trim := int(T("run", 5)), float32(T("margin", 3)/256), int(T("_trim", 0))
	d, m := disparity.Row(y), margin.Row(y)
	for x := 0; x < len(d); {
		start := x
		for x++; m[start] > leastMargin && x < len(d) && m[x] > leastMargin && near(d[x], d[x-1], 1.4); {
			x++
		}
		for i := start; i < x; i++ {
			doubt[i] = 1
		}
		if x-start >= leastRun {
			start += trim
			clear(doubt[start:x])
			count += x - start
		}
	}
	return count
}

// fillBehind copies the trusted disparities of a row, and turns doubt into the layer gap. A pixel without
// a match is most often hidden behind something nearer, so it takes the farther of its trusted neighbours.
func fillBehind(filled, doubt, disparity []float32) {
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
			if before = start - 1; x == n || disparity[before] < disparity[from] {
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
		if x-start > 3 {
			value, slope = trend(disparity, doubt, from, away)
		}
		for i := start; i < x; i++ {
			filled[i] = value + slope*float32((i-from)*away)
		}
	}
}

// trend fits a line to the trusted surface that starts at one pixel and leads away to one side. It returns
// its value there, and its slope. A short stretch says little of the slope, which is then shrunk.
func trend(disparity, doubt []float32, from, away int) (value, slope float32) {
	longest, prior := int(T("long", 40)), float32(T("prior", 20)*50)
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
	return disparity[from] + (ys-slope*xs)/n, slope * float32(T("damp", 0.9))
}
