package feature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/parallel"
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
	// Quick describes the views once for both matches, and leaves out the costs that help least.
	Quick bool `json:"quick"`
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
	layer := func(i int) Plane { return dst.View(0, i*h, w, h) }
	filled, raw, margin, gap := layer(0), layer(1), layer(2), layer(3)
	if err := matchViews(ctx, raw, margin, left, right, least, most, s.Quick, threads); err != nil {
		return err
	}
	var trusted atomic.Int64
	if err := parallel.Bands(ctx, threads, h, 32, func(top, rows int) {
		trusted.Add(int64(trust(gap.View(0, top, w, rows), raw, margin, top)))
		for y := top; y < top+rows; y++ {
			fillBehind(filled.Row(y), gap.Row(y), raw.Row(y))
		}
	}); err != nil {
		return err
	}
	// A search on the wrong side of 0 finds little to trust, so only then is the other side worth a look.
	if !surveyed && least >= 0 && trusted.Load() < int64(w*h/2) {
		found, err := surveyViews(ctx, left, right, threads)
		if err != nil && err != errUnmatched {
			return err
		}
		if found.swapped {
			return errSwapped
		}
	}
	disparities := dst.View(0, 0, w, 2*h)
	kernels.Clamp(filled, filled, float32(least), float32(most))
	kernels.Mix(disparities, 0, kernels.Scaled{Weight: 1.0 / 256, Plane: disparities})
	return nil
}

// The levels of a signature that count in a quick match, and in the right view's check of it.
const quickLevels, quickLevelsBack = 3, 1

// matchViews sets each left pixel's disparity and margin, which is negative unless the right view, matched by
// itself, agrees.
func matchViews(ctx context.Context, disparity, margin Plane, left, right []Plane, least, most int, quick bool, threads int) error {
	var memory pixels.Loans
	defer memory.Repay()
	w, h := disparity.W, disparity.H
	views, labels, back := [2]view{viewOf(left), viewOf(right)}, most-least+1, memory.Plane(w, h)
	v := &volume{views: views, like: views[0], levels: kernels.Levels, w: w, h: h, most: most, labels: labels, costs: memory.Bytes(volumeSize(w, h, labels))}
	for i := 0; quick && i < len(views); i++ {
		v.levels, v.views[i].signatures = quickLevels, memory.Bytes(blocks(w)*block*blocks(h)*kernels.Signature)
	}
	if err := v.match(ctx, disparity, margin, threads); err != nil {
		return err
	}
	if v.views, v.most = [2]view{v.views[1], v.views[0]}, -least; quick {
		v.levels, v.signed = quickLevelsBack, true
	} else {
		v.like = views[1]
	}
	if err := v.match(ctx, back, Plane{}, threads); err != nil {
		return err
	}
	return parallel.Bands(ctx, threads, h, 32, func(top, rows int) {
		for y := top; y < top+rows; y++ {
			margins, back := margin.Row(y), back.Row(y)
			for x, d := range disparity.Row(y) {
				if there := x + maxDisparity - int(d+maxDisparity+0.5); uint(there) >= uint(w) || !near(d, -back[there], 1) {
					margins[x] = -margins[x]
				}
			}
		}
	})
}

func near(a, b, slack float32) bool { return (a-b)*(a-b) <= slack*slack }
