package filter_test

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/testimages"
)

func TestBinarizeKeepsTextAndNothingElse(t *testing.T) {
	f := must(filter.Builtin("binarize"))
	for i, dpi := range []float64{150, 300, 600, 2000} {
		seed := uint64(1000 + i) // not one that it was trained on
		plain := testimages.PrintedPage(640, 480, dpi, seed)
		for name, p := range map[string]testimages.Page{"plain": plain, "spoiled": plain.Backed(plain, seed).Shaded(seed).Framed(seed)} {
			if name == "spoiled" && dpi > 600 {
				continue
			}
			yellowed := image.NewRGBA(p.Scan.Rect)
			for i, v := range p.Scan.Pix {
				copy(yellowed.Pix[4*i:], []byte{v, v - v/10, v - v/4, 255})
			}
			out := must(f.Apply(t.Context(), yellowed)).(*image.Gray)
			var both, either float64
			for i, ink := range p.Ink.Pix {
				for _, v := range [2]byte{ink, out.Pix[i]} {
					either += float64(1 - v/128)
				}
				both += float64(1 - max(ink, out.Pix[i])/128)
			}
			if got := 2 * both / either; !(got > 0.85) {
				t.Errorf("%s at %v dpi: F is %.2f", name, dpi, got)
			}
		}
	}
}

func TestBinarizeLeavesABlankPageBlank(t *testing.T) {
	f := must(filter.Builtin("binarize"))
	scan := image.NewGray(image.Rect(0, 0, 400, 300))
	draw.Draw(scan, image.Rect(6, 25, 400, 230), image.NewUniform(color.Gray{Y: 225}), image.Point{}, draw.Src)
	for name, page := range map[string]image.Image{
		"white":   &image.Gray{Pix: slices.Repeat([]byte{255}, 900), Stride: 30, Rect: image.Rect(0, 0, 30, 30)},
		"margins": testimages.Noise(3)(scan, 1),
		"stained": testimages.BlankPage(400, 300, 1001).Shaded(1).Scan,
	} {
		if darkest := slices.Min(must(f.Apply(t.Context(), page)).(*image.Gray).Pix); darkest < 128 || name == "white" && darkest < 255 {
			t.Errorf("%s: a pixel is %d", name, darkest)
		}
	}
}
