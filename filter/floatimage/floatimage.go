// Package floatimage is a draw.Image of float32 samples, for depth maps and for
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
	c := m.RGBA64At(x, y)
	if m.Channels == 1 {
		return color.Gray16{Y: c.R}
	}
	return c
}

// RGBA64At is At without the interface.
func (m *Image) RGBA64At(x, y int) color.RGBA64 {
	if !image.Pt(x, y).In(m.Rect) {
		return color.RGBA64{}
	}
	p := m.Pix[m.PixOffset(x, y):]
	return color.RGBA64{R: round16(p[0]), G: round16(p[1%m.Channels]), B: round16(p[2%m.Channels]), A: 0xffff}
}

// Set stores a colour as it would look on black.
func (m *Image) Set(x, y int, c color.Color) {
	if !image.Pt(x, y).In(m.Rect) {
		return
	}
	r, g, b, _ := m.ColorModel().Convert(c).RGBA()
	copy(m.Pix[m.PixOffset(x, y):][:m.Channels], []float32{float32(r) / 0xffff, float32(g) / 0xffff, float32(b) / 0xffff})
}

// SubImage returns the part of the image within r, which shares its samples.
func (m *Image) SubImage(r image.Rectangle) image.Image {
	if r = r.Intersect(m.Rect); r.Empty() {
		return &Image{Channels: m.Channels}
	}
	return &Image{m.Pix[m.PixOffset(r.Min.X, r.Min.Y):], m.Stride, m.Channels, r}
}

// Opaque returns true.
func (m *Image) Opaque() bool { return true }

// round16 holds a sample within 0..1 and rounds it to 16 bits. NaN becomes 0.
func round16(v float32) uint16 {
	if !(v > 0) {
		return 0
	}
	return uint16(min(v, 1)*0xffff + 0.5)
}
