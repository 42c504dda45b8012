package testimages

import (
	"image"
	"image/color"
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestASeedFixesAPicture(t *testing.T) {
	for name, draw := range map[string]func(w, h int, seed uint64) image.Image{
		"Photo":  func(w, h int, seed uint64) image.Image { return Photo(w, h, seed) },
		"Chart":  func(w, h int, seed uint64) image.Image { return Chart(w, h, seed) },
		"Shapes": func(w, h int, seed uint64) image.Image { noisy, _ := Shapes(w, h, seed); return noisy },
		"Stereo": func(w, h int, seed uint64) image.Image { _, right, _ := Stereo(w, h, seed); return right },
	} {
		if !reflect.DeepEqual(draw(50, 40, 1), draw(50, 40, 1)) || reflect.DeepEqual(draw(50, 40, 1), draw(50, 40, 2)) || draw(1, 1, 1).Bounds().Empty() {
			t.Errorf("%s does not follow its seed", name)
		}
	}
}

func TestNoiseHasItsDeviation(t *testing.T) {
	flat := image.NewGray(image.Rect(0, 0, 200, 200))
	for i := range flat.Pix {
		flat.Pix[i] = 128
	}
	squares := 0.0
	for _, v := range Noise(25)(flat, 1).(*image.Gray).Pix {
		squares += (float64(v) - 128) * (float64(v) - 128)
	}
	if got := math.Sqrt(squares / 40000); math.Abs(got-25) > 0.3 || flat.Pix[0] != 128 {
		t.Errorf("got %.2f", got)
	}
}

func TestDegradationsKeepTypeBoundsAndTransparency(t *testing.T) {
	bounds := image.Rect(3, 4, 30, 20)
	d, err := ParseDegradation("Noise: 10-20, specks:5,jpeg:50")
	if err != nil {
		t.Fatal(err)
	}
	faint := image.NewNRGBA(bounds)
	faint.SetNRGBA(5, 5, color.NRGBA{9, 9, 9, 77})
	for _, img := range []image.Image{image.NewGray(bounds), image.NewGray16(bounds), faint, image.NewNRGBA64(bounds)} {
		got := d(img, 1)
		_, _, _, alpha := got.At(5, 5).RGBA()
		_, _, _, want := img.At(5, 5).RGBA()
		if reflect.TypeOf(got) != reflect.TypeOf(img) || got.Bounds() != bounds || alpha != want || !reflect.DeepEqual(got, d(img, 1)) {
			t.Errorf("%T gives %T of %v, with alpha %d", img, got, got.Bounds(), alpha)
		}
	}
}

func FuzzParseDegradation(f *testing.F) {
	for _, spec := range []string{"noise:25", "jpeg:0", "noise:9-1", "noise:NaN", "noise", "blur:1", "specks:1,"} {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		d, err := ParseDegradation(spec)
		if err != nil && !strings.Contains(err.Error(), "degradation") || err == nil && d(Photo(3, 2, 1), 1).Bounds().Dx() != 3 {
			t.Errorf("%q: %v", spec, err)
		}
	})
}
