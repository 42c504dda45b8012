package kernels

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"testing"
)

func init() {
	for _, bits := range []int{8, 16} {
		trials[fmt.Sprint("ReadAlpha", bits)] = func(r *rig) { Pixels.Read(r.pixels(4, bits)) }
		trials[fmt.Sprint("WriteAlpha", bits)] = func(r *rig) { Pixels.Write(r.pixels(4, bits)) }
	}
	trials["FromYCbCr"] = func(r *rig) {
		row := func() []byte {
			p, _ := r.pixels(1, 8)
			return p.Pix[len(p.Pix)-r.w:]
		}
		FromYCbCr(r.list(r.w), r.list(r.w), r.list(r.w), row(), row(), row())
	}
}

func TestFromYCbCrMatchesPackageColorOnEveryTierAlike(t *testing.T) {
	var y, cb, cr []byte
	for i := range 18 * 18 * 18 {
		y, cb, cr = append(y, byte(i%18*15)), append(cb, byte(i/18%18*15)), append(cr, byte(i/18/18*15))
	}
	var first []float32
	for _, tier := range Tiers() {
		use(t, tier)
		p := NewPlane(len(y), 3)
		FromYCbCr(p.Row(0), p.Row(1), p.Row(2), y, cb, cr)
		for x := range y {
			r, g, b, _ := color.YCbCr{Y: y[x], Cb: cb[x], Cr: cr[x]}.RGBA()
			for c, want := range []uint32{r, g, b} {
				// Package color scales chroma by 256 and luma by 257.
				if got := p.Row(c)[x]; math.Abs(float64(got)-float64(want)/0xffff) > 1.0/255 {
					t.Fatalf("%v: channel %d of %d %d %d is %v, want %v", tier, c, y[x], cb[x], cr[x], got, float64(want)/0xffff)
				}
			}
		}
		if first == nil {
			first = p.Pix
		}
		if !slices.Equal(p.Pix, first) {
			t.Errorf("%v rounds differently", tier)
		}
	}
}
