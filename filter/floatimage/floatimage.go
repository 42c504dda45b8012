// Package floatimage is an image.Image of float32 samples, for depth maps and for
// pictures that must not be rounded.
package floatimage

import (
	"image"
	"image/color"
)

// An Image has one channel (grey) or three (red, green, blue), interleaved. As a
// picture, 0 is black and 1 is white. An infinite or NaN sample means unknown.
type Image struct {
	Pix      []float32
	Stride   int // samples from one row to the next
	Channels int
	Rect     image.Rectangle
}

// New returns a zeroed image with 1 or 3 channels.
func New(r image.Rectangle, channels int) *Image {
	return &Image{make([]float32, r.Dx()*r.Dy()*channels), r.Dx() * channels, channels, r}
}

// Bounds returns Rect.
func (m *Image) Bounds() image.Rectangle { return m.Rect }

// ColorModel returns the 16-bit model that At rounds to.
func (m *Image) ColorModel() color.Model {
	if m.Channels == 1 {
		return color.Gray16Model
	}
	return color.RGBA64Model
}

// PixOffset returns the index in Pix of the first sample of pixel (x, y).
func (m *Image) PixOffset(x, y int) int {
	return (y-m.Rect.Min.Y)*m.Stride + (x-m.Rect.Min.X)*m.Channels
}

// At returns a pixel, held within 0..1 and rounded to 16 bits.
func (m *Image) At(x, y int) color.Color {
	if !image.Pt(x, y).In(m.Rect) {
		return m.ColorModel().Convert(color.Transparent)
	}
	p := m.Pix[m.PixOffset(x, y):]
	if m.Channels == 1 {
		return color.Gray16{Y: round16(p[0])}
	}
	return color.RGBA64{R: round16(p[0]), G: round16(p[1]), B: round16(p[2]), A: 0xffff}
}

// round16 holds a sample within 0..1 and rounds it to 16 bits. NaN becomes 0.
func round16(v float32) uint16 {
	if !(v > 0) {
		return 0
	}
	return uint16(min(v, 1)*0xffff + 0.5)
}
