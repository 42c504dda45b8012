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
	"reflect"
	"slices"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// Plane is the kernels' plane.
type Plane = kernels.Plane

// The limits of an image's size. On a 32-bit machine, 16 bytes a pixel must fit in an int.
const (
	MaxSide   = 1 << 20
	MaxPixels = min(1<<33, (math.MaxInt+1)/16)
)

// Huge bounds every sample, far enough from overflow that squares can be summed.
const Huge = 1e6

// Float is the Depth of floating-point images.
const Float = 32

// CheckSize refuses a size that is empty or past the limits.
func CheckSize(w, h int) error {
	if w <= 0 || h <= 0 {
		return errors.New("the image has no pixels")
	}
	if w > MaxSide || h > MaxSide || int64(w)*int64(h) > MaxPixels {
		return fmt.Errorf("the image is %d×%d; the limits are %d pixels a side and %d in all", w, h, MaxSide, MaxPixels)
	}
	return nil
}

// A Format says how an image's samples are stored.
type Format struct {
	Colour bool
	Depth  int     // 8, 16 or Float
	Unit   float32 // the floating-point sample that stands for 1
}

// Layers is the number of planes that an image of this format has.
func (f Format) Layers() int {
	if f.Colour {
		return 3
	}
	return 1
}

// Peak is the stored value that stands for 1.
func (f Format) Peak() float64 {
	if f.Depth == Float {
		return float64(f.Unit)
	}
	return float64(int(1)<<f.Depth - 1)
}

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

// Check reports why an image cannot be read.
func Check(img image.Image) error {
	if _, err := inspect(img); err != nil {
		return err
	}
	return CheckSize(img.Bounds().Dx(), img.Bounds().Dy())
}

// Bounds returns the bounds of an image that may be nil.
func Bounds(img image.Image) (image.Rectangle, error) {
	if v := reflect.ValueOf(img); img == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return image.Rectangle{}, errors.New("the image is nil")
	}
	r := img.Bounds()
	r.Max = image.Pt(max(r.Min.X, r.Max.X), max(r.Min.Y, r.Max.Y))
	return r, nil
}

// Sound reports whether an image, of whatever size, can be used without a panic.
func Sound(img image.Image) bool {
	_, err := inspect(img)
	return err == nil
}

// inspect checks an image of any size, and returns its storage if its type is known.
func inspect(img image.Image) (*storage, error) {
	bounds, err := Bounds(img)
	if err != nil {
		return nil, err
	}
	s := storageOf(img)
	if s == nil || bounds.Empty() {
		return s, nil
	}
	if f, ok := img.(*floatimage.Image); ok && f.Channels != 1 && f.Channels != 3 {
		return nil, fmt.Errorf("the image has %d channels, not 1 or 3", f.Channels)
	}
	if slices.ContainsFunc(s.grids, grid.short) {
		return nil, errors.New("the image's Pix is too short for its bounds and stride")
	}
	return s, nil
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

// Opaque reports whether an image has no transparency, as far as it says.
func Opaque(img image.Image) bool {
	o, ok := img.(interface{ Opaque() bool })
	return !ok || o.Opaque()
}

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
	s.stored.colours(spread(dst), x, y)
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

// Layers returns n planes of one size from a buffer.
func Layers(b *kernels.Buffer, n, w, h int) []Plane { return cut(make([]Plane, n), b, w, h) }

func cut(planes []Plane, b *kernels.Buffer, w, h int) []Plane {
	all := b.Plane(w, len(planes)*h)
	for i := range planes {
		planes[i] = all.View(0, i*h, w, h)
	}
	return planes
}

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
