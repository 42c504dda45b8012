package floatimage_test

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"testing"

	"example.com/ssvr.git/filter/floatimage"
)

func TestASubImageSharesItsSamples(t *testing.T) {
	m := floatimage.New(image.Rect(-1, 5, 1, 7), 3)
	part := m.SubImage(image.Rect(0, 6, 9, 9)).(draw.Image)
	draw.Draw(part, image.Rect(-9, -9, 9, 9), image.NewUniform(color.RGBA{255, 0, 51, 255}), image.Point{}, draw.Src)
	part.Set(-1, 6, color.White) // outside
	if want := append(make([]float32, 9), 1, 0, 0.2); !slices.Equal(m.Pix, want) {
		t.Errorf("got %v, want %v", m.Pix, want)
	}
	if r := m.SubImage(image.Rect(4, 4, 5, 5)).Bounds(); !r.Empty() {
		t.Errorf("a part outside has bounds %v", r)
	}
}

func TestAtClipsAndRounds(t *testing.T) {
	m := &floatimage.Image{Pix: []float32{-1, 0.5, 7, float32(math.NaN())}, Stride: 4, Channels: 1, Rect: image.Rect(0, 0, 4, 1)}
	for x, want := range []uint16{0, 0x8000, 0xffff, 0, 0} {
		if got := m.At(x, 0); got != (color.Gray16{Y: want}) {
			t.Errorf("pixel %d is %v, want %v", x, got, want)
		}
	}
}
