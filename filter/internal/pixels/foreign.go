package pixels

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"sync"
)

// copyOf copies an image of unknown type to a known one, losing nothing. At need not be cheap
// or safe for concurrent use, so each pixel is asked for once.
func (s *Source) copyOf(ctx context.Context, img image.Image) (*storage, error) {
	bounds, model := s.Bounds().Add(img.Bounds().Min), img.ColorModel()
	pix := func(size int) []byte { return s.loans.Bytes(size * s.W * s.H) }
	var out draw.RGBA64Image
	switch {
	case model == color.GrayModel:
		out = &image.Gray{Pix: pix(1), Stride: s.W, Rect: bounds}
	case model == color.Gray16Model:
		out = &image.Gray16{Pix: pix(2), Stride: 2 * s.W, Rect: bounds}
	case model == color.RGBAModel:
		out = &image.RGBA{Pix: pix(4), Stride: 4 * s.W, Rect: bounds}
	case model == color.RGBA64Model:
		out = &image.RGBA64{Pix: pix(8), Stride: 8 * s.W, Rect: bounds}
	case eightBit(model):
		out = &image.NRGBA{Pix: pix(4), Stride: 4 * s.W, Rect: bounds}
	default:
		out = &image.NRGBA64{Pix: pix(8), Stride: 8 * s.W, Rect: bounds}
	}
	stored := storageOf(out)
	quick, _ := img.(image.RGBA64Image) // it does not allocate, but premultiplies
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if quick != nil {
				if c := quick.RGBA64At(x, y); c.A == 0xffff || stored.premultiplied {
					out.SetRGBA64(x, y, c)
					continue
				}
			}
			out.Set(x, y, img.At(x, y))
		}
	}
	return stored, nil
}

// eightBit reports whether a colour model rounds away a step of a 16-bit sample.
func eightBit(model color.Model) bool {
	if _, paletted := model.(color.Palette); paletted || model == nil {
		return paletted
	}
	kept := func(v uint16) [2]uint32 {
		r, _, _, _ := model.Convert(color.RGBA64{R: v, G: v, B: v, A: 0xffff}).RGBA()
		_, _, _, a := model.Convert(color.RGBA64{A: v}).RGBA()
		return [2]uint32{r, a}
	}
	return kept(0x8080) == kept(0x8081)
}

// setter returns a function that stores pixels through an image's own methods, which it
// never calls concurrently.
func setter(dst draw.Image) func(src rgba, x, y int) {
	var mu sync.Mutex
	origin, model := dst.Bounds().Min, dst.ColorModel()
	peak := float32(0xffff)
	if eightBit(model) {
		peak = 0xff // the model itself would round down
	}
	round := func(v float32) uint16 { return uint16(min(max(v, 0), 1)*peak+0.5) * uint16(0xffff/peak) }
	quick, _ := dst.(draw.RGBA64Image)
	set := func(x, y int, c color.NRGBA64) {
		switch {
		case c.A != 0xffff && model == color.NRGBAModel:
			dst.Set(x, y, color.NRGBA{R: uint8(c.R), G: uint8(c.G), B: uint8(c.B), A: uint8(c.A)})
		case c.A != 0xffff && model == color.NRGBA64Model || quick == nil:
			dst.Set(x, y, c)
		default:
			r, g, b, a := c.RGBA()
			quick.SetRGBA64(x, y, color.RGBA64{R: uint16(r), G: uint16(g), B: uint16(b), A: uint16(a)})
		}
	}
	return func(src rgba, x, y int) {
		mu.Lock()
		defer mu.Unlock()
		for row := range src[0].H {
			r, g, b := src[0].Row(row), src[1].Row(row), src[2].Row(row)
			for i := range r {
				c := color.NRGBA64{R: round(r[i]), G: round(g[i]), B: round(b[i]), A: 0xffff}
				if src[3].Pix != nil {
					c.A = round(src[3].Row(row)[i])
				}
				set(origin.X+x+i, origin.Y+y+row, c)
			}
		}
	}
}
