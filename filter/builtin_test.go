package filter_test

import (
	"image"
	"image/color"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/testimages"
)

func gain(t *testing.T, f *filter.Filter, spoiled, clean image.Image) float64 {
	return psnr(must(f.Apply(t.Context(), spoiled)), clean) - psnr(spoiled, clean)
}

func eachDenoiser(t *testing.T, test func(*testing.T, *filter.Filter)) {
	for _, name := range []string{"denoise-fast", "denoise", "denoise-best"} {
		if name == "denoise-fast" || !testing.Short() {
			t.Run(name, func(t *testing.T) { test(t, must(filter.Builtin(name))) })
		}
	}
}

func TestDenoisersFindEveryKindOfNoise(t *testing.T) {
	camera := testimages.Camera(testimages.Grain{Luma: 5, LumaBlur: 0.5, Chroma: 6, ChromaBlur: 1.5, Slope: -1})
	// At full size, a camera's picture is softer than a generated one.
	small, colour, grey := testimages.Photo(60, 45, 1), image.NewRGBA(image.Rect(0, 0, 240, 180)), image.NewGray(image.Rect(0, 0, 240, 180))
	draw.CatmullRom.Scale(colour, colour.Rect, small, small.Rect, draw.Src, nil)
	draw.Draw(grey, grey.Rect, colour, image.Point{}, draw.Src)
	eachDenoiser(t, func(t *testing.T, f *filter.Filter) {
		for name, c := range map[string]struct {
			spoil testimages.Degradation
			gain  float64
		}{
			"white 8":    {testimages.Noise(8), 6},
			"white 50":   {testimages.Noise(50), 10},
			"correlated": {testimages.Camera(testimages.Grain{Luma: 10, LumaBlur: 0.7, Chroma: 14, ChromaBlur: 0.7}), 2},
			"by tone":    {testimages.Camera(testimages.Grain{Luma: 8, Chroma: 12, Slope: 2}), 6},
			"camera":     {func(img image.Image, seed uint64) image.Image { return testimages.JPEG(92)(camera(img, seed), 0) }, 2},
		} {
			for _, clean := range []image.Image{colour, grey} {
				if got := gain(t, f, c.spoil(clean, 1), clean); got < c.gain {
					t.Errorf("%s: %T gains %.1f dB, want %g", name, clean, got, c.gain)
				}
			}
		}
	})
}

func TestDenoisersLeaveCleanPicturesAlone(t *testing.T) {
	screenshot, weave := image.NewRGBA(image.Rect(0, 0, 200, 150)), image.NewGray(image.Rect(0, 0, 96, 96))
	draw.Draw(screenshot, screenshot.Rect, image.White, image.Point{}, draw.Src)
	for y := 12; y < 150; y += 12 {
		(&font.Drawer{Dst: screenshot, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(-y%7, y)}).DrawString("Pack my box with five dozen jugs")
	}
	for i := range weave.Pix {
		weave.Pix[i] = byte(110 + 24*((i/96/2+i%96)%2))
	}
	eachDenoiser(t, func(t *testing.T, f *filter.Filter) {
		for name, clean := range map[string]image.Image{
			"screenshot": screenshot, "weave": weave, "chart": testimages.Chart(200, 150, 5000), "photo": testimages.Photo(200, 150, 2),
		} {
			if got := psnr(must(f.Apply(t.Context(), clean)), clean); got < 55 {
				t.Errorf("the %s changes: %.1f dB", name, got)
			}
		}
	})
}

func TestTwelveBitsInSixteenAreDenoisedAsWell(t *testing.T) {
	clean := testimages.GreyPhoto(200, 150, 3)
	noisy := testimages.Noise(20)(clean, 1).(*image.Gray)
	twelve := func(img *image.Gray) image.Image {
		out := image.NewGray16(img.Rect)
		for i, v := range img.Pix {
			out.SetGray16(i%200, i/200, color.Gray16{Y: 16 * uint16(v)})
		}
		return out
	}
	if got, want := gain(t, denoise, twelve(noisy), twelve(clean)), gain(t, denoise, noisy, clean); got < want-0.2 {
		t.Errorf("12 bits gain %.2f dB, and 8 bits %.2f", got, want)
	}
}

func TestStrengthAndTheNoiseOverrideAreMonotonic(t *testing.T) {
	noisy := testimages.Noise(20)(testimages.Photo(80, 60, 4), 1)
	for name, run := range map[string]func(share float64) image.Image{
		"strength": func(share float64) image.Image {
			out, _, _ := denoise.Run(t.Context(), noisy, &filter.Options{Strength: &share})
			return out
		},
		"noise": func(share float64) image.Image {
			return must(must(denoise.WithParam("sigma-override", 20*share)).Apply(t.Context(), noisy))
		},
	} {
		if largestDifference(run(0), noisy) > 0 {
			t.Errorf("a %s of 0 changes the picture", name)
		}
		nearness := 99.0
		for _, share := range []float64{0.25, 0.5, 1, 1.5} {
			next := psnr(run(share), noisy)
			if next >= nearness {
				t.Errorf("%s × %g changes the picture less than the one before", name, share)
			}
			nearness = next
		}
	}
}

func TestDeblockReadsTheQualityAndTheGridFromThePixels(t *testing.T) {
	f, crop := must(filter.Builtin("deblock")), image.Rect(3, 6, 160, 120)
	cropped := func(img image.Image) image.Image {
		return img.(interface {
			SubImage(image.Rectangle) image.Image
		}).SubImage(crop)
	}
	for _, clean := range []image.Image{testimages.Photo(160, 120, 5), testimages.GreyPhoto(160, 120, 5)} {
		for _, quality := range []int{10, 60} {
			if got := gain(t, f, cropped(testimages.JPEG(quality)(clean, 0)), cropped(clean)); got < 1 {
				t.Errorf("%T at quality %d gains %.2f dB", clean, quality, got)
			}
		}
		if largestDifference(must(f.Apply(t.Context(), clean)), clean) > 0 {
			t.Errorf("a %T that was never a JPEG changes", clean)
		}
	}
}
