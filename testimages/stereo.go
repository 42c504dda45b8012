package testimages

import (
	"image"
	"image/color"
	"image/draw"
)

// Stereo draws two views of textured cards before a wall, and the left view's disparity
// in pixels, from 2 to 14: its (x, y) shows what the right view has at (x−d, y).
func Stereo(w, h int, seed uint64) (left, right *image.RGBA, disparity *image.Gray) {
	r, bounds := random(seed, 't'), image.Rect(0, 0, w, h)
	left, right, disparity = image.NewRGBA(bounds), image.NewRGBA(bounds), image.NewGray(bounds)
	card := image.Rect(0, 0, w+2, h)
	for d := 2; d <= 14; d += 4 {
		texture := Noise(12)(Photo(card.Dx(), card.Dy(), r.Uint64()), r.Uint64())
		draw.Draw(left, card, texture, image.Point{}, draw.Src)
		draw.Draw(right, card.Sub(image.Pt(d, 0)), texture, image.Point{}, draw.Src)
		draw.Draw(disparity, card, image.NewUniform(color.Gray{Y: uint8(d)}), image.Point{}, draw.Src)
		card = image.Rect(0, 0, w/3+1, h/3+1).Add(image.Pt(r.IntN(2*w/3+1), r.IntN(2*h/3+1)))
	}
	return left, right, disparity
}
