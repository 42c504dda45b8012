package imagefile

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"math"
	"path/filepath"
	"slices"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/atomicfile"
	"example.com/ssvr.git/internal/registry"
)

// DefaultQuality is the quality of JPEG files unless an [Encoder] is given another.
const DefaultQuality = 95

// An Encoder writes image files. The zero value has the defaults.
type Encoder struct {
	// Quality is JPEG's, from 1 to 100; 0 means [DefaultQuality].
	Quality int
	// Bilevel thresholds a grey image at one half, and stores one bit per pixel. It needs PNG.
	Bilevel bool
	// Threads is the most threads to use; 0 means all cores. The file is the same.
	Threads int
}

// Formats lists the formats that are written.
func Formats() (names []string) {
	for _, c := range codecs {
		if c.encode != nil {
			names = append(names, c.name)
		}
	}
	return names
}

// Format returns the one of [Formats] that an extension, with or without its dot, stands for.
func Format(extension string) (string, error) {
	if c := codecOf(extension); c != nil && c.encode != nil {
		return c.name, nil
	}
	return "", registry.Unknown("output format", extension, Formats())
}

// Save writes an image file with the zero [Encoder].
func Save(path string, p Picture) error { return Encoder{}.Save(path, p) }

// Save writes an image in the format of the path's extension. The file appears whole or not at all.
func (e Encoder) Save(path string, p Picture) error {
	if err := atomicfile.Write(path, func(w io.Writer) error { return e.Encode(w, filepath.Ext(path), p) }); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Encode writes an image in a format that [Format] knows, with as much of the metadata as the
// format has a place for. It refuses where the format would drop transparency, or clip
// floating-point values that are not on a 0..1 scale.
func (e Encoder) Encode(w io.Writer, format string, p Picture) error {
	format, err := Format(format)
	if err != nil {
		return err
	}
	if e.Quality < 0 || e.Quality > 100 {
		return fmt.Errorf("the quality is %d; it must be from 1 to 100", e.Quality)
	}
	if e.Bilevel && format != "png" {
		return fmt.Errorf("one bit per pixel needs png, not %s", format)
	}
	if err := pixels.Check(p.Image); err != nil {
		return err
	}
	m, float := p.Image.(*floatimage.Image)
	if float && format != "pfm" && !onUnitScale(m) {
		return errors.New("the image has values far outside 0..1, which only pfm can hold")
	}
	if !float || format != "pfm" {
		if p.Image, err = standard(p.Image); err != nil {
			return err
		}
	}
	if !pixels.Opaque(p.Image) && (format == "jpeg" || format == "pfm") {
		return fmt.Errorf("%s cannot hold the image's transparency; use png or tiff", format)
	}
	return codecOf(format).encode(e, w, p)
}

func onUnitScale(m *floatimage.Image) bool {
	for y := range m.Rect.Dy() {
		if slices.ContainsFunc(m.Pix[y*m.Stride:][:m.Rect.Dx()*m.Channels], func(v float32) bool {
			return math.Abs(float64(v)) >= 2 && !math.IsInf(float64(v), 0)
		}) {
			return false
		}
	}
	return true
}

// standard returns an image as grey, or as RGB with straight alpha, at its own depth of 8 or 16
// bits. The libraries' encoders guess the depth of any other type, and guess wrong.
func standard(img image.Image) (image.Image, error) {
	var straight draw.Image
	switch m := img.(type) {
	case *image.Gray, *image.Gray16, *image.NRGBA, *image.NRGBA64:
	case *image.RGBA:
		if !m.Opaque() {
			straight = image.NewNRGBA(m.Rect)
		}
	case *image.RGBA64:
		if !m.Opaque() {
			straight = image.NewNRGBA64(m.Rect)
		}
	default:
		source, err := pixels.Open(img)
		if err == nil {
			img, err = pixels.Convert(img, min(source.Depth, 16))
		}
		if err != nil {
			return nil, err
		}
		return standard(img)
	}
	if straight == nil {
		return img, nil
	}
	draw.Draw(straight, img.Bounds(), img, img.Bounds().Min, draw.Src)
	return straight, nil
}

// whole rounds a positive number to the range of the formats' fields.
func whole(v float64) uint32 { return uint32(min(max(math.Round(v), 1), math.MaxInt32)) }

func isGrey(img image.Image) bool {
	return img.ColorModel() == color.GrayModel || img.ColorModel() == color.Gray16Model
}
