package pixels

import (
	"flag"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/testimages"
)

// Properties get the same cases on every run, unless -rapid.seed asks for others.
var _ = flag.Set("rapid.seed", "1")

// randomAlpha returns a picture whose pixels each have a colour of their own, and of which
// some rectangles and specks are hidden.
func randomAlpha(t *rapid.T) *image.NRGBA {
	w, h := rapid.IntRange(1, 150).Draw(t, "w"), rapid.IntRange(1, 110).Draw(t, "h")
	img, random := image.NewNRGBA(image.Rect(0, 0, w, h)), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for i := range w * h {
		img.SetNRGBA(i%w, i/w, color.NRGBA{uint8(i % w), uint8(i / w), 0, uint8(random.IntN(256))})
	}
	for range random.IntN(8) {
		r := image.Rect(random.IntN(2*w)-w/2, random.IntN(2*h)-h/2, random.IntN(2*w)-w/2, random.IntN(2*h)-h/2)
		draw.Draw(img, r, image.Transparent, image.Point{}, draw.Src)
	}
	for i := 0; i < len(img.Pix); i += 4 {
		if img.Pix[i+3] == 0 {
			img.Pix[i+2] = 255
		}
	}
	return img
}

func TestHiddenPixelsReadAsVisibleOnesWhateverTheRectangle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		img := randomAlpha(t)
		s, err := Open(img)
		if err != nil {
			t.Fatal(err)
		}
		x, y := rapid.IntRange(0, s.W-1).Draw(t, "x"), rapid.IntRange(0, s.H-1).Draw(t, "y")
		whole := Layers(new(kernels.Buffer), 3, s.W, s.H)
		part := Layers(new(kernels.Buffer), 3, rapid.IntRange(1, s.W-x).Draw(t, "across"), rapid.IntRange(1, s.H-y).Draw(t, "down"))
		s.ReadVisible(whole, 0, 0)
		s.ReadVisible(part, x, y)
		for c, p := range part {
			for row := range p.H {
				if !slices.Equal(p.Row(row), whole[c].Row(y + row)[x:x+p.W]) {
					t.Fatalf("row %d differs", y+row)
				}
			}
		}
		for i := range s.W * s.H {
			at := image.Pt(i%s.W, i/s.W)
			from := image.Pt(int(255*whole[0].Row(at.Y)[at.X]+0.5), int(255*whole[1].Row(at.Y)[at.X]+0.5))
			if whole[2].Row(at.Y)[at.X] != 0 || img.NRGBAAt(at.X, at.Y).A != 0 && from != at {
				t.Fatalf("%v reads as %v, or as a hidden pixel", at, from)
			}
		}
	})
}

func TestThePatchIsTheLargestVisibleRectangle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const w, h = 7, 6
		img := &image.Alpha{Pix: rapid.SliceOfN(rapid.SampledFrom([]byte{9, 255, 100, 0}), w*h, w*h).Draw(t, "alpha"), Stride: w, Rect: image.Rect(0, 0, w, h)}
		visible := func(r image.Rectangle) (n int) {
			for y := r.Min.Y; y < r.Max.Y; y++ {
				if slices.Contains(img.Pix[y*w:][r.Min.X:r.Max.X], 0) {
					return 0
				}
			}
			return r.Dx() * r.Dy()
		}
		want := 0
		for i := range w * h * w * h {
			want = max(want, visible(image.Rect(i%w, i/w%h, i/(w*h)%w+1, i/(w*h*w)+1)))
		}
		if s, err := Open(img); err != nil || s.Alpha && visible(s.patch) != want {
			t.Fatalf("got %v, want an area of %d: %v", s.patch, want, err)
		}
	})
}

func TestEachOrientationPutsTheFirstRowAndColumnWhereEXIFSays(t *testing.T) {
	const w, h = 70, 3
	photo := testimages.Photo(w, h, 1)
	for _, img := range []draw.Image{image.NewNRGBA(photo.Rect), image.NewGray16(photo.Rect), image.NewPaletted(photo.Rect, palette.WebSafe)} {
		draw.Draw(img, photo.Rect, photo, image.Point{}, draw.Src)
		for i := range w * h {
			x, y := i%w, i/w
			for orientation, to := range map[int]image.Point{
				1: {x, y}, 2: {w - 1 - x, y}, 3: {w - 1 - x, h - 1 - y}, 4: {x, h - 1 - y},
				5: {y, x}, 6: {h - 1 - y, x}, 7: {h - 1 - y, w - 1 - x}, 8: {y, w - 1 - x},
			} {
				if out, err := Orient(img, orientation); err != nil || straight(out.At(to.X, to.Y)) != straight(img.At(x, y)) {
					t.Fatalf("%T at orientation %d: (%d, %d) is not at %v: %v", img, orientation, x, y, to, err)
				}
			}
		}
	}
}

func TestTheLargestImageIsAllowedAndCanBeAddressed(t *testing.T) {
	if err := CheckSize(25_000, 20_000); (err == nil) != (bits.UintSize == 64) {
		t.Errorf("500 megapixels: %v", err)
	}
	if CheckSize(maxSide, maxPixels/maxSide) != nil || CheckSize(maxSide, maxPixels/maxSide+1) == nil || CheckSize(maxSide+1, 1) == nil {
		t.Error("the limits are not where they are said to be")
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
