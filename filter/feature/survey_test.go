package feature_test

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"testing"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/testimages"
)

func channels(t *testing.T, img image.Image, names ...string) []feature.Plane {
	out := pixels.Layers(new(kernels.Buffer), len(names), img.Bounds().Dx(), img.Bounds().Dy())
	for i, name := range names {
		pixels.Channels[name].Mix(out[i], planes(t, img))
	}
	return out
}

func survey(m feature.Map, in []feature.Plane) []float32 {
	return m.(feature.Survey).Survey(in[0].W, in[0].H, func(x, y, w, h int) (views []feature.Plane) {
		for _, p := range in {
			views = append(views, p.View(x, y, w, h))
		}
		return views
	})
}

// greyRamp has every tone but the darkest and the lightest, and no detail.
func greyRamp(w, h int) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, w, h))
	for i := range img.Pix {
		img.Pix[i] = byte(40 + 176*(i/w)/h)
	}
	return img
}

// dct returns one coefficient of the n×n block at (x, y).
func dct(p feature.Plane, x, y, n, dilation, horizontal, vertical int) (sum float64) {
	for j, down := range kernels.DCT(n, vertical, 1) {
		for i, across := range kernels.DCT(n, horizontal, 1) {
			sum += float64(across * down * p.Row(y + j*dilation)[x+i*dilation])
		}
	}
	return sum
}

func TestNoiseSpectrumMatchesTheNoiseThatWasAdded(t *testing.T) {
	m, clean := newMap(t, "noise-spectrum", `{}`), greyRamp(240, 240)
	for _, c := range []struct {
		grain       testimages.Grain
		kind        float32
		least, most float64 // of the estimate over the truth
	}{
		{testimages.Grain{Luma: 4}, 0, 0.9, 1.1},
		{testimages.Grain{Luma: 20}, 0, 0.9, 1.1},
		{testimages.Grain{Luma: 12, LumaBlur: 0.8}, 1, 0.85, 1.5},
	} {
		in := channels(t, testimages.Camera(c.grain)(clean, 1), "l", "u")
		numbers, noise := survey(m, in), channels(t, clean, "l")[0]
		if numbers[1] != c.kind {
			t.Errorf("%+v: the kind is %v, want %v", c.grain, numbers[1], c.kind)
		}
		kernels.Mix(noise, 0, kernels.Scaled{Weight: 1, Plane: in[0]}, kernels.Scaled{Weight: -1, Plane: noise})
		for _, band := range [][3]int{{1, 0, 1}, {1, 1, 1}, {2, 0, 1}, {1, 1, 2}, {3, 0, 2}} {
			var squares float64
			for i := range 1600 {
				squares += math.Pow(dct(noise, i%40*5, i/40*5, 4, band[2], band[0], band[1]), 2) / 1600
			}
			levels := kernels.NewPlane(4, 4)
			m.(feature.Spectrum).Bands(levels, numbers, band[2])
			if ratio := float64(levels.Row(band[1])[band[0]]) / math.Sqrt(squares); !(ratio > c.least && ratio < c.most) {
				t.Errorf("%+v: band %v is %.2f times the truth", c.grain, band, ratio)
			}
		}
	}
}

func TestAShareOfThePictureGivesTheSameNoise(t *testing.T) {
	in := channels(t, testimages.Noise(12)(greyRamp(200, 650), 1), "l", "u")
	for params, want := range map[string]int{`{}`: 40, `{"share": 0.5}`: 20, `{"share": 0}`: 8} {
		pieces := 0
		level := newMap(t, "noise-spectrum", params).(feature.Survey).Survey(200, 650, func(x, y, w, h int) []feature.Plane {
			pieces++
			return []feature.Plane{in[0].View(x, y, w, h), in[1].View(x, y, w, h)}
		})[0]
		if pieces != want || math.Abs(255*float64(level)-12) > 1 {
			t.Errorf("%s reads %d pieces, want %d, and finds %.1f levels", params, pieces, want, 255*level)
		}
	}
}

func TestNoiseWeightFollowsBrightness(t *testing.T) {
	noisy := testimages.Camera(testimages.Grain{Luma: 10, Slope: 2})(greyRamp(240, 240), 1)
	at := feature.Place{Numbers: survey(newMap(t, "noise-spectrum", `{}`), channels(t, noisy, "l", "u"))}
	brightness, weights := feature.Plane{Pix: []float32{0.25, 0.5, 0.75}, W: 3, H: 1}, kernels.NewPlane(3, 1)
	newMap(t, "noise-weight", `{}`).(feature.Informed).FillAt(weights, []feature.Plane{brightness}, at, new(kernels.Buffer))
	for i, want := range []float64{10 / math.Sqrt2, 10, 10 * math.Sqrt2} {
		if got := float64(255 * at.Numbers[0] / weights.Pix[i]); math.Abs(got/want-1) > 0.15 {
			t.Errorf("at %v the noise is %.1f, want %.1f", brightness.Pix[i], got, want)
		}
	}
}

func TestOverrideIsTheNoiseOfEachPrimary(t *testing.T) {
	m := newMap(t, "noise-spectrum", `{"sigma-override": 12}`)
	for img, want := range map[image.Image]map[string]float64{
		testimages.Photo(64, 64, 1):     {"g": 12, "l": 12 / math.Sqrt(3), "u": 12 / math.Sqrt2},
		testimages.Photo(9, 9, 1):       {"g": 12, "l": 12 / math.Sqrt(3)},
		testimages.GreyPhoto(64, 64, 1): {"g": 12, "l": 12, "u": 0},
	} {
		numbers := survey(m, channels(t, img, "l", "u"))
		for channel, sigma := range want {
			if got := 255 * numbers[m.(feature.ByChannel).Start(channel)]; math.Abs(float64(got)-sigma) > 1e-3 {
				t.Errorf("%T %v: %s has %v, want %v", img, img.Bounds(), channel, got, sigma)
			}
		}
	}
}

func TestJPEGGridIsFoundInACroppedPicture(t *testing.T) {
	m := newMap(t, "jpeg-grid", `{}`)
	for i, quality := range []int{5, 10, 30, 50, 75} {
		left, top := 3*i%8, 5*i%8
		compressed := testimages.JPEG(quality)(testimages.Noise(4)(testimages.Photo(200, 200, uint64(i)), 1), 0)
		cropped := image.NewRGBA(image.Rect(0, 0, 190, 190))
		draw.Draw(cropped, cropped.Rect, compressed, image.Pt(left, top), draw.Src)
		numbers := survey(m, channels(t, cropped, "y"))
		if got, want := fmt.Sprint(numbers[2:4]), fmt.Sprint([]int{-left & 7, -top & 7}); got != want || numbers[1] > 1 {
			t.Errorf("quality %d: column and row are %s, want %s", quality, got, want)
		}
		// The first horizontal frequency has 11 in the standard's table, which libjpeg and Go scale alike.
		scale := 200 - 2*quality
		if quality < 50 {
			scale = 5000 / quality
		}
		if got, want := 255*numbers[4+8], float32((11*scale+50)/100); math.Abs(float64(got-want)) > 1.01 {
			t.Errorf("quality %d: the step is %v, want %v", quality, got, want)
		}
	}
	for _, img := range []image.Image{testimages.Photo(200, 200, 1), testimages.Chart(200, 200, 1), greyRamp(99, 99), greyRamp(3, 30)} {
		if numbers := survey(m, channels(t, img, "y")); numbers[0] != 0 || numbers[1] != 2 {
			t.Errorf("%T %v has a grid: %v", img, img.Bounds(), numbers[:4])
		}
	}
}

func TestJPEGMapsMatchABlockByBlockTransform(t *testing.T) {
	const radius = 7
	at := feature.Place{X: -3, Y: 21, Numbers: []float32{0.1, 0, 6, 1}}
	for i := range 64 {
		at.Numbers = append(at.Numbers, 0.05+0.004*float32(i))
	}
	dst := kernels.NewPlane(19, 10)
	in := planes(t, testimages.Noise(40)(testimages.Photo(dst.W+2*radius, dst.H+2*radius, 1), 1))
	for name, change := range map[string]func(first, last, step float64) float64{
		"jpeg-excess": func(_, c, step float64) float64 { return c - min(max(c, -step/2), step/2) },
		"jpeg-lost":   func(source, c, step float64) float64 { return c * max(0, 1-math.Abs(source/step)) },
	} {
		m := newMap(t, name, `{}`).(feature.Informed)
		used := in[:m.Inputs()-1]
		m.FillAt(dst, used, at, new(kernels.Buffer))
		for y := range dst.H {
			for x, got := range dst.Row(y) {
				i, j, want := (at.X+x-6)&7, (at.Y+y-1)&7, 0.0
				for band, step := range at.Numbers[4:] {
					of := func(p feature.Plane) float64 { return dct(p, radius+x-i, radius+y-j, 8, 1, band/8, band%8) }
					want += change(of(used[0]), of(used[len(used)-1]), float64(step)) * float64(kernels.DCT(8, band/8, 1)[i]*kernels.DCT(8, band%8, 1)[j])
				}
				if math.Abs(float64(got)-want) > 1e-5 {
					t.Fatalf("%s at (%d, %d) is %v, want %v", name, x, y, got, want)
				}
			}
		}
	}
}
