// Package pixels converts between image.Image and planes on a 0..1 scale. It is the
// only place that knows the image types. Colours in planes are never premultiplied.
package pixels

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// Plane is the kernels' plane.
type Plane = kernels.Plane

// A Source reads rectangles of an image, with (0, 0) at its top left. Reading is safe
// for concurrent use.
type Source struct {
	Format
	W, H  int
	Alpha bool // whether any pixel is less than opaque

	stored *storage
	hides  bool            // whether any pixel is fully transparent
	patch  image.Rectangle // then, the largest rectangle in which none is
	loans  Loans
}

// Open prepares to read an image that has pixels.
func Open(img image.Image) (*Source, error) {
	if err := Check(img); err != nil {
		return nil, err
	}
	return OpenContext(context.Background(), img, 1)
}

// OpenContext prepares to read an image, which may be empty. The types of package image are
// read in place. Any other is copied, on the calling goroutine.
func OpenContext(ctx context.Context, img image.Image, threads int) (*Source, error) {
	stored, err := inspect(img)
	if err != nil {
		return nil, err
	}
	s := &Source{stored: stored}
	if !img.Bounds().Empty() {
		s.W, s.H = img.Bounds().Dx(), img.Bounds().Dy()
		if err := CheckSize(s.W, s.H); err != nil {
			return nil, err
		}
	}
	if s.stored == nil {
		if s.stored, err = s.copyOf(ctx, img); err != nil {
			return nil, err
		}
	}
	s.Format = s.stored.Format
	if s.stored.alpha != nil {
		s.Alpha, err = s.anyRow(ctx, threads, func(y int, _ *scratch) bool { return !s.stored.opaque(y) })
	}
	if !s.Alpha {
		return s, err
	}
	if s.stored.premultiplied {
		s.stored.unpremultiply()
	}
	return s, s.findHidden(ctx)
}

// OpenBeside opens an image that must be the size of s.
func (s *Source) OpenBeside(img image.Image) (*Source, error) {
	return s.OpenBesideContext(context.Background(), img, 1)
}

// OpenBesideContext opens an image that must be the size of s. An image of alpha alone
// is taken for the grey mask that it is meant as.
func (s *Source) OpenBesideContext(ctx context.Context, img image.Image, threads int) (*Source, error) {
	switch m := img.(type) {
	case *image.Alpha:
		img = (*image.Gray)(m)
	case *image.Alpha16:
		img = (*image.Gray16)(m)
	}
	other, err := OpenContext(ctx, img, threads)
	if err == nil && (other.W != s.W || other.H != s.H) {
		return nil, fmt.Errorf("the sizes differ: %d×%d and %d×%d", s.W, s.H, other.W, other.H)
	}
	return other, err
}

// Close ends the use of a source, and lets later ones reuse its memory. It is optional.
func (s *Source) Close() { s.loans.Repay() }

// Bounds is the rectangle that can be read.
func (s *Source) Bounds() image.Rectangle { return image.Rect(0, 0, s.W, s.H) }

var errFound = errors.New("found")

// anyRow reports whether some row passes a test.
func (s *Source) anyRow(ctx context.Context, threads int, test func(y int, memory *scratch) bool) (bool, error) {
	rows := max(1, 1<<18/max(s.W, 1))
	err := parallel.Each(ctx, threads, (s.H+rows-1)/rows, func(band int) error {
		memory := newScratch()
		defer memory.release()
		for y := band * rows; y < min(band*rows+rows, s.H); y++ {
			if test(y, memory) {
				return errFound
			}
		}
		return nil
	})
	if err == errFound {
		return true, nil
	}
	return false, err
}

// DetectGrey makes a colour source a grey one if all its visible pixels are grey.
func (s *Source) DetectGrey(ctx context.Context, threads int) (err error) {
	if !s.Colour {
		return nil
	}
	s.Colour, err = s.anyRow(ctx, threads, func(y int, memory *scratch) bool {
		p := memory.planes(0, s.W, 1)
		s.stored.colours(p, 0, y)
		r, g, b := p[0].Row(0), p[1].Row(0), p[2].Row(0)
		if bytes.Equal(asBytes(r), asBytes(g)) && bytes.Equal(asBytes(g), asBytes(b)) {
			return false
		}
		if !s.hides {
			return true
		}
		s.stored.alpha(p[3], 0, y)
		for x, a := range p[3].Row(0) {
			if a != 0 && (r[x] != g[x] || g[x] != b[x]) {
				return true
			}
		}
		return false
	})
	return err
}

// Bytes is the memory that the samples take.
func (s *Source) Bytes() (n int) {
	for _, g := range s.stored.grids {
		n += len(g.pix)
	}
	return n
}

// Read fills one plane per layer with the rectangle that starts at (x, y). Unknown
// floating-point samples read as 0.
func (s *Source) Read(dst []Plane, x, y int) {
	s.stored.colours(asRGB(dst), x, y)
	if s.Depth != Float {
		return
	}
	for _, p := range dst {
		for row := range p.H {
			out := p.Row(row)
			for i, v := range out {
				if out[i] = 0; finite(v) {
					out[i] = min(max(v/s.Unit, -Huge), Huge)
				}
			}
		}
	}
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }

// ReadChannel fills dst with a channel of the rectangle that starts at (x, y).
func (s *Source) ReadChannel(dst Plane, c Channel, x, y int, scratch *kernels.Buffer) {
	if !s.Colour && !c.Chroma() {
		s.Read([]Plane{dst}, x, y)
		return
	}
	layers := Layers(scratch, s.Layers(), dst.W, dst.H)
	s.Read(layers, x, y)
	c.Mix(dst, layers)
}
