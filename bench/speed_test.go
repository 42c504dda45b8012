// Package bench times ssvr through each of its interfaces, beside gift's own filters.
package bench

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"path/filepath"
	"testing"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/cli"
	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/giftfilter"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/loss"
	"example.com/ssvr.git/testimages"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func perMegapixel(b *testing.B, name string, img image.Image, work func()) {
	b.Run(fmt.Sprintf("%s/%dx%d", name, img.Bounds().Dx(), img.Bounds().Dy()), func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			work()
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*img.Bounds().Dx()*img.Bounds().Dy()), "ms/MP")
	})
}

func noisy(w, h int) image.Image { return testimages.Noise(25)(testimages.Photo(w, h, 1), 1) }

func convert(dst draw.Image, src image.Image) image.Image {
	draw.Draw(dst, dst.Bounds(), src, image.Point{}, draw.Src)
	return dst
}

func examples(n, side int, shapes bool) (pairs train.Pairs) {
	for seed := range uint64(n) {
		source, target := testimages.Shapes(side, side, seed)
		if !shapes {
			target = testimages.GreyPhoto(side, side, seed)
			source = testimages.Noise(25)(target, seed).(*image.Gray)
		}
		pairs = append(pairs, train.Example{Source: source, Target: target})
	}
	return pairs
}

// BenchmarkInterfaces runs the built-in denoiser on colour pictures.
func BenchmarkInterfaces(b *testing.B) {
	f := must(filter.Builtin("denoise"))
	for _, img := range []image.Image{noisy(96, 96), noisy(700, 500), noisy(3000, 2000)} {
		dst := image.NewNRGBA(img.Bounds())
		in, out := filepath.Join(b.TempDir(), "in.png"), filepath.Join(b.TempDir(), "out.png")
		if err := imagefile.Save(in, imagefile.Picture{Image: img}); err != nil {
			b.Fatal(err)
		}
		perMegapixel(b, "Apply", img, func() { must(f.Apply(b.Context(), img)) })
		perMegapixel(b, "gift", img, func() { gift.New(giftfilter.New(f)).Draw(dst, img) })
		perMegapixel(b, "CLI", img, func() {
			if cli.Run(b.Context(), []string{in, out}, io.Discard, b.Output()) != 0 {
				b.FailNow()
			}
		})
		perMegapixel(b, "gift.GaussianBlur", img, func() { gift.New(gift.GaussianBlur(1.5)).Draw(dst, img) })
	}
}

// BenchmarkImageTypes runs the cheapest recipe, where conversion shows most.
func BenchmarkImageTypes(b *testing.B) {
	model, _, err := train.Fit(b.Context(), examples(4, 96, false), train.Options{Recipe: must(recipe.Builtin("photo-fast"))})
	if err != nil {
		b.Fatal(err)
	}
	f, src := must(filter.New(model)), noisy(1500, 1000)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, src, nil); err != nil {
		b.Fatal(err)
	}
	for _, img := range []image.Image{
		convert(image.NewGray(src.Bounds()), src), convert(image.NewGray16(src.Bounds()), src),
		src, convert(image.NewNRGBA64(src.Bounds()), src), must(jpeg.Decode(&file)),
	} {
		perMegapixel(b, fmt.Sprintf("%T", img)[len("*image."):], img, func() { must(f.Apply(b.Context(), img)) })
	}
	dst := image.NewNRGBA(src.Bounds())
	perMegapixel(b, "gift", src, func() { gift.New(giftfilter.New(f)).Draw(dst, src) })
	perMegapixel(b, "gift,twice", src, func() { gift.New(giftfilter.New(f), giftfilter.New(f)).Draw(dst, src) })
}

// BenchmarkLosses trains each recipe with each loss.
func BenchmarkLosses(b *testing.B) {
	for _, name := range []string{"photo-fast", "photo", "mask", "paper-binary"} {
		r := must(recipe.Builtin(name))
		pairs := examples(20, 128, r.Output() == recipe.Mask)
		for _, spec := range []string{"sphere", "squared", "huber", "cube", "l1", "quantile:tau=0.9", "hinge"} {
			if spec == "hinge" && r.Output() != recipe.Mask {
				continue
			}
			b.Run(name+"/"+spec, func(b *testing.B) {
				for b.Loop() {
					if _, _, err := train.Fit(b.Context(), pairs, train.Options{Recipe: r, Loss: must(loss.Parse(spec))}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
