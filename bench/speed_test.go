// Package bench times what command speed does not: each type of image, each loss and the PNG encoder.
package bench

import (
	"fmt"
	"image"
	"image/draw"
	"testing"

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
