package main

import (
	"image"
	"math/rand/v2"

	"golang.org/x/image/draw"
)

// photoCrop returns a square from a random place in a photo, enlarged by a factor.
func photoCrop(r *rand.Rand, photo image.Image, side int, zoom float64, grey bool) image.Image {
	from, bounds := int(float64(side)/zoom), image.Rect(0, 0, side, side)
	room := photo.Bounds().Size().Sub(image.Pt(from, from))
	corner := photo.Bounds().Min.Add(image.Pt(r.IntN(room.X+1), r.IntN(room.Y+1)))
	out := image.NewRGBA(bounds)
	draw.CatmullRom.Scale(out, bounds, photo, image.Rect(0, 0, from, from).Add(corner), draw.Src, nil)
	if !grey {
		return out
	}
	plain := image.NewGray(bounds)
	draw.Draw(plain, bounds, out, image.Point{}, draw.Src)
	return plain
}

func between(r *rand.Rand, lo, hi float64) float64 { return lo + (hi-lo)*r.Float64() }
