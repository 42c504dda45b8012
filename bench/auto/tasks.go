package main

import (
	"image"
	"math"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/testimages"
)

// A task makes a pair of a photo.
type task struct {
	name string
	pair func(photo image.Image, seed uint64) (source, target image.Image)
}

var tasks = []task{
	{"look", func(photo image.Image, _ uint64) (source, target image.Image) {
		graded := image.NewRGBA(photo.Bounds())
		gift.New(gift.UnsharpMask(1.5, 0.8, 0), gift.Sigmoid(0.45, 5), gift.Saturation(-30), gift.ColorBalance(8, 0, -10)).Draw(graded, photo)
		return photo, graded
	}},
	{"specks", undoing(testimages.Specks(8))},
	{"noise", undoing(testimages.Noise(20))},
	{"jpeg", undoing(testimages.JPEG(15))},
	{"blur", undoing(func(img image.Image, seed uint64) image.Image {
		return testimages.Noise(1)(grey(img, gift.GaussianBlur(1.5)), seed)
	})},
	{"dither", undoing(byPixel(func(v float64, at, _ image.Point) float64 {
		bayer := [4][4]float64{{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}}
		return math.Floor(v + (bayer[at.Y%4][at.X%4]+0.5)/16)
	}))},
	{"vignette", undoing(byPixel(func(v float64, at, size image.Point) float64 {
		square := func(p image.Point) float64 { return float64(p.X*p.X + p.Y*p.Y) }
		return v * (1 - 0.6*square(at.Mul(2).Sub(size))/square(size))
	}))},
}

// undoing is the task of restoring a photo in grey.
func undoing(spoil testimages.Degradation) func(image.Image, uint64) (source, target image.Image) {
	return func(photo image.Image, seed uint64) (source, target image.Image) {
		clean := grey(photo)
		return spoil(clean, seed), clean
	}
}

func grey(img image.Image, filters ...gift.Filter) *image.Gray {
	out := image.NewGray(image.Rectangle{Max: img.Bounds().Size()})
	gift.New(filters...).Draw(out, img)
	return out
}

// byPixel maps each grey, on a scale of 0 to 1, knowing its place and the picture's size.
func byPixel(f func(v float64, at, size image.Point) float64) testimages.Degradation {
	return func(img image.Image, _ uint64) image.Image {
		out := grey(img)
		for i, v := range out.Pix {
			out.Pix[i] = uint8(255*f(float64(v)/255, image.Pt(i%out.Stride, i/out.Stride), out.Rect.Size()) + 0.5)
		}
		return out
	}
}
