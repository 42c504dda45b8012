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
	around, alpha := memory.read(0, s, window), memory.planes(0, window.Dx(), window.Dy())[3]
	s.stored.alpha(alpha, window.Min.X, window.Min.Y)
	far := s.repeated(memory, r)

	r = r.Sub(window.Min)
	steps, nearest := verticalSteps(memory, alpha, r), memory.list(1, alpha.W)
	for row := range r.Dy() {
		v, step := r.Min.Y+row, steps[row*alpha.W:][:alpha.W]
		if !slices.Contains(alpha.Row(v)[r.Min.X:r.Max.X], 0) {
			continue
		}
		nearestColumns(nearest, step)
		out := asRGB(dst)
		red, green, blue := out[0].Row(row), out[1].Row(row), out[2].Row(row)
		for i := range red {
			u := r.Min.X + i
			if step[u] == 0 {
				continue
			}
			from, at := &far.planes, int(far.rows[row]+far.columns[i])
			if column := int(nearest[u]); column >= 0 {
				from, at = &around, reflection(&alpha, image.Pt(u, v), image.Pt(column, v+int(step[column])))
			}
			red[i], green[i], blue[i] = from[0].Pix[at], from[1].Pix[at], from[2].Pix[at]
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
	best, distance := int32(-1), int32(near)
	// visit moves on to a pixel, and keeps the nearer of its own column's find and the best so far.
	visit := func(x int) {
		if distance++; abs(steps[x]) <= min(distance, near) {
			best, distance = int32(x), abs(steps[x])
		} else if distance > near {
			best = -1
		}
	}
	for x := range steps {
		visit(x)
		nearest[x] = best
	}
	best, distance = -1, near
	for x := len(steps) - 1; x >= 0; x-- {
		visit(x)
		if left := nearest[x]; left < 0 || best >= 0 && distance < int32(x)-left+abs(steps[left]) {
			nearest[x] = best
		}
	}
}

// reflection returns the offset of the mirror image of a hidden pixel in the visible one nearest
// to it, or of that one itself if the image is hidden too.
func reflection(alpha *Plane, hidden, visible image.Point) int {
	beyond := func(d int) int { return d - min(max(d, -1), 1) }
	p := visible.Add(image.Pt(beyond(visible.X-hidden.X), beyond(visible.Y-hidden.Y)))
	if !p.In(image.Rect(0, 0, alpha.W, alpha.H)) || alpha.Pix[p.Y*alpha.Stride+p.X] == 0 {
		p = visible
	}
	return p.Y*alpha.Stride + p.X
}

// A repetition is what covers some rectangle when a source's patch is mirrored without end.
// The rectangle's pixel (x, y) lies at columns[x] + rows[y] in the planes.
type repetition struct {
	planes        rgba
	columns, rows []int32
}

func (s *Source) repeated(memory *scratch, over image.Rectangle) repetition {
	patch := s.patch
	if patch.Empty() { // nothing is visible, so any constant serves
		patch = image.Rect(0, 0, 1, 1)
	}
	// fold maps a run of coordinates into the patch, and counts them from the least.
	fold := func(list []int32, first, origin, size int) (least, end int) {
		for i := range list {
			list[i] = int32(Mirror(first+i-origin, size))
		}
		lo, hi := slices.Min(list), slices.Max(list)
		for i := range list {
			list[i] -= lo
		}
		return origin + int(lo), origin + int(hi) + 1
	}
	r := repetition{columns: memory.list(2, over.Dx()), rows: memory.list(3, over.Dy())}
	left, right := fold(r.columns, over.Min.X, patch.Min.X, patch.Dx())
	top, bottom := fold(r.rows, over.Min.Y, patch.Min.Y, patch.Dy())
	r.planes = memory.read(1, s, image.Rect(left, top, right, bottom))
	for i := range r.rows {
		r.rows[i] *= int32(r.planes[0].Stride)
	}
	for c := 0; c < 3 && s.patch.Empty(); c++ {
		r.planes[c].Fill(0)
	}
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
