package pixels

import (
	"context"
	"encoding/binary"
	"image"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// A Sink writes rectangles of a new image, with (0, 0) at its top left. It is safe
// for concurrent use on rectangles that do not overlap.
type Sink struct {
	Image image.Image
	raster
	alpha *Source
}

// NewSink makes an image of the given format. If alpha is not nil, the image is as
// transparent as that source, and so in colour; floating-point images stay opaque.
func NewSink(bounds image.Rectangle, f Format, alpha *Source) *Sink {
	s := new(Sink)
	if alpha != nil && alpha.Alpha && f.Depth != Float {
		s.alpha = alpha
	}
	switch deep := f.Depth == 16; {
	case f.Depth == Float:
		s.Image = floatimage.New(bounds, f.Layers())
	case s.alpha != nil && deep:
		s.Image = image.NewNRGBA64(bounds)
	case s.alpha != nil:
		s.Image = image.NewNRGBA(bounds)
	case f.Colour && deep:
		s.Image = image.NewRGBA64(bounds)
	case f.Colour:
		s.Image = image.NewRGBA(bounds)
	case deep:
		s.Image = image.NewGray16(bounds)
	default:
		s.Image = image.NewGray(bounds)
	}
	s.raster, _ = rasterOf(s.Image)
	s.Unit = f.Unit
	return s
}

// Write stores one plane per layer as the rectangle that starts at (x, y). One
// plane also serves for all three colours.
func (s *Sink) Write(src []Plane, x, y int) {
	if s.Colour && len(src) == 1 {
		src = []Plane{src[0], src[0], src[0]}
	}
	switch {
	case s.Depth == 8 && s.Colour:
		kernels.ToRGBA(s.bytesAt(x, y), s.stride, [3]Plane(src))
	case s.Depth == 8:
		kernels.ToGrey(s.bytesAt(x, y), s.stride, src[0])
	default:
		for c, p := range src {
			s.writeSample(p, c, x, y)
		}
	}
	if s.alpha != nil || s.Colour && s.Depth == 16 {
		s.writeAlpha(x, y, src[0].W, src[0].H)
	}
}

// Copy writes all of a source that has no more layers than the sink. Floating-point
// samples are copied as they are, unknown ones included.
func (s *Sink) Copy(ctx context.Context, from *Source, threads int) error {
	return parallel.Bands(ctx, threads, from.H, 32, func(top, rows int) {
		layers := Layers(new(kernels.Buffer), from.Layers(), from.W, 1)
		for y := top; y < top+rows; y++ {
			if from.Depth == Float && s.Format == from.Format {
				copy(s.floatsAt(0, y)[:s.stride], from.floatsAt(0, y))
				continue
			}
			from.Read(layers, 0, y)
			s.Write(layers, 0, y)
		}
	})
}

func (s *Sink) writeSample(src Plane, c, x, y int) {
	n := s.samples()
	for row := range src.H {
		if s.Depth == 16 {
			out := s.bytesAt(x, y+row)[2*c:]
			for i, v := range src.Row(row) {
				binary.BigEndian.PutUint16(out[2*n*i:], floatimage.Round16(v))
			}
			continue
		}
		out := s.floatsAt(x, y+row)[c:]
		for i, v := range src.Row(row) {
			out[n*i] = v * s.Unit
		}
	}
}

// writeAlpha copies alpha byte by byte. An 8-bit value widens by repeating.
func (s *Sink) writeAlpha(x, y, w, h int) {
	size := s.Depth / 8
	for row := y; row < y+h; row++ {
		out, in, step, last := s.bytesAt(x, row)[3*size:], []byte{0xff}, 0, 0
		if s.alpha != nil {
			from := s.alpha.Depth / 8
			in, step, last = s.alpha.bytesAt(x, row)[3*from:], 4*from, from-1
		}
		for i := range w {
			out[4*size*i+size-1] = in[step*i+last]
			out[4*size*i] = in[step*i]
		}
	}
}
