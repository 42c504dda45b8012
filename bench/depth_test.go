package bench

import (
	"image"
	"image/color"
	"runtime"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/testimages"
)

// tiled repeats a stereo scene, which keeps the detail per pixel the same at every size.
func tiled(w, h int) (left, right *image.RGBA, samples *image.Gray16) {
	const across, down = 512, 384
	l, r, disparity := testimages.Stereo(across, down, 1)
	bounds := image.Rect(0, 0, w, h)
	left, right, samples = image.NewRGBA(bounds), image.NewRGBA(bounds), image.NewGray16(bounds)
	for y := range h {
		for x := range w {
			left.SetRGBA(x, y, l.RGBAAt(x%across, y%down))
			right.SetRGBA(x, y, r.RGBAAt(x%across, y%down))
			if x%4 == 2 && y%4 == 2 {
				samples.SetGray16(x, y, color.Gray16{Y: 200*uint16(disparity.GrayAt(x%across, y%down).Y) + uint16((x*x+y*y*y)%61)})
			}
		}
	}
	return left, right, samples
}

// BenchmarkDepth enlarges noisy samples four times, from 0.2 to 8 megapixels.
func BenchmarkDepth(b *testing.B) {
	f := must(filter.Builtin("depth"))
	for _, size := range []image.Point{{512, 384}, {1024, 768}, {1920, 1080}, {3264, 2448}} {
		guide, _, samples := tiled(size.X, size.Y)
		run := func() {
			if _, _, err := f.Run(b.Context(), samples, &filter.Options{With: map[string]image.Image{"guide": guide}}); err != nil {
				b.Fatal(err)
			}
		}
		run() // so that the timed calls find their memory
		perMegapixel(b, "depth", samples, run)
	}
}

// BenchmarkDisparity also reports all the memory that the process has taken, so run it by itself.
func BenchmarkDisparity(b *testing.B) {
	for _, c := range []struct {
		name       string
		w, h, most int
	}{{"80", 512, 384, 80}, {"estimated", 512, 384, 0}, {"256", 1920, 1080, 256}} {
		f := must(filter.Builtin("disparity"))
		if c.most > 0 {
			f = must(f.WithParam("max-disparity", c.most))
		}
		left, right, _ := tiled(c.w, c.h)
		perMegapixel(b, c.name, left, func() {
			if _, _, err := f.Run(b.Context(), left, &filter.Options{With: map[string]image.Image{"right": right}}); err != nil {
				b.Fatal(err)
			}
		})
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.Logf("memory taken from the system: %d MB", memory.Sys/1e6)
}
