package testimages

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"strconv"
	"strings"
)

// A Degradation returns a spoiled copy of an image, the same for the same seed. Grey
// stays grey, and transparency is kept.
type Degradation func(img image.Image, seed uint64) image.Image

// samples is a copy of an image whose colour samples can be changed in place.
type samples struct {
	draw.Image
	pix          []byte
	size, stride int // bytes per sample and per pixel
}

func newSamples(img image.Image) samples {
	var s samples
	switch bounds := img.Bounds(); img.ColorModel() {
	case color.GrayModel:
		m := image.NewGray(bounds)
		s = samples{m, m.Pix, 1, 1}
	case color.Gray16Model:
		m := image.NewGray16(bounds)
		s = samples{m, m.Pix, 2, 2}
	case color.RGBA64Model, color.NRGBA64Model:
		m := image.NewNRGBA64(bounds)
		s = samples{m, m.Pix, 2, 8}
	default:
		m := image.NewNRGBA(bounds)
		s = samples{m, m.Pix, 1, 4}
	}
	s.copy(img)
	return s
}

// copy takes draw's fast paths, which lead only to RGBA, where it can.
func (s samples) copy(img image.Image) {
	bounds, dst := s.Bounds(), s.Image
	if o, ok := img.(interface{ Opaque() bool }); ok && o.Opaque() && s.stride == 4 {
		dst = &image.RGBA{Pix: s.pix, Stride: 4 * bounds.Dx(), Rect: bounds}
	}
	if grey, ok := img.(*image.Gray); ok && s.stride == 1 {
		for y := range bounds.Dy() {
			copy(s.pix[y*bounds.Dx():][:bounds.Dx()], grey.Pix[y*grey.Stride:])
		}
		return
	}
	draw.Draw(dst, bounds, img, img.Bounds().Min, draw.Src)
}

// change replaces each colour sample by a function of it, on a scale of 0 to 1.
func (s samples) change(f func(float64) float64) image.Image {
	for i := 0; i < len(s.pix); i += s.stride {
		for p := s.pix[i : i+min(s.stride, 3*s.size)]; len(p) > 0; p = p[s.size:] {
			if s.size == 1 {
				p[0] = toByte(f(float64(p[0]) / 255))
			} else {
				binary.BigEndian.PutUint16(p, uint16(min(max(f(float64(binary.BigEndian.Uint16(p))/0xffff), 0), 1)*0xffff+0.5))
			}
		}
	}
	return s.Image
}

// Noise adds white Gaussian noise, whose deviation is in 8-bit levels, and clips.
func Noise(sigma float64) Degradation {
	return func(img image.Image, seed uint64) image.Image {
		r := random(seed, 'n')
		return newSamples(img).change(func(v float64) float64 { return v + sigma/255*r.NormFloat64() })
	}
}

// Specks turns a percentage of the samples black or white.
func Specks(percent float64) Degradation {
	return func(img image.Image, seed uint64) image.Image {
		r := random(seed, 'k')
		return newSamples(img).change(func(v float64) float64 {
			if 100*r.Float64() < percent {
				return float64(r.IntN(2))
			}
			return v
		})
	}
}

// JPEG compresses at a quality of 1 to 100, and decodes again.
func JPEG(quality int) Degradation {
	return func(img image.Image, _ uint64) image.Image {
		out, bounds := newSamples(img), img.Bounds()
		// JPEG's sizes have 16 bits. Pieces on its grid compress as the whole would.
		const side = 1 << 15
		decoded := newSamples(out.Image)
		for y := bounds.Min.Y; y < bounds.Max.Y; y += side {
			for x := bounds.Min.X; x < bounds.Max.X; x += side {
				piece := image.Rect(x, y, x+side, y+side).Intersect(bounds)
				draw.Draw(decoded.Image, piece, recompress(out, piece, quality), image.Point{}, draw.Src)
			}
		}
		for i := 0; i < len(out.pix); i += out.stride {
			copy(out.pix[i:i+min(out.stride, 3*out.size)], decoded.pix[i:])
		}
		return out.Image
	}
}

func recompress(s samples, piece image.Rectangle, quality int) image.Image {
	var plain draw.Image = image.NewRGBA(piece.Sub(piece.Min))
	if s.stride == s.size {
		plain = image.NewGray(plain.Bounds())
	}
	draw.Draw(plain, plain.Bounds(), s.Image, piece.Min, draw.Src)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, plain, &jpeg.Options{Quality: quality}); err != nil {
		panic(err) // the size is in range, and a buffer takes every write
	}
	decoded, err := jpeg.Decode(&file)
	if err != nil {
		panic(err)
	}
	return decoded
}

var degradations = map[string]struct {
	lo, hi float64
	with   func(amount float64) Degradation
}{
	"noise":  {0, 255, Noise},
	"specks": {0, 100, Specks},
	"jpeg":   {1, 100, func(quality float64) Degradation { return JPEG(int(math.Round(quality))) }},
}

// ParseDegradation reads noise:SIGMA, jpeg:QUALITY or specks:PERCENT. A range such as
// noise:5-50 gives each image its own amount, more often a low one. Several, separated
// by commas, apply in order.
func ParseDegradation(spec string) (Degradation, error) {
	var steps []Degradation
	for part := range strings.SplitSeq(spec, ",") {
		name, amount, _ := strings.Cut(part, ":")
		kind, ok := degradations[strings.ToLower(strings.TrimSpace(name))]
		if !ok {
			return nil, fmt.Errorf("unknown degradation %q: choose from jpeg:QUALITY, noise:SIGMA, specks:PERCENT", name)
		}
		from, to, ranged := strings.Cut(amount, "-")
		if !ranged {
			to = from
		}
		lo, loErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
		hi, hiErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
		if loErr != nil || hiErr != nil || !(kind.lo <= lo && lo <= hi && hi <= kind.hi) {
			return nil, fmt.Errorf("degradation %q: it takes a number or a range from %g to %g, as in %s:25 or %[4]s:10-40", part, kind.lo, kind.hi, name)
		}
		steps = append(steps, func(img image.Image, seed uint64) image.Image {
			root := between(random(seed, 'a'), math.Sqrt(lo), math.Sqrt(hi))
			return kind.with(min(max(root*root, lo), hi))(img, seed)
		})
	}
	return func(img image.Image, seed uint64) image.Image {
		for i, step := range steps {
			img = step(img, seed+uint64(i)<<32)
		}
		return img
	}, nil
}
