package pixels

import (
	"context"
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
	if s.Depth != Float {
		s.pixelsAt(x, y).Write(src)
		if s.alpha != nil {
			s.writeAlpha(x, y, src[0].W, src[0].H)
		}
		return
	}
	for c, p := range src {
		for row := range p.H {
			out := s.floatsAt(x, y+row)[c:]
			for i, v := range p.Row(row) {
				out[len(src)*i] = v * s.Unit
			}
		}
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

// writeAlpha copies alpha byte by byte. An 8-bit value widens by repeating.
func (s *Sink) writeAlpha(x, y, w, h int) {
	to, from := s.Depth/8, s.alpha.Depth/8
	for row := y; row < y+h; row++ {
		out, in := s.bytesAt(x, row)[3*to:], s.alpha.bytesAt(x, row)[3*from:]
		for i := range w {
			out[4*to*i+to-1] = in[4*from*i+from-1]
			out[4*to*i] = in[4*from*i]
		}
	}
}
