package filter_test

import (
	"bytes"
	"image"
	"image/draw"
	"math"
	"os"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/testimages"
)

func floats(img *image.Gray16) *floatimage.Image {
	out := floatimage.New(img.Rect, 1)
	for i := range out.Pix {
		out.Pix[i] = float32(img.Gray16At(i%img.Rect.Dx(), i/img.Rect.Dx()).Y) / 65535
	}
	return out
}

// A float picture always takes the exact bands.
func TestQuickBandsAreLostInTheNoiseThatRemains(t *testing.T) {
	clean := image.NewGray16(image.Rect(0, 0, 120, 90))
	draw.Draw(clean, clean.Rect, testimages.GreyPhoto(120, 90, 6), image.Point{}, draw.Src)
	eachDenoiser(t, func(t *testing.T, f *filter.Filter) {
		for _, sigma := range []float64{1, 5, 40} {
			f, noisy := must(f.WithParam("sigma-override", sigma)), testimages.Noise(sigma)(clean, 1).(*image.Gray16)
			quick, exact := floats(must(f.Apply(t.Context(), noisy)).(*image.Gray16)), must(f.Apply(t.Context(), floats(noisy))).(*floatimage.Image)
			var between, remaining float64
			for i, truth := range floats(clean).Pix {
				v := min(max(exact.Pix[i], 0), 1)
				between, remaining = between+math.Pow(float64(quick.Pix[i]-v), 2), remaining+math.Pow(float64(v-truth), 2)
			}
			if between > remaining/100 {
				t.Errorf("at σ = %g, quick bands add %.1f%% to the squared error", sigma, 100*between/remaining)
			}
		}
	})
}

// The other stored models are tried on floats, which never run quick. Never rewrite these files.
func TestAStoredQuickModelGivesTheSameResult(t *testing.T) {
	const prefix = "testdata/quick/v1-denoise"
	f := must(filter.Load(bytes.NewReader(must(os.ReadFile(prefix + ".ssvr")))))
	got := must(f.Apply(t.Context(), must(imagefile.Open(prefix+"-before.png")).Image))
	want := must(imagefile.Open(prefix + "-after.png")).Image
	if most, agreement := largestDifference(got, want)/257, psnr(got, want); most > 1 || agreement < 60 {
		t.Errorf("it is off by up to %d levels, and agrees to %.1f dB", most, agreement)
	}
}
