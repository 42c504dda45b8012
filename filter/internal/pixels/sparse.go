package pixels

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

var nan = float32(math.NaN())

// Spread returns a w×h source in which each pixel of s stands at the middle of the area that it
// covers, and the pixels between are unknown. The two must have one shape, to within a pixel of s.
func (s *Source) Spread(w, h int) (*Source, error) {
	if s.W == w && s.H == h {
		return s, nil
	}
	if s.W > w || s.H > h || s.W == 0 || math.Abs(float64(s.W)*float64(h)-float64(s.H)*float64(w)) >= float64(max(w, h)) {
		return nil, fmt.Errorf("the depth map is %d×%d, which does not fit %d×%d: it may be smaller, but must have the same shape", s.W, s.H, w, h)
	}
	// first is the first of n pixels that stands at or after a place among so many.
	place := func(i, n, among int) int { return int((2*int64(i) + 1) * int64(among) / (2 * int64(n))) }
	first := func(at, n, among int) int { return int((2*int64(at)*int64(n) + int64(among) - 1) / (2 * int64(among))) }
	columns := make([]int, s.W)
	for i := range columns {
		columns[i] = place(i, s.W, w)
	}
	wide := &Source{Format: s.Format, W: w, H: h, stored: &storage{Format: s.stored.Format}}
	small, blank := wide.loans.Plane(s.W, 4*s.H), float32(0)
	if s.Depth == Float {
		blank = nan
	}
	var layers rgba
	for c := range layers {
		layers[c] = small.View(0, c*s.H, s.W, s.H)
	}
	s.stored.colours(layers, 0, 0)
	scatter := func(dst, src Plane, x, y int, blank float32) {
		dst.Fill(blank)
		left, right := first(x, s.W, w), first(x+dst.W, s.W, w)
		for row := first(y, s.H, h); row < first(y+dst.H, s.H, h); row++ {
			out := dst.Row(place(row, s.H, h) - y)
			for i, v := range src.Row(row)[left:right] {
				out[columns[left+i]-x] = v
			}
		}
	}
	wide.stored.colours = func(dst rgba, x, y int) {
		for c := range wide.stored.Layers() {
			scatter(dst[c], layers[c], x, y, blank)
		}
	}
	if wide.Alpha = s.Alpha; s.Alpha {
		s.stored.alpha(layers[3], 0, 0)
		wide.stored.alpha = func(dst Plane, x, y int) { scatter(dst, layers[3], x, y, 1) }
	}
	return wide, nil
}

// Sift takes s as a depth map, and returns its values over the largest, which is unit, and how far each
// is known. Both are 0 at unknown pixels: those that are transparent, are not finite, have no confidence,
// or equal unknown or 0. In floats, a named unknown takes the place of 0. confidence and unknown may be nil.
func (s *Source) Sift(ctx context.Context, memory *Loans, confidence *Source, unknown *float64, threads int) (values, known *Source, unit float32, err error) {
	if s.Colour {
		return nil, nil, 0, errors.New("the source is in colour, but must be a depth map")
	}
	var blank float32
	if unknown != nil && s.Depth == Float {
		blank = float32(*unknown)
	} else if unknown != nil && (*unknown != math.Round(*unknown) || *unknown < 0 || *unknown > s.Peak()) {
		return nil, nil, 0, fmt.Errorf("the unknown value is %g, which a map of %d bits cannot hold", *unknown, s.Depth)
	}
	depths, weights := memory.Plane(s.W, s.H), memory.Plane(s.W, s.H)
	var mu sync.Mutex
	most, surest := float32(-1), float32(1)
	if confidence != nil {
		surest = 0
	}
	err = parallel.Bands(ctx, threads, s.H, 32, func(y, rows int) {
		scratch := newScratch()
		defer scratch.release()
		d, w, p := depths.View(0, y, s.W, rows), weights.View(0, y, s.W, rows), scratch.planes(0, s.W, rows)
		s.stored.colours(rgba{d, p[1], p[2]}, 0, y)
		if unknown != nil && s.Depth != Float {
			erase(d, float32((*unknown-0.5)/s.Peak()), float32((*unknown+0.5)/s.Peak()))
		}
		var sure float32
		if w.Fill(1); confidence != nil {
			confidence.stored.colours(p, 0, y)
			Channels["y"].Mix(w, p[:confidence.Layers()])
			kernels.Clamp(w, w, 0, Huge)
		}
		if s.Alpha {
			s.stored.alpha(p[3], 0, y)
			kernels.Multiply(w, w, p[3])
		}
		if kernels.Sift(d, w, blank); confidence != nil {
			_, sure = kernels.Extremes(w, Plane{})
		}
		lo, hi := kernels.Extremes(d, w)
		mu.Lock()
		defer mu.Unlock()
		most, surest = max(most, hi, -lo), max(surest, sure)
	})
	if err == nil && most < 0 {
		err = errors.New("the depth map has no known pixel")
	}
	const least = 1e-30 // whose inverse is finite
	unit = max(most, least)
	return scaled(depths, 1/unit), scaled(weights, 1/max(surest, least)), unit, err
}

// erase zeroes the values between two bounds. Types of image differ in how they round a stored integer.
func erase(p Plane, lo, hi float32) {
	for y := range p.H {
		row := p.Row(y)
		for x, v := range row {
			if v > lo && v < hi {
				row[x] = 0
			}
		}
	}
}

// scaled returns a source that reads a multiple of a plane, which is finite.
func scaled(p Plane, by float32) *Source {
	f := Format{Depth: 16, Unit: 1}
	return &Source{Format: f, W: p.W, H: p.H, stored: &storage{Format: f, colours: func(dst rgba, x, y int) {
		kernels.Mix(dst[0], 0, kernels.Scaled{Weight: by, Plane: p.View(x, y, dst[0].W, dst[0].H)})
	}}}
}

// Floats copies the first layer of s. Integers are as stored, over a divisor, with NaN where they are 0
// or transparent.
func (s *Source) Floats(divisor float32) *floatimage.Image {
	out := floatimage.New(s.Bounds(), 1)
	memory := newScratch()
	defer memory.release()
	p, peak := memory.planes(0, s.W, 1), s.Peak()
	for y := range s.H {
		s.stored.colours(p, 0, y)
		if p[3].Fill(1); s.Alpha {
			s.stored.alpha(p[3], 0, y)
		}
		row := out.Pix[y*out.Stride:][:s.W]
		copy(row, p[0].Row(0))
		for x := 0; s.Depth != Float && x < s.W; x++ {
			if row[x] = float32(math.Round(float64(row[x])*peak)) / divisor; row[x] == 0 || p[3].Pix[x] == 0 {
				row[x] = nan
			}
		}
	}
	return out
}
