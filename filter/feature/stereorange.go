package feature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

var (
	errUnmatched = errors.New("too little of the views matches to estimate their disparities; check that they are a rectified pair, or give max-disparity")
	errSwapped   = errors.New("the views seem to be swapped, since things lie further right in the right view; exchange them, or give a negative min-disparity")
)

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
		w, h := (views[0].W+1)/2, (views[0].H+1)/2
		spare, scratch := memory.Plane(w, h), memory.Plane(2*w, h)
		for i, p := range views {
			views[i] = memory.Plane(w, h)
			halve(views[i], p, spare, scratch)
			kernels.Mix(views[i], 0, kernels.Scaled{Weight: 0.25, Plane: views[i]})
		}
	}
	w, h := views[0].W, views[0].H
	reach, disparity, margin, doubt := 2*w/5, memory.Plane(w, h), memory.Plane(w, h), memory.Plane(w, h)
	if err := matchViews(ctx, disparity, margin, views[:3], views[3:], -reach, reach, false, threads); err != nil {
		return finding{}, err
	}
	const decisive = 24.0 / 256
	var found []float32
	trust(doubt, disparity, margin, 0)
	for y := range h {
		for x, d := range disparity.Row(y) {
			if doubt.Row(y)[x] == 0 && margin.Row(y)[x] > decisive {
				found = append(found, d*float32(scale))
			}
		}
	}
	if len(found) <= w*h/50 {
		return finding{}, errUnmatched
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
