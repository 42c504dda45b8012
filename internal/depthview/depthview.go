// Package depthview turns depth maps, whose values may be of any size, into pictures to look at.
package depthview

import (
	"image"
	"image/color"
	"math"

	"example.com/ssvr.git/filter/floatimage"
)

// Each visits the known pixels of a depth map. Floats come as they are, and integers on a 0..1 scale.
func Each(img image.Image, visit func(x, y int, v float64)) {
	floats, _ := img.(*floatimage.Image)
	for y := img.Bounds().Min.Y; y < img.Bounds().Max.Y; y++ {
		for x := img.Bounds().Min.X; x < img.Bounds().Max.X; x++ {
			if floats != nil {
				if v := float64(floats.Pix[floats.PixOffset(x, y)]); math.Abs(v) <= math.MaxFloat32 {
					visit(x, y, v)
				}
			} else if v, _, _, _ := img.At(x, y).RGBA(); v > 0 {
				visit(x, y, float64(v)/0xffff)
			}
		}
	}
}

// Shade spreads a range of depths from dark grey to white, and leaves unknown pixels black.
func Shade(depth image.Image, low, high float64) *image.Gray {
	const darkest = 40
	out := image.NewGray(depth.Bounds())
	Each(depth, func(x, y int, v float64) {
		share := 1.0
		if high > low {
			share = min(max((v-low)/(high-low), 0), 1)
		}
		out.SetGray(x, y, color.Gray{Y: uint8(darkest + share*(255-darkest))})
	})
	return out
}

// Range returns the least and the greatest known value, as [Each] gives them.
func Range(img image.Image) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	Each(img, func(_, _ int, v float64) { low, high = min(low, v), max(high, v) })
	return low, high
}

// Colour gives colours to a depth map's shades. They grow lighter throughout, so they keep their order in grey too.
func Colour(depth image.Image) image.Image {
	stops := [][3]float64{{0, 0, 0}, {40, 20, 110}, {40, 90, 170}, {30, 150, 150}, {90, 195, 90}, {190, 220, 50}, {255, 240, 110}}
	low, high := Range(depth)
	grey := Shade(depth, low, high)
	out := image.NewRGBA(grey.Rect)
	for i, v := range grey.Pix {
		whole, share := math.Modf(float64(v) / 256 * float64(len(stops)-1))
		for c, from := range stops[int(whole)] {
			out.Pix[4*i+c] = uint8(from + share*(stops[int(whole)+1][c]-from))
		}
		out.Pix[4*i+3] = 255
	}
	return out
}
