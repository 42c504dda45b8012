package pixels

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"example.com/ssvr.git/kernels"
)

// A named value is compared after conversion, which must not round it differently from the pixels.
func TestSiftFindsANamedValueInEveryType(t *testing.T) {
	defer kernels.Use(kernels.Current())
	r := image.Rect(0, 0, 255, 1)
	var greys color.Palette
	for v := range 256 {
		greys = append(greys, color.Gray{Y: uint8(v)})
	}
	for _, img := range []draw.Image{image.NewGray(r), image.NewGray16(r), image.NewRGBA(r), image.NewNRGBA64(r), image.NewPaletted(r, greys)} {
		for x := range r.Dx() {
			img.Set(x, 0, greys[x+1])
		}
		for _, tier := range kernels.Tiers() {
			s, err := Open(img)
			if err != nil || kernels.Use(tier) != nil || s.DetectGrey(t.Context(), 1) != nil {
				t.Fatal(err)
			}
			for x := range r.Dx() {
				var memory Loans
				_, known, _, err := s.Sift(t.Context(), &memory, nil, new(float64(x+1)*s.Peak()/255), 1)
				if err != nil {
					t.Fatal(err)
				}
				row := memory.Plane(r.Dx(), 1)
				known.Read([]Plane{row}, 0, 0)
				if sum, _ := kernels.Inner(Plane{}, row); row.Pix[x] != 0 || sum != 254 {
					t.Fatalf("%T, %v: naming %d leaves it at %g, and %g known", img, tier, x+1, row.Pix[x], sum)
				}
				memory.Repay()
			}
		}
	}
}
