package bench

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/testimages"
)

// BenchmarkPNG times our encoder, on one thread, beside image/png's.
func BenchmarkPNG(b *testing.B) {
	const w, h = 1200, 800
	filtered := func(model string, img image.Image) image.Image {
		return must(must(filter.Builtin(model)).Apply(b.Context(), img))
	}
	page := testimages.PrintedPage(w, h, 300, 1).Shaded(2).Scan
	for _, c := range []struct {
		name string
		image.Image
	}{
		{"noisy", noisy(w, h)}, {"denoised", filtered("denoise", noisy(w, h))},
		{"chart", testimages.Chart(w, h, 1)}, {"scan", page}, {"binarized", filtered("binarize", page)},
	} {
		var ours, stock bytes.Buffer
		perMegapixel(b, c.name+"/ssvr", c, func() {
			ours.Reset()
			must(0, imagefile.Encoder{Threads: 1}.Encode(&ours, "png", imagefile.Picture{Image: c.Image}))
		})
		perMegapixel(b, c.name+"/stock", c, func() {
			stock.Reset()
			must(0, png.Encode(&stock, c.Image))
		})
		b.Logf("%s: our file is %.2f times the size", c.name, float64(ours.Len())/float64(stock.Len()))
	}
}
