package score_test

import (
	"image"
	"math"
	"testing"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/testimages"
)

func row(pix ...byte) *image.Gray {
	return &image.Gray{Pix: pix, Stride: len(pix), Rect: image.Rect(0, 0, len(pix), 1)}
}

func TestScoresByHand(t *testing.T) {
	depths := &floatimage.Image{Pix: []float32{10, 21, 99, 43}, Stride: 4, Channels: 1, Rect: image.Rect(0, 0, 4, 1)}
	for want, c := range map[string]struct {
		result, target image.Image
		score.Options
	}{
		"MSE 0.02, MAE 0.1, PSNR 16.99 dB":                   {result: row(0, 102), target: row(0, 51)},
		"MSE 0, MAE 0, PSNR 100.00 dB":                       {row(9, 102), row(9, 51), score.Options{Weights: row(255, 0)}},
		"MSE 0.2, MAE 0.2, PSNR 6.99 dB, F-measure 66.67%":   {result: row(0, 255, 255, 255, 255), target: row(0, 0, 255, 255, 255)},
		"MSE 0.25, MAE 0.25, PSNR 6.02 dB, F-measure 66.67%": {result: row(255, 255, 0, 0), target: row(255, 0, 0, 0)},
		"MSE 3.333, MAE 1.333, bad pixels 33.33%":            {depths, row(10, 20, 0, 40), score.Options{Kind: recipe.Depth}},
	} {
		if got, err := score.Compare(c.result, c.target, c.Options); err != nil || got.String() != want {
			t.Errorf("got %v, want %s: %v", got, want, err)
		}
	}
}

func TestSSIMMatchesItsDefinition(t *testing.T) {
	const w, h = 30, 150 // several bands
	clean := testimages.GreyPhoto(w, h, 1)
	noisy, weights := testimages.Noise(20)(clean, 1).(*image.Gray), image.NewGray(clean.Rect)
	for i := range weights.Pix {
		if i != 70*w+4 {
			weights.Pix[i] = 255
		}
	}
	var sum, windows float64
	for corner := range w * (h - 10) {
		var total, a, b, aa, bb, ab float64
		usable := corner%w < w-10
		for k := 0; k < 121 && usable; k++ {
			i, g := corner+k/11*w+k%11, math.Exp(-float64((k/11-5)*(k/11-5)+(k%11-5)*(k%11-5))/4.5)
			x, y := float64(noisy.Pix[i]), float64(clean.Pix[i])
			total, a, b, aa, bb, ab, usable = total+g, a+g*x, b+g*y, aa+g*x*x, bb+g*y*y, ab+g*x*y, weights.Pix[i] > 0
		}
		if usable {
			a, b = a/total, b/total
			const c1, c2 = 2.55 * 2.55, 7.65 * 7.65
			sum += (2*a*b + c1) * (2*(ab/total-a*b) + c2) / ((a*a + b*b + c1) * ((aa+bb)/total - a*a - b*b + c2))
			windows++
		}
	}
	got, err := score.Compare(noisy, clean, score.Options{Weights: weights})
	if err != nil || math.Abs(*got.SSIM-sum/windows) > 1e-5 {
		t.Errorf("got %v, want %.5f: %v", got, sum/windows, err)
	}
}
