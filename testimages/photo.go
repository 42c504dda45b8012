package testimages

import (
	"image"
	"image/draw"
	"math"
	"math/rand/v2"
)

// Photo draws a colour picture with the statistics of a photograph: overlapping shaded
// leaves of all sizes, some of them textured, on a gradient.
func Photo(w, h int, seed uint64) *image.RGBA {
	r, img := random(seed, 'p'), image.NewRGBA(image.Rect(0, 0, w, h))
	top, bottom := tint(r), tint(r)
	for i := range img.Pix {
		img.Pix[i] = 255
		if c, down := i%4, float64(i/img.Stride)/float64(h); c < 3 {
			img.Pix[i] = toByte(top[c] + down*(bottom[c]-top[c]))
		}
	}
	// Leaves get smaller and more numerous, as things do in nature.
	for size := 64.0; size >= 2; size /= 2 {
		for range 1 + int(float64(w*h)*0.02*math.Sqrt(size)/(size*size)/1.5) {
			leaf(img, r, between(r, 0, float64(w)), between(r, 0, float64(h)), size)
		}
	}
	return img
}

// GreyPhoto is [Photo] in grey.
func GreyPhoto(w, h int, seed uint64) *image.Gray {
	grey := image.NewGray(image.Rect(0, 0, w, h))
	draw.Draw(grey, grey.Rect, Photo(w, h, seed), image.Point{}, draw.Src)
	return grey
}

func tint(r *rand.Rand) [3]float64 {
	light, warm, green := between(r, 0.08, 0.92), 0.12*r.NormFloat64(), 0.05*r.NormFloat64()
	return [3]float64{light + warm, light + green, light - warm}
}

func leaf(img *image.RGBA, r *rand.Rand, x, y, size float64) {
	colour, shade := tint(r), between(r, -0.2, 0.2)/size
	ripple, frequency := max(0, between(r, -0.1, 0.08)), between(r, 0.3, 1.4)
	newEllipse(r, x, y, size*between(r, 0.8, 1.6), size*between(r, 0.3, 1)).paint(img.Rect, func(x, y int, cover, along, across float64) {
		light := shade * along
		if ripple > 0 {
			light += ripple * math.Sin(frequency*across+2*math.Sin(along/9))
		}
		for c, v := range colour {
			p := &img.Pix[img.PixOffset(x, y)+c]
			*p = toByte(cover*(v+light) + (1-cover)*float64(*p)/255)
		}
	})
}
