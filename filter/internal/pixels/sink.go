package pixels

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// A Sink writes rectangles of a result. It is safe for concurrent use on rectangles that
// do not overlap.
type Sink struct {
	to     *storage
	offset image.Point // of the result's (0, 0) from the image's top left
	scale  float32
	alpha  *Source // or nil
}

// NewImage makes an image for a result of some format that is as transparent as alpha, which
// may be nil. Floating-point images stay opaque.
func NewImage(bounds image.Rectangle, f Format, alpha *Source) draw.Image {
	transparent := alpha != nil && alpha.Alpha
	switch deep, straight := f.Depth == 16, transparent && !alpha.stored.premultiplied; {
	case f.Depth == Float:
		return floatimage.New(bounds, f.Layers())
	case straight && deep:
		return image.NewNRGBA64(bounds)
	case straight:
		return image.NewNRGBA(bounds)
	case (f.Colour || transparent) && deep:
		return image.NewRGBA64(bounds)
	case f.Colour || transparent:
		return image.NewRGBA(bounds)
	case deep:
		return image.NewGray16(bounds)
	}
	return image.NewGray(bounds)
}

// NewSink prepares to write a result of some format into dst, with its top left at a point.
// If alpha is not nil, the result is as transparent as that source, and has its hidden colours.
func NewSink(dst draw.Image, at image.Point, f Format, alpha *Source) (*Sink, error) {
	to, err := inspect(dst)
	if err != nil {
		return nil, fmt.Errorf("dst: %w", err)
	}
	if to == nil {
		to = new(storage)
	}
	if to.put == nil {
		to = &storage{Format: Format{true, 16, 1}, grids: to.grids, put: setter(dst)}
	}
	s := newSink(to, f)
	s.offset = at.Sub(dst.Bounds().Min)
	if alpha != nil && alpha.Alpha {
		if s.alpha = alpha; to.Depth == Float {
			return nil, errors.New("a floating-point result cannot hold the image's transparency")
		}
	}
	return s, nil
}

func newSink(to *storage, f Format) *Sink {
	if f.Depth == Float || to.Depth == Float {
		return &Sink{to: to, scale: f.Unit}
	}
	return &Sink{to: to, scale: 1}
}

// Relay returns a sink for a result the size of s, and the source that reads it back as an
// image of the given format, but unrounded. That may have the transparency of s, and
// then lasts no longer than the image that s first had it from.
func (s *Source) Relay(f Format, transparent bool) (*Sink, *Source) {
	next := &Source{Format: f, W: s.W, H: s.H, stored: &storage{Format: f}}
	if transparent {
		next.Alpha, next.hides, next.patch, next.stored.alpha = s.Alpha, s.hides, s.patch, s.stored.alpha
	}
	layers := Layers(next.loans.borrow(f.Layers()*s.W*s.H), f.Layers(), s.W, s.H)
	next.stored.colours = func(dst rgba, x, y int) {
		for c, p := range layers {
			kernels.Copy(dst[c], p.View(x, y, dst[c].W, dst[c].H))
		}
	}
	next.stored.put = func(src rgba, x, y int) {
		for c, p := range layers {
			kernels.Copy(p.View(x, y, src[c].W, src[c].H), src[c])
		}
	}
	return newSink(next.stored, f), next
}

// Write stores one plane of grey, or three of colour, as the result's rectangle that starts
// at (x, y). An image with fewer channels gets what its colour model would make of them.
func (s *Sink) Write(src []Plane, x, y int) {
	toGrey := len(src) > s.to.Layers()
	if s.alpha == nil && s.scale == 1 && !toGrey {
		s.to.put(asRGB(src), x+s.offset.X, y+s.offset.Y)
		return
	}
	memory := newScratch()
	defer memory.release()
	const strip = 4 // rows that stay in the cache between the steps
	for top := 0; top < src[0].H; top += strip {
		w, h := src[0].W, min(strip, src[0].H-top)
		p := memory.planes(0, w, h)
		for c := range 3 {
			kernels.Mix(p[c], 0, kernels.Scaled{Weight: s.scale, Plane: src[c%len(src)].View(0, top, w, h)})
			if s.to.Depth != Float {
				kernels.Clamp(p[c], p[c], 0, 1)
			}
		}
		if s.alpha != nil {
			s.addAlpha(p, x, y+top, memory)
		} else {
			p[3] = Plane{}
		}
		if toGrey {
			Channels["y"].Mix(p[0], p[:3])
		}
		s.to.put(p, x+s.offset.X, y+top+s.offset.Y)
	}
}

// addAlpha fills the plane of alpha, and puts the colours in the form that the image keeps them in.
func (s *Sink) addAlpha(p rgba, x, y int, memory *scratch) {
	from, alpha := s.alpha.stored, p[3]
	if s.to.premultiplied || !s.to.Colour {
		from.alpha(alpha, x, y)
		for c := range 3 {
			kernels.Multiply(p[c], p[c], alpha)
		}
		return
	}
	if !s.alpha.hides {
		from.alpha(alpha, x, y)
		return
	}
	if !s.alpha.readHides(alpha, x, y) {
		return
	}
	hidden := memory.planes(1, alpha.W, alpha.H)
	from.colours(hidden, x, y)
	for c := range 3 {
		for row := range alpha.H {
			out, in := p[c].Row(row), hidden[c%from.Layers()].Row(row)
			for i, a := range alpha.Row(row) {
				if a == 0 {
					out[i] = in[i]
				}
			}
		}
	}
}

// Copy writes a rectangle of a source. Floating-point samples go to a floating-point image as
// they are, unknown ones included.
func (s *Sink) Copy(ctx context.Context, from *Source, r image.Rectangle, threads int) error {
	return parallel.Bands(ctx, threads, r.Dy(), 32, func(top, rows int) {
		memory := newScratch()
		defer memory.release()
		p := memory.planes(0, r.Dx(), 1)
		for y := r.Min.Y + top; y < r.Min.Y+top+rows; y++ {
			if s.to.Depth == Float {
				from.stored.colours(asRGB(p[:from.Layers()]), r.Min.X, y)
			} else {
				from.Read(p[:from.Layers()], r.Min.X, y)
			}
			s.Write(p[:from.Layers()], r.Min.X, y)
		}
	})
}
