// Package pixels converts between image.Image and planes on a 0..1 scale. It is the
// only place that knows the image types.
package pixels

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"reflect"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/kernels"
)

// Plane is the kernels' plane.
type Plane = kernels.Plane

// The limits of an image's size.
const (
	MaxSide   = 1 << 20
	MaxPixels = 1 << 28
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

// A raster is interleaved samples, starting at the image's top left. Integer colour
// pixels have a fourth sample, straight alpha.
type raster struct {
	Format
	pix    []byte
	floats []float32
	stride int
}

// samples is the number of samples in a pixel.
func (r raster) samples() int {
	if r.Colour && r.Depth != Float {
		return 4
	}
	return r.Layers()
}

func (r raster) bytesAt(x, y int) []byte { return r.pix[y*r.stride+x*r.samples()*r.Depth/8:] }

func (r raster) pixelsAt(x, y int) kernels.Pixels {
	return kernels.Pixels{Pix: r.bytesAt(x, y), Stride: r.stride, Bits: r.Depth}
}

func (r raster) floatsAt(x, y int) []float32 { return r.floats[y*r.stride+x*r.samples():] }

// rasterOf returns the samples of the image types that are used without a copy.
func rasterOf(img image.Image) (r raster, ok bool) {
	switch m := img.(type) {
	case *image.Gray:
		return raster{Format: Format{false, 8, 1}, pix: m.Pix, stride: m.Stride}, true
	case *image.Gray16:
		return raster{Format: Format{false, 16, 1}, pix: m.Pix, stride: m.Stride}, true
	case *image.NRGBA:
		return raster{Format: Format{true, 8, 1}, pix: m.Pix, stride: m.Stride}, true
	case *image.RGBA:
		return raster{Format: Format{true, 8, 1}, pix: m.Pix, stride: m.Stride}, true
	case *image.NRGBA64:
		return raster{Format: Format{true, 16, 1}, pix: m.Pix, stride: m.Stride}, true
	case *image.RGBA64:
		return raster{Format: Format{true, 16, 1}, pix: m.Pix, stride: m.Stride}, true
	case *floatimage.Image:
		return raster{Format: Format{m.Channels == 3, Float, 1}, floats: m.Pix, stride: m.Stride}, true
	}
	return r, false
}

// A Source reads rectangles of an image, with (0, 0) at its top left. It is safe
// for concurrent use.
type Source struct {
	raster
	W, H  int
	Alpha bool // whether any pixel is less than opaque
}

// Check reports why an image cannot be read.
func Check(img image.Image) error {
	if v := reflect.ValueOf(img); img == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the image is nil")
	}
	w, h := img.Bounds().Dx(), img.Bounds().Dy()
	if err := CheckSize(w, h); err != nil {
		return err
	}
	if f, ok := img.(*floatimage.Image); ok && f.Channels != 1 && f.Channels != 3 {
		return fmt.Errorf("the image has %d channels, not 1 or 3", f.Channels)
	}
	if r, direct := rasterOf(img); direct && !r.holds(w, h) {
		return errors.New("the image's Pix is too short for its bounds and stride")
	}
	return nil
}

// Open prepares to read an image. It copies only the types that the kernels cannot
// read in place.
func Open(img image.Image) (*Source, error) {
	if err := Check(img); err != nil {
		return nil, err
	}
	s := &Source{W: img.Bounds().Dx(), H: img.Bounds().Dy()}
	r, direct := rasterOf(img)
	if direct {
		s.Alpha = !Opaque(img)
	}
	if s.Alpha && premultiplied(img) || !direct {
		img = convert(img)
		r, _ = rasterOf(img)
		s.Alpha = !Opaque(img)
	}
	s.raster = r
	return s, nil
}

func (r raster) holds(w, h int) bool {
	row, size := w*r.samples()*r.Depth/8, len(r.pix)
	if r.Depth == Float {
		row, size = w*r.samples(), len(r.floats)
	}
	return r.stride >= 0 && size >= row && (h == 1 || r.stride <= (size-row)/(h-1))
}

func premultiplied(img image.Image) bool {
	return img.ColorModel() == color.RGBAModel || img.ColorModel() == color.RGBA64Model
}

// Opaque reports whether an image has no transparency, as far as it says.
func Opaque(img image.Image) bool {
	o, ok := img.(interface{ Opaque() bool })
	return !ok || o.Opaque()
}

// convert copies an image to a type that rasterOf takes, losing nothing.
func convert(img image.Image) image.Image {
	bounds := img.Bounds()
	var out draw.Image
	switch m := img.(type) {
	case *image.YCbCr, *image.CMYK:
		out = image.NewRGBA(bounds)
		draw.Draw(out, bounds, m, bounds.Min, draw.Src)
		return out
	case *image.Paletted:
		return expand(m)
	}
	switch model := img.ColorModel(); {
	case model == color.GrayModel:
		out = image.NewGray(bounds)
	case model == color.Gray16Model:
		out = image.NewGray16(bounds)
	case eightBit(model):
		out = image.NewNRGBA(bounds)
	default:
		out = image.NewNRGBA64(bounds)
	}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			out.Set(x, y, img.At(x, y))
		}
	}
	return out
}

// eightBit reports whether a colour model rounds away a step of a 16-bit sample.
func eightBit(model color.Model) bool {
	red := func(v uint16) uint32 {
		r, _, _, _ := model.Convert(color.RGBA64{R: v, G: v, B: v, A: 0xffff}).RGBA()
		return r
	}
	return red(0x8080) == red(0x8081)
}

// expand looks up a paletted image. An opaque grey palette gives a grey image.
func expand(m *image.Paletted) image.Image {
	var palette [256][4]byte
	grey := true
	for i, entry := range m.Palette[:min(len(m.Palette), len(palette))] {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		palette[i], grey = [4]byte{c.R, c.G, c.B, c.A}, grey && c.R == c.G && c.G == c.B && c.A == 255
	}
	var out image.Image = image.NewGray(m.Rect)
	if !grey {
		out = image.NewNRGBA(m.Rect)
	}
	r, _ := rasterOf(out)
	for y := range m.Rect.Dy() {
		row := r.bytesAt(0, y)
		for x, index := range m.Pix[y*m.Stride:][:m.Rect.Dx()] {
			if grey {
				row[x] = palette[index][0]
			} else {
				*(*[4]byte)(row[4*x:]) = palette[index]
			}
		}
	}
	return out
}

// Bytes is the memory that the samples take.
func (s *Source) Bytes() int { return len(s.pix) + 4*len(s.floats) }

// Read fills one plane per layer with the rectangle that starts at (x, y). Unknown
// floating-point samples read as 0.
func (s *Source) Read(dst []Plane, x, y int) {
	if s.Depth != Float {
		s.pixelsAt(x, y).Read(dst)
		return
	}
	for c, p := range dst {
		for row := range p.H {
			out, in := p.Row(row), s.floatsAt(x, y+row)[c:]
			for i := range out {
				if out[i] = 0; finite(in[len(dst)*i]) {
					out[i] = min(max(in[len(dst)*i]/s.Unit, -Huge), Huge)
				}
			}
		}
	}
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }

// Layers returns n planes of one size from a buffer.
func Layers(b *kernels.Buffer, n, w, h int) []Plane {
	all, planes := b.Plane(w, n*h), make([]Plane, n)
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
