package bench

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/jpeg"
	"testing"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/giftfilter"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
)

// BenchmarkWaysIn runs the cheapest recipe, where the cost of getting pixels in and out shows
// most, on each type of image and through each call. Compare with Apply/NRGBA.
func BenchmarkWaysIn(b *testing.B) {
	model, _, err := train.Fit(b.Context(), examples(4, 96, false), train.Options{Recipe: must(recipe.Builtin("photo-fast"))})
	if err != nil {
		b.Fatal(err)
	}
	f, src := must(filter.New(model)), noisy(1500, 1000)
	r := src.Bounds()
	var file bytes.Buffer
	if err := jpeg.Encode(&file, src, nil); err != nil {
		b.Fatal(err)
	}
	through := func(dst draw.Image, mask image.Image) image.Image {
		draw.DrawMask(dst, r, src, image.Point{}, mask, image.Point{}, draw.Src)
		return dst
	}
	grey, faint := convert(image.NewGray(r), src), image.NewUniform(color.Alpha{A: 200})
	for _, c := range []struct {
		name string
		image.Image
	}{
		{"NRGBA", src},
		{"NRGBA64", convert(image.NewNRGBA64(r), src)},
		{"YCbCr", must(jpeg.Decode(&file))},
		{"CMYK", convert(image.NewCMYK(r), src)},
		{"Paletted", &image.Paletted{Pix: grey.(*image.Gray).Pix, Stride: r.Dx(), Rect: r, Palette: palette.Plan9}},
		{"translucent NRGBA", through(image.NewNRGBA(r), faint)},
		{"translucent RGBA", through(image.NewRGBA(r), faint)},
		{"cut-out NRGBA", through(image.NewNRGBA(r), r.Inset(200))},
		{"other type", struct{ *image.NRGBA }{src.(*image.NRGBA)}},
		{"Gray", grey},
		{"Gray16", convert(image.NewGray16(r), src)},
		{"grey in RGBA", convert(image.NewRGBA(r), grey)},
	} {
		perMegapixel(b, "Apply/"+c.name, src, func() { must(f.Apply(b.Context(), c.Image)) })
	}

	dst, deep, adapter := image.NewNRGBA(r), image.NewNRGBA64(r), giftfilter.New(f)
	adapter.OnError = func(err error) { b.Fatal(err) }
	perMegapixel(b, "Draw", src, func() { must(0, f.Draw(b.Context(), dst, src, nil)) })
	perMegapixel(b, "Draw in place", src, func() { must(0, f.Draw(b.Context(), dst, dst, nil)) })
	perMegapixel(b, "Chain of two", src, func() { must(0, filter.Chain{f, f}.Draw(b.Context(), dst, src, nil)) })
	perMegapixel(b, "gift", src, func() { gift.New(adapter).Draw(dst, src) })
	perMegapixel(b, "gift to NRGBA64", src, func() { gift.New(adapter).Draw(deep, src) })
}
