package imagefile

import (
	"bytes"
	"errors"
	"image"

	"example.com/ssvr.git/filter/internal/pixels"
)

// scanlines are an image's rows as PNG stores them.
type scanlines struct {
	pix            []byte
	stride         int
	from           int // bytes of a pixel in pix
	w, h           int
	channels, bits int
	step, length   int // bytes of a stored pixel (at least 1), and of a row
}

// newScanlines takes an image that is [standard].
func newScanlines(p Picture, bilevel bool) (*scanlines, error) {
	var s scanlines
	switch m := p.Image.(type) {
	case *image.Gray:
		s = scanlines{pix: m.Pix, stride: m.Stride, from: 1, bits: 8}
	case *image.Gray16:
		s = scanlines{pix: m.Pix, stride: m.Stride, from: 2, bits: 16}
	case *image.RGBA:
		s = scanlines{pix: m.Pix, stride: m.Stride, from: 4, bits: 8}
	case *image.NRGBA:
		s = scanlines{pix: m.Pix, stride: m.Stride, from: 4, bits: 8}
	case *image.RGBA64:
		s = scanlines{pix: m.Pix, stride: m.Stride, from: 8, bits: 16}
	case *image.NRGBA64:
		s = scanlines{pix: m.Pix, stride: m.Stride, from: 8, bits: 16}
	}
	s.w, s.h = p.Image.Bounds().Dx(), p.Image.Bounds().Dy()
	switch {
	case isGrey(p.Image):
		s.channels = 1
	case pixels.Opaque(p.Image):
		s.channels = 3
	case p.profileFor(false) == nil && s.colourless(): // Go has no type for grey with alpha
		s.channels = 2
	default:
		s.channels = 4
	}
	if bilevel && s.channels > 1 {
		return nil, errors.New("one bit per pixel needs a grey image without transparency")
	} else if bilevel {
		s.bits = 1
	}
	s.step, s.length = max(s.channels*s.bits/8, 1), (s.w*s.channels*s.bits+7)/8
	return &s, nil
}

func (s *scanlines) source(y int) []byte { return s.pix[y*s.stride:][:s.w*s.from] }

func (s *scanlines) colourless() bool {
	size := s.bits / 8
	for y := range s.h {
		for p := s.source(y); len(p) > 0; p = p[s.from:] {
			if !bytes.Equal(p[:2*size], p[size:3*size]) {
				return false
			}
		}
	}
	return true
}

// pack fills out with row y.
func (s *scanlines) pack(out []byte, y int) {
	in := s.source(y)
	switch {
	case s.bits == 1:
		clear(out)
		for x := range s.w {
			out[x/8] |= in[x*s.from] & 0x80 >> (x % 8)
		}
	case s.step == s.from:
		copy(out, in)
	case s.step == 3:
		for ; len(in) >= 4 && len(out) >= 3; in, out = in[4:], out[3:] {
			out[0], out[1], out[2] = in[0], in[1], in[2]
		}
	default:
		if s.channels == 2 {
			in = in[s.from/2:] // blue, which is the grey, and alpha
		}
		for x := range s.w {
			copy(out[x*s.step:][:s.step], in[x*s.from:])
		}
	}
}

// PNG's filter types.
const (
	predictNone = iota
	predictLeft
	predictAbove
	predictAverage
	predictPaeth
)

// subtractPrediction sets out to a row's residuals. Both rows have one more pixel, of zeros, in front.
func subtractPrediction(out, padded, paddedAbove []byte, predictor byte) {
	n, step := len(out), len(padded)-len(out)
	row, left, above, corner := padded[step:][:n], padded[:n], paddedAbove[step:][:n], paddedAbove[:n]
	switch predictor {
	case predictNone:
		copy(out, row)
	case predictLeft:
		for i := range out {
			out[i] = row[i] - left[i]
		}
	case predictAbove:
		for i := range out {
			out[i] = row[i] - above[i]
		}
	case predictAverage:
		for i := range out {
			out[i] = row[i] - byte((uint(left[i])+uint(above[i]))/2)
		}
	case predictPaeth:
		for i := range out {
			// Masks stand in for branches, which a photo would make unpredictable.
			a, b, c := int(left[i]), int(above[i]), int(corner[i])
			toA, toB, toC := abs(b-c), abs(a-c), abs(a+b-2*c)
			a += (b - a) & negative(toB-toA)
			a += (c - a) & negative(toC-min(toA, toB))
			out[i] = row[i] - byte(a)
		}
	}
}

// negative is all ones if a small number is below 0, and else 0.
func negative(v int) int { return v >> 31 }

func abs(v int) int { return v ^ negative(v) - negative(v) }
