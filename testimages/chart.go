package testimages

import (
	"image"
	"image/color"
	"image/draw"
)

// Chart draws a computer graphic: flat panels and thin strokes with hard edges, often in the
// fully saturated colours that photographs lack.
func Chart(w, h int, seed uint64) *image.RGBA {
	r, img := random(seed, 'c'), image.NewRGBA(image.Rect(0, 0, w, h))
	sample := func() uint8 { return toByte(between(r, -0.5, 1.5)) }
	paint := func(area image.Rectangle) {
		draw.Draw(img, area, image.NewUniform(color.RGBA{sample(), sample(), sample(), 255}), image.Point{}, draw.Src)
	}
	paint(img.Rect)
	for i := range 1 + w*h/1000 {
		size := image.Pt(1+r.IntN(80), 1+r.IntN(80))
		if i >= w*h/2000 {
			size = [2]image.Point{{size.X, 1 + r.IntN(2)}, {1 + r.IntN(2), size.Y}}[i%2]
		}
		paint(image.Rectangle{Max: size}.Add(image.Pt(r.IntN(w), r.IntN(h)).Sub(size.Div(2))))
	}
	return img
}
