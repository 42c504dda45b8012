package pixels

import (
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/kernels"
)

// A storage is an image's samples as they lie in memory, and the ways in and out of them.
// Each works on the rectangle that starts at (x, y) from the image's top left.
type storage struct {
	Format
	grids         []grid
	premultiplied bool

	// colours reads the layers. Floating-point samples come as they are.
	colours func(dst rgba, x, y int)
	// alpha is nil if the type has none. Otherwise, opaque reports on a row.
	alpha  func(dst Plane, x, y int)
	opaque func(y int) bool
	// put, which may be nil, stores the layers, and alpha if there is a plane of it.
	put func(src rgba, x, y int)
}

// storageOf returns nil for a type that it does not know.
func storageOf(img image.Image) *storage {
	w, h := img.Bounds().Dx(), img.Bounds().Dy()
	rows := func(pix []byte, stride, size int) grid { return grid{pix, stride, w * size, h} }
	switch m := img.(type) {
	case *image.Gray:
		return greyStorage(rows(m.Pix, m.Stride, 1), 8)
	case *image.Gray16:
		return greyStorage(rows(m.Pix, m.Stride, 2), 16)
	case *image.NRGBA:
		return colourStorage(rows(m.Pix, m.Stride, 4), 8, false)
	case *image.RGBA:
		return colourStorage(rows(m.Pix, m.Stride, 4), 8, true)
	case *image.NRGBA64:
		return colourStorage(rows(m.Pix, m.Stride, 8), 16, false)
	case *image.RGBA64:
		return colourStorage(rows(m.Pix, m.Stride, 8), 16, true)
	case *image.Alpha:
		return whiteStorage(8).withAlpha(rows(m.Pix, m.Stride, 1))
	case *image.Alpha16:
		return whiteStorage(16).withAlpha(rows(m.Pix, m.Stride, 2))
	case *image.YCbCr:
		return ycbcrStorage(m)
	case *image.NYCbCrA:
		return ycbcrStorage(&m.YCbCr).withAlpha(rows(m.A, m.AStride, 1))
	case *image.CMYK:
		return cmykStorage(rows(m.Pix, m.Stride, 4))
	case *image.Paletted:
		return palettedStorage(rows(m.Pix, m.Stride, 1), m.Palette)
	case *floatimage.Image:
		return floatStorage(rows(asBytes(m.Pix), 4*m.Stride, 4*m.Channels), m.Channels)
	}
	return nil
}

// pixels returns the ith grid from (x, y) on, given the number of samples in a pixel.
func (s *storage) pixels(i, samples, x, y int) kernels.Pixels {
	return kernels.Pixels{Pix: s.grids[i].at(x*samples*s.Depth/8, y), Stride: s.grids[i].stride, Bits: s.Depth}
}

func greyStorage(g grid, depth int) *storage {
	s := &storage{Format: Format{false, depth, 1}, grids: []grid{g}}
	s.colours = func(dst rgba, x, y int) { s.pixels(0, 1, x, y).Read(dst[:1]) }
	s.put = func(src rgba, x, y int) { s.pixels(0, 1, x, y).Write(src[:1]) }
	return s
}

func colourStorage(g grid, depth int, premultiplied bool) *storage {
	s := &storage{Format: Format{true, depth, 1}, grids: []grid{g}, premultiplied: premultiplied}
	s.colours = func(dst rgba, x, y int) { s.pixels(0, 4, x, y).Read(dst[:3]) }
	s.alpha = func(dst Plane, x, y int) { s.pixels(0, 4, x, y).Read([]Plane{dst, dst, dst, dst}) }
	mask := map[int]uint64{8: 0xff000000ff000000, 16: 0xffff000000000000}[depth]
	s.opaque = func(y int) bool { return allSet(s.grids[0].row(y), mask) }
	s.put = func(src rgba, x, y int) {
		if src[3].Pix == nil {
			s.pixels(0, 4, x, y).Write(src[:3])
		} else {
			s.pixels(0, 4, x, y).Write(src[:])
		}
	}
	return s
}

// allSet reports whether a row has every bit of a repeating little-endian mask.
func allSet(row []byte, mask uint64) bool {
	all, word := mask, binary.LittleEndian.Uint64
	for ; len(row) >= 32; row = row[32:] {
		all &= word(row) & word(row[8:]) & word(row[16:]) & word(row[24:])
	}
	for i, v := range row {
		all &^= uint64(^v) << (i % 8 * 8)
	}
	return all == mask
}

// unpremultiply makes the colours of a premultiplied storage come out straight. An opaque
// image does without it.
func (s *storage) unpremultiply() {
	read, peak, size := s.colours, float32(s.Peak()), s.Depth/2
	s.colours = func(dst rgba, x, y int) {
		read(dst, x, y)
		for row := range dst[0].H {
			in, r, g, b := s.pixels(0, 4, x, y+row).Pix, dst[0].Row(row), dst[1].Row(row), dst[2].Row(row)
			for i := range r {
				a := float32(in[size*i+size-1])
				if size == 8 {
					a += 256 * float32(in[8*i+6])
				}
				if a != 0 && a != peak {
					k := peak / a
					r[i], g[i], b[i] = min(k*r[i], 1), min(k*g[i], 1), min(k*b[i], 1)
				}
			}
		}
	}
}

func whiteStorage(depth int) *storage {
	return &storage{Format: Format{false, depth, 1}, colours: func(dst rgba, _, _ int) { dst[0].Fill(1) }}
}

// withAlpha adds alpha that has a grid of its own.
func (s *storage) withAlpha(g grid) *storage {
	i := len(s.grids)
	s.grids = append(s.grids, g)
	s.alpha = func(dst Plane, x, y int) { s.pixels(i, 1, x, y).Read([]Plane{dst}) }
	s.opaque = func(y int) bool { return allSet(s.grids[i].row(y), 1<<64-1) }
	return s
}

func cmykStorage(g grid) *storage {
	s := &storage{Format: Format{true, 8, 1}, grids: []grid{g}}
	s.colours = func(dst rgba, x, y int) {
		for row := range dst[0].H {
			in, r, g, b := s.grids[0].at(4*x, y+row), dst[0].Row(row), dst[1].Row(row), dst[2].Row(row)
			for i := range r {
				ink := in[4*i:][:4]
				paper := float32(^ink[3]) * (1.0 / 255 / 255)
				r[i], g[i], b[i] = float32(^ink[0])*paper, float32(^ink[1])*paper, float32(^ink[2])*paper
			}
		}
	}
	return s
}

// palettedStorage is grey if the palette is, and of 16 bits if the palette needs them.
// An index past the palette reads as black.
func palettedStorage(g grid, palette color.Palette) *storage {
	s := &storage{Format: Format{false, 8, 1}, grids: []grid{g}}
	var tables [4][256]float32
	transparent := false
	for i := range 256 {
		c := color.NRGBA64{A: 0xffff}
		if i < len(palette) && palette[i] != nil {
			c = straight(palette[i])
		}
		for layer, v := range [4]uint16{c.R, c.G, c.B, c.A} {
			tables[layer][i] = float32(v) / 0xffff
			// Dividing by alpha gives fractions that the palette never had.
			if v%0x101 != 0 && (c.A == 0xffff || layer == 3) {
				s.Depth = 16
			}
		}
		s.Colour, transparent = s.Colour || c.R != c.G || c.G != c.B, transparent || c.A != 0xffff
	}
	lookUp := func(dst Plane, table *[256]float32, x, y int) {
		for row := range dst.H {
			out := dst.Row(row)
			for i, index := range s.grids[0].at(x, y+row)[:len(out)] {
				out[i] = table[index]
			}
		}
	}
	s.colours = func(dst rgba, x, y int) {
		for layer := range s.Layers() {
			lookUp(dst[layer], &tables[layer], x, y)
		}
	}
	if transparent {
		s.alpha = func(dst Plane, x, y int) { lookUp(dst, &tables[3], x, y) }
		s.opaque = func(y int) bool {
			return !slices.ContainsFunc(s.grids[0].row(y), func(index byte) bool { return tables[3][index] != 1 })
		}
	}
	return s
}

// straight is color.NRGBA64Model, but exact for color.NRGBA.
func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: uint16(c.R) * 0x101, G: uint16(c.G) * 0x101, B: uint16(c.B) * 0x101, A: uint16(c.A) * 0x101}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

func floatStorage(g grid, channels int) *storage {
	s := &storage{Format: Format{channels == 3, Float, 1}, grids: []grid{g}}
	samples := func(x, y int) []float32 { return asFloats(s.grids[0].at(4*channels*x, y)) }
	s.colours = func(dst rgba, x, y int) {
		for row := range dst[0].H {
			in, r, g, b := samples(x, y+row), dst[0].Row(row), dst[1].Row(row), dst[2].Row(row)
			if channels == 1 {
				copy(r, in)
				continue
			}
			for i := range r {
				r[i], g[i], b[i] = in[3*i], in[3*i+1], in[3*i+2]
			}
		}
	}
	s.put = func(src rgba, x, y int) {
		for row := range src[0].H {
			out, r, g, b := samples(x, y+row), src[0].Row(row), src[1].Row(row), src[2].Row(row)
			if channels == 1 {
				copy(out, r)
				continue
			}
			for i := range r {
				out[3*i], out[3*i+1], out[3*i+2] = r[i], g[i], b[i]
			}
		}
	}
	return s
}
