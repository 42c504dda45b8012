package pixels

import (
	"context"
	"image"
	"slices"
)

// Mirror maps a coordinate into 0..n−1, as if the image were reflected at each edge
// with its edge pixel repeated: c b a | a b c.
func Mirror(i, n int) int {
	if i < 0 {
		i = -1 - i
	}
	if i >= 2*n {
		i %= 2 * n
	}
	return min(i, 2*n-1-i)
}

// near is how far the visible pixels are reflected into hidden ones, in steps along the axes.
const near = 32

// ReadVisible is [Source.Read] with visible pixels in place of the fully transparent ones,
// whose colours mean nothing. A pixel's value does not depend on the rectangle.
//
// The edge of what is visible acts as the image's border does: nearby, it is a mirror, so a
// filter meets no false contrast. Farther out the largest visible rectangle repeats, so
// that statistics see the picture's own noise and tones, and not a blank.
func (s *Source) ReadVisible(dst []Plane, x, y int) {
	s.Read(dst, x, y)
	if !s.hides {
		return
	}
	memory := newScratch()
	defer memory.release()
	r := image.Rect(x, y, x+dst[0].W, y+dst[0].H)
	if alpha := memory.planes(0, r.Dx(), r.Dy())[3]; !s.readHides(alpha, x, y) {
		return
	}
	window := r.Inset(-2 * near).Intersect(s.Bounds())
	around := memory.read(0, s, window)
	alpha := around[3]
	s.stored.alpha(alpha, window.Min.X, window.Min.Y)
	far := s.repeated(memory, r)

	r = r.Sub(window.Min)
	steps, nearest := verticalSteps(memory, alpha, r), memory.list(1, alpha.W)
	for v := r.Min.Y; v < r.Max.Y; v++ {
		step := steps[(v-r.Min.Y)*alpha.W:][:alpha.W]
		nearestColumns(nearest, step)
		for u := r.Min.X; u < r.Max.X; u++ {
			if step[u] == 0 {
				continue
			}
			planes, at := &around, 0
			if column := int(nearest[u]); column < 0 {
				planes, at = &far.planes, far.offset(window.Min.X+u, window.Min.Y+v)
			} else {
				at = reflection(alpha, image.Pt(u, v), image.Pt(column, v+int(step[column])))
			}
			for c, p := range dst {
				p.Pix[(v-r.Min.Y)*p.Stride+u-r.Min.X] = planes[c].Pix[at]
			}
		}
	}
}

// readHides reads alpha, and reports whether any of it is 0.
func (s *Source) readHides(alpha Plane, x, y int) bool {
	s.stored.alpha(alpha, x, y)
	for row := range alpha.H {
		if slices.Contains(alpha.Row(row), 0) {
			return true
		}
	}
	return false
}

func abs(v int32) int32 { return max(v, -v) }

// verticalSteps returns, for r's rows and all of alpha's columns, the way up or down to the
// nearest visible pixel. A step longer than near means that there is none in reach.
func verticalSteps(memory *scratch, alpha Plane, r image.Rectangle) []int32 {
	steps, last := memory.list(0, alpha.W*r.Dy()), memory.list(1, alpha.W)
	for i := range steps {
		steps[i] = near + 1
	}
	sweep := func(from, to, by int) {
		for x := range last {
			last[x] = -near - 1
		}
		for y := from; y != to; y += by {
			for x, a := range alpha.Row(y) {
				if a != 0 {
					last[x] = int32(y)
				}
			}
			if y < r.Min.Y || y >= r.Max.Y {
				continue
			}
			row := steps[(y-r.Min.Y)*alpha.W:][:len(last)]
			for x, seen := range last {
				if step := seen - int32(y); abs(step) < abs(row[x]) {
					row[x] = step
				}
			}
		}
	}
	sweep(max(r.Min.Y-near, 0), r.Max.Y, 1)
	sweep(min(r.Max.Y+near, alpha.H)-1, r.Min.Y-1, -1)
	return steps
}

// nearestColumns finds the column of each pixel's nearest visible one, or −1 if none is
// within near, given a row's vertical steps.
func nearestColumns(nearest, steps []int32) {
	distance := func(x, column int32) int32 {
		if column < 0 {
			return near + 1
		}
		return abs(x-column) + abs(steps[column])
	}
	for _, by := range [2]int32{1, -1} {
		n, best := int32(len(steps)), int32(-1)
		for x := max(0, -by*(n-1)); x >= 0 && x < n; x += by {
			if d := distance(x, best); abs(steps[x]) <= min(d, near) {
				best = x
			} else if d > near {
				best = -1
			}
			if by == 1 || distance(x, best) < distance(x, nearest[x]) {
				nearest[x] = best
			}
		}
	}
}

// reflection returns the offset of the mirror image of a hidden pixel in the visible one nearest
// to it, or of that one itself if the image is hidden too.
func reflection(alpha Plane, hidden, visible image.Point) int {
	beyond := func(d int) int { return d - min(max(d, -1), 1) }
	p := visible.Add(image.Pt(beyond(visible.X-hidden.X), beyond(visible.Y-hidden.Y)))
	if !p.In(image.Rect(0, 0, alpha.W, alpha.H)) || alpha.Row(p.Y)[p.X] == 0 {
		p = visible
	}
	return p.Y*alpha.Stride + p.X
}

// A repetition is the part of a source's patch that covers some rectangle when the patch is
// mirrored without end.
type repetition struct {
	planes      rgba
	patch, part image.Rectangle
}

func (r *repetition) fold(x, y int) image.Point {
	return r.patch.Min.Add(image.Pt(Mirror(x-r.patch.Min.X, r.patch.Dx()), Mirror(y-r.patch.Min.Y, r.patch.Dy())))
}

func (r *repetition) offset(x, y int) int {
	p := r.fold(x, y).Sub(r.part.Min)
	return p.Y*r.planes[0].Stride + p.X
}

func (s *Source) repeated(memory *scratch, over image.Rectangle) repetition {
	if s.patch.Empty() { // nothing is visible
		r := repetition{memory.planes(1, 1, 1), image.Rect(0, 0, 1, 1), image.Rect(0, 0, 1, 1)}
		for _, p := range r.planes {
			p.Fill(0)
		}
		return r
	}
	r := repetition{patch: s.patch}
	for i := range max(over.Dx(), over.Dy()) {
		p := r.fold(over.Min.X+min(i, over.Dx()-1), over.Min.Y+min(i, over.Dy()-1))
		r.part = r.part.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
	}
	r.planes = memory.read(1, s, r.part)
	return r
}

// findHidden sets hides and patch.
func (s *Source) findHidden(ctx context.Context) error {
	memory := newScratch()
	defer memory.release()
	// heights counts the visible pixels that end at the row above. The last stays 0.
	alpha, heights, rising := memory.planes(0, s.W, 1)[3], memory.list(0, s.W+1), memory.list(1, s.W+1)
	clear(heights)
	area := func(r image.Rectangle) int { return r.Dx() * r.Dy() }
	// The largest rectangle under a histogram, by a stack of rising columns.
	consider := func(bottom int) {
		rising = append(rising[:0], -1)
		for x, height := range heights {
			for n := len(rising); n > 1 && heights[rising[n-1]] >= height; n-- {
				r := image.Rect(int(rising[n-2])+1, bottom-int(heights[rising[n-1]]), x, bottom)
				if rising = rising[:n-1]; area(r) > area(s.patch) {
					s.patch = r
				}
			}
			rising = append(rising, int32(x))
		}
	}
	for y := range s.H {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A rectangle that could grow downwards is not the largest.
		if s.readHides(alpha, 0, y) {
			s.hides = true
			consider(y)
		}
		for x, a := range alpha.Row(0) {
			if heights[x]++; a == 0 {
				heights[x] = 0
			}
		}
	}
	consider(s.H)
	return nil
}
