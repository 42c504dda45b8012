package pixels

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"testing"

	"example.com/ssvr.git/testimages"
)

func TestDrawMatchesPackageDraw(t *testing.T) {
	bounds := image.Rect(3, 1, 40, 6)
	kinds := func() []draw.Image {
		return []draw.Image{image.NewGray(bounds), image.NewGray16(bounds), image.NewRGBA(bounds), image.NewNRGBA(bounds), image.NewRGBA64(bounds), image.NewNRGBA64(bounds)}
	}
	for _, mask := range []image.Image{image.Opaque, image.NewUniform(color.Alpha{A: 150})} {
		for _, src := range kinds() {
			draw.DrawMask(src, bounds, testimages.Photo(40, 9, 1), image.Point{}, mask, image.Point{}, draw.Src)
			for i, got := range kinds() {
				want := kinds()[i]
				Draw(got, src, 2)
				draw.Draw(want, bounds, src, bounds.Min, draw.Src)
				for x := bounds.Min.X; x < bounds.Max.X; x++ {
					_, g, _, a := got.At(x, 4).RGBA()
					_, wantG, _, wantA := want.At(x, 4).RGBA()
					if math.Abs(float64(g)-float64(wantG)) > 300 || a != wantA {
						t.Fatalf("%T onto %T: got %v, want %v", src, got, got.At(x, 4), want.At(x, 4))
					}
				}
			}
		}
	}
}

func TestEverySpaceExpressesEveryChannel(t *testing.T) {
	at := func(c Channel, v [3]float32) float32 {
		return c.Bias + c.Weights[0]*v[0] + c.Weights[1]*v[1] + c.Weights[2]*v[2]
	}
	for _, rgb := range [][3]float32{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}} {
		for name, space := range Spaces {
			own := [3]float32{at(Channels[space.Names[0]], rgb), at(Channels[space.Names[1]], rgb), at(Channels[space.Names[2]], rgb)}
			for channel, c := range Channels {
				if got, want := at(space.Express(c), own), at(c, rgb); math.Abs(float64(got-want)) > 1e-6 {
					t.Errorf("%s of %v in %s is %v, want %v", channel, rgb, name, got, want)
				}
			}
		}
	}
}
