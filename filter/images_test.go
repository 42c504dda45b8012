package filter_test

import (
	"encoding/json"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/testimages"
)

// Properties get the same cases on every run, unless -rapid.seed asks for others.
var _ = flag.Set("rapid.seed", "1")

// boxBlur returns a filter that takes the mean of a square.
func boxBlur(size int, colour bool) *filter.Filter {
	r := &recipe.Recipe{
		Maps:   map[string]recipe.Map{"mean": {Feature: "box", Of: []string{recipe.Source}, Params: map[string]json.RawMessage{"size": must(json.Marshal(size))}}},
		Stages: []recipe.Stage{{Fresh: true, Terms: []recipe.Term{{Carrier: "mean"}}}},
	}
	return must(filter.New(newModel(r, colour, func() float32 { return 1 })))
}

var blurs = []*filter.Filter{boxBlur(3, false), boxBlur(3, true)}

type foreignCanvas struct{ draw.Image }

var somePalette = color.Palette{color.NRGBA{9, 99, 199, 0}, color.White, color.NRGBA{200, 10, 60, 130}, color.RGBA{20, 70, 0, 90}, color.Gray{77}, color.RGBA{0, 200, 90, 255}}

// canvases make each type of image that can be drawn on.
var canvases = map[string]func(image.Rectangle) draw.Image{
	"Gray":            func(r image.Rectangle) draw.Image { return image.NewGray(r) },
	"Gray16":          func(r image.Rectangle) draw.Image { return image.NewGray16(r) },
	"RGBA":            func(r image.Rectangle) draw.Image { return image.NewRGBA(r) },
	"RGBA64":          func(r image.Rectangle) draw.Image { return image.NewRGBA64(r) },
	"NRGBA":           func(r image.Rectangle) draw.Image { return image.NewNRGBA(r) },
	"NRGBA64":         func(r image.Rectangle) draw.Image { return image.NewNRGBA64(r) },
	"Alpha":           func(r image.Rectangle) draw.Image { return image.NewAlpha(r) },
	"Alpha16":         func(r image.Rectangle) draw.Image { return image.NewAlpha16(r) },
	"CMYK":            func(r image.Rectangle) draw.Image { return image.NewCMYK(r) },
	"Paletted":        func(r image.Rectangle) draw.Image { return image.NewPaletted(r, somePalette) },
	"float grey":      func(r image.Rectangle) draw.Image { return floatimage.New(r, 1) },
	"float colour":    func(r image.Rectangle) draw.Image { return floatimage.New(r, 3) },
	"foreign NRGBA":   func(r image.Rectangle) draw.Image { return foreignCanvas{image.NewNRGBA(r)} },
	"foreign NRGBA64": func(r image.Rectangle) draw.Image { return struct{ *image.NRGBA64 }{image.NewNRGBA64(r)} },
	"foreign RGBA":    func(r image.Rectangle) draw.Image { return struct{ *image.RGBA }{image.NewRGBA(r)} },
}

var canvasNames = slices.Sorted(maps.Keys(canvases))

func anyRectangle(t *rapid.T) image.Rectangle {
	size := image.Pt(rapid.IntRange(1, 50).Draw(t, "w"), rapid.IntRange(1, 9).Draw(t, "h"))
	return image.Rectangle{Max: size}.Add(image.Pt(rapid.IntRange(-20, 9).Draw(t, "x"), rapid.IntRange(-6, 3).Draw(t, "y")))
}

func seeded(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

func eachPoint(r image.Rectangle, visit func(x, y int)) {
	for i := range r.Dx() * r.Dy() {
		visit(r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx())
	}
}

func subImage(img image.Image, r image.Rectangle) image.Image {
	if m, ok := img.(interface {
		SubImage(image.Rectangle) image.Image
	}); ok {
		return m.SubImage(r)
	}
	return img
}

// anyImage returns a random image of any type, often cut from a larger one. Each pixel has
// one of the given alphas, if the type allows.
func anyImage(t *rapid.T, alphas ...uint16) image.Image {
	r, random := anyRectangle(t), seeded(t)
	whole := r.Inset(-random.IntN(4))
	alpha := func() uint16 { return alphas[random.IntN(len(alphas))] }
	name := rapid.SampledFrom(append([]string{"YCbCr", "NYCbCrA"}, canvasNames...)).Draw(t, "type")
	if canvas := canvases[name]; canvas != nil {
		img := canvas(whole)
		eachPoint(whole, func(x, y int) {
			img.Set(x, y, color.NRGBA64{uint16(random.Uint32()), uint16(random.Uint32()), uint16(random.Uint32()), alpha()})
			if m, ok := img.(*image.Paletted); ok && !slices.Contains(alphas, 0) {
				m.SetColorIndex(x, y, max(m.ColorIndexAt(x, y), 1))
			}
		})
		return subImage(img, r)
	}
	// Package image allots too little chroma to some rectangles that end below zero.
	img := image.NewNYCbCrA(whole.Union(image.Rect(0, 0, 1, 1)), image.YCbCrSubsampleRatio(rapid.IntRange(0, 5).Draw(t, "subsampling")))
	for _, plane := range [][]byte{img.Y, img.Cb, img.Cr} {
		for i := range plane {
			plane[i] = byte(random.Uint32())
		}
	}
	for i := range img.A {
		img.A[i] = byte(alpha() >> 8)
	}
	if name == "YCbCr" {
		return img.YCbCr.SubImage(r)
	}
	return img.SubImage(r)
}

func anyAlphas(t *rapid.T) []uint16 {
	return rapid.SampledFrom([][]uint16{{0xffff}, {0, 0xffff}, {0, 1, 0x0123, 0x8000, 0xfffe, 0xffff}, {0}}).Draw(t, "alphas")
}

func samples(c color.Color) [4]float64 {
	r, g, b, a := c.RGBA()
	return [4]float64{float64(r), float64(g), float64(b), float64(a)}
}

func TestEveryImageIsBlurredAsItsOwnMethodsSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := anyImage(t, rapid.SampledFrom([][]uint16{{0xffff}, {0x4000, 0x9876, 0xffff}}).Draw(t, "alphas")...)
		out, r := must(rapid.SampledFrom(blurs).Draw(t, "filter").Apply(t.Context(), src)), src.Bounds()
		tolerance := 400.0 // rounding to 8 bits, and package color's scaling of chroma
		if model := src.ColorModel(); model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model {
			tolerance = 5
		}
		eachPoint(r, func(x, y int) {
			got, alpha := samples(out.At(x, y)), samples(src.At(x, y))[3]
			for c := range 3 {
				want := 0.0
				eachPoint(image.Rect(x-1, y-1, x+2, y+2), func(u, v int) {
					p := samples(src.At(min(max(u, r.Min.X), r.Max.X-1), min(max(v, r.Min.Y), r.Max.Y-1)))
					want += alpha * p[c] / p[3] / 9
				})
				if math.Abs(got[c]-want) > tolerance {
					t.Fatalf("(%d, %d) is %v, want %v in channel %d", x, y, got, want, c)
				}
			}
		})
	})
}

func TestBoundsAndAlphaComeThroughExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := anyImage(t, anyAlphas(t)...)
		chain := filter.Chain(rapid.SliceOfN(rapid.SampledFrom(append(blurs, denoise)), 1, 3).Draw(t, "chain"))
		out, _, err := chain.Run(t.Context(), src, &filter.Options{Strength: new(rapid.SampledFrom([]float64{1, 0, 3}).Draw(t, "strength"))})
		if err != nil || out.Bounds() != src.Bounds() {
			t.Fatalf("the bounds differ: %v", err)
		}
		eachPoint(src.Bounds(), func(x, y int) {
			if got := samples(out.At(x, y)); got[3] != samples(src.At(x, y))[3] || slices.Max(got[:]) > got[3] {
				t.Fatalf("%v became %v", src.At(x, y), out.At(x, y))
			}
			if c, ok := src.At(x, y).(color.NRGBA); ok && c.A == 0 && out.At(x, y) != c {
				t.Fatalf("the hidden %v became %v", c, out.At(x, y))
			}
		})
	})
}

func TestDrawingAnywhereEqualsDrawingTheResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(canvasNames).Draw(t, "dst")
		src, bounds := anyImage(t, anyAlphas(t)...), anyRectangle(t)
		got, want := canvases[name](bounds), canvases[name](bounds)
		for _, dst := range []draw.Image{got, want} {
			draw.Draw(dst, bounds, image.NewUniform(color.Gray{77}), image.Point{}, draw.Src)
		}
		r, sp := anyRectangle(t).Inset(-4), src.Bounds().Min.Add(image.Pt(rapid.IntRange(-3, 3).Draw(t, "dx"), rapid.IntRange(-3, 3).Draw(t, "dy")))
		drawer := filter.NewDrawer(rapid.SliceOfN(rapid.SampledFrom(blurs), 1, 2).Draw(t, "chain")...)
		result := must(drawer.Chain.Apply(t.Context(), src))
		drawer.OnError = func(err error) {
			if _, float := got.(*floatimage.Image); !float || result.(interface{ Opaque() bool }).Opaque() {
				t.Fatal(err)
			}
			result = src
		}
		drawer.Draw(got, r, src, sp)
		// Pixel by pixel, since package draw's own shortcuts round differently.
		eachPoint(r, func(x, y int) {
			if p := image.Pt(x, y).Sub(r.Min).Add(sp); p.In(src.Bounds()) {
				want.Set(x, y, result.At(p.X, p.Y))
			}
		})
		wrong := 0
		eachPoint(bounds, func(x, y int) {
			if difference(got.At(x, y), want.At(x, y)) > 3*257 {
				wrong++
			}
		})
		// Rounding may tip a colour to another entry of a palette.
		if wrong > 0 && (name != "Paletted" || wrong > 1+bounds.Dx()*bounds.Dy()/20) {
			t.Fatalf("%d pixels differ", wrong)
		}
	})
}

func TestDstMayOverlapTheInputs(t *testing.T) {
	guided := must(filter.New(newModel(&recipe.Recipe{
		Inputs: []string{"guide"},
		Maps:   map[string]recipe.Map{"near": {Feature: "box", Of: []string{"guide"}}},
		Stages: []recipe.Stage{{Terms: []recipe.Term{{Carrier: "near"}, {Carrier: recipe.Source}}}},
	}, false, func() float32 { return -0.2 })))
	bounds, photo := image.Rect(0, 0, 70, 130), testimages.Photo(70, 130, 1)
	for name, canvas := range canvases {
		for _, shift := range []image.Point{{}, {3, 5}, {0, -2}} {
			picture := func() draw.Image {
				img := canvas(bounds)
				draw.DrawMask(img, bounds, photo, image.Point{}, image.NewUniform(color.Alpha{200}), image.Point{}, draw.Src)
				return img
			}
			got, want := picture(), picture()
			for dst, src := range map[*draw.Image]image.Image{&got: got, &want: picture()} {
				drawer := filter.Drawer{Chain: filter.Chain{blurs[1], guided}[shift.X%2:], OnError: func(err error) { t.Fatal(err) }}
				// Four threads make four tiles, each of which reads into the others.
				drawer.Options = filter.Options{Threads: 4, With: map[string]image.Image{"guide": src}}
				drawer.Draw(*dst, bounds.Add(shift), src, image.Point{})
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s, shifted by %v, differs", name, shift)
			}
		}
	}
	// A dst of unknown type may hide the source's own pixels.
	src := testimages.Photo(70, 130, 1)
	if err := blurs[0].Draw(t.Context(), foreignCanvas{src}, src, &filter.Options{Threads: 4}); err != nil || largestDifference(src, must(blurs[0].Apply(t.Context(), photo))) > 0 {
		t.Errorf("drawing through a wrapper differs: %v", err)
	}
}

func TestEmptyImagesGiveEmptyResults(t *testing.T) {
	empties := []image.Image{new(image.YCbCr), new(image.NYCbCrA), new(image.Paletted), new(floatimage.Image), image.Rectangle{}, &image.Gray{Rect: image.Rectangle{Min: image.Pt(3, 3)}}}
	for _, canvas := range canvases {
		empties = append(empties, canvas(image.Rect(4, 4, 4, 9)), canvas(image.Rect(4, 4, 9, 4)))
	}
	for _, empty := range empties {
		if out, err := denoise.Apply(t.Context(), empty); err != nil || !out.Bounds().Empty() || out.Bounds().Min != empty.Bounds().Min {
			t.Errorf("%T gives %v: %v", empty, out, err)
		}
		photo := testimages.Photo(4, 4, 1)
		if err := denoise.Draw(t.Context(), photo, empty, nil); err != nil || !reflect.DeepEqual(photo, testimages.Photo(4, 4, 1)) {
			t.Errorf("drawing from %T: %v", empty, err)
		}
		if dst, ok := empty.(draw.Image); ok && denoise.Draw(t.Context(), dst, photo, nil) != nil {
			t.Errorf("drawing into %T fails", empty)
		}
	}
}

// cutOut returns a picture that is visible where a test says, and has other colours elsewhere.
func cutOut(picture, hidden image.Image, visible func(x, y int) bool) *image.NRGBA {
	out := image.NewNRGBA(picture.Bounds())
	eachPoint(out.Rect, func(x, y int) {
		c := color.NRGBAModel.Convert(hidden.At(x, y)).(color.NRGBA)
		if c.A = 0; visible(x, y) {
			c = color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)
		}
		out.SetNRGBA(x, y, c)
	})
	return out
}

func anyShape(t *rapid.T, w, h int) func(x, y int) bool {
	random := seeded(t)
	centre, radius, specks := image.Pt(random.IntN(w), random.IntN(h)), random.IntN(w), 2+random.IntN(60)
	return func(x, y int) bool {
		d := image.Pt(x, y).Sub(centre)
		return d.X*d.X+d.Y*d.Y < radius*radius != ((x*x+31*y)%specks == 0)
	}
}

func TestHiddenColoursAffectNothing(t *testing.T) {
	const w, h = 48, 40
	pictures := []image.Image{testimages.Noise(20)(testimages.Photo(w, h, 1), 1), testimages.Noise(20)(testimages.GreyPhoto(w, h, 1), 1)}
	static := testimages.Noise(90)(testimages.Photo(w, h, 2), 2)
	rapid.Check(t, func(t *rapid.T) {
		picture, shape := rapid.SampledFrom(pictures).Draw(t, "picture"), anyShape(t, w, h)
		chain := filter.Chain{blurs[0], denoise}[rapid.IntRange(0, 1).Draw(t, "first"):]
		a, b := must(chain.Apply(t.Context(), cutOut(picture, image.Black, shape))), must(chain.Apply(t.Context(), cutOut(picture, static, shape)))
		if d := largestDifference(a, b); d > 0 {
			t.Fatalf("visible pixels differ by %d", d/257)
		}
	})
}

func TestTransparencyLeavesNoFringe(t *testing.T) {
	const w, h = 110, 60
	orange, wide := canvases["RGBA"](image.Rect(0, 0, w, h)), boxBlur(31, true)
	draw.Draw(orange, orange.Bounds(), image.NewUniform(color.RGBA{250, 150, 50, 255}), image.Point{}, draw.Src)
	rapid.Check(t, func(t *rapid.T) {
		src := canvases[rapid.SampledFrom([]string{"RGBA", "NRGBA", "RGBA64"}).Draw(t, "type")](orange.Bounds())
		draw.Draw(src, src.Bounds(), cutOut(orange, image.Black, anyShape(t, w, h)), image.Point{}, draw.Src)
		if d := largestDifference(must(wide.Apply(t.Context(), src)), src); d > 1 {
			t.Fatalf("a flat colour changes by %d", d)
		}
	})
}

func TestACutOutIsFilteredAsIfItWereTheWholeImage(t *testing.T) {
	clean, r := testimages.Photo(400, 300, 3), image.Rect(130, 90, 250, 190)
	noisy := testimages.Noise(25)(clean, 1)
	sprite := cutOut(noisy, image.Black, func(x, y int) bool { return image.Pt(x, y).In(r) })
	both := func(f *filter.Filter) (image.Image, image.Image) {
		return subImage(must(f.Apply(t.Context(), sprite)), r), must(f.Apply(t.Context(), subImage(noisy, r)))
	}
	if d := largestDifference(both(boxBlur(21, true))); d > 0 {
		t.Errorf("the blurs differ by %d", d/257)
	}
	// Nine tenths of the sprite are blank, which must not pass for a lack of noise.
	got, want := both(denoise)
	if got, want := psnr(got, clean.SubImage(r)), psnr(want, clean.SubImage(r)); got < want-0.3 {
		t.Errorf("the sprite is denoised to %.2f dB, and the crop to %.2f", got, want)
	}
}

func TestAGreyPictureInAColourTypeGivesWhatGreyGives(t *testing.T) {
	grey := testimages.Noise(25)(testimages.GreyPhoto(90, 50, 1), 1).(*image.Gray)
	ycbcr := image.NewYCbCr(grey.Rect, image.YCbCrSubsampleRatio420)
	ycbcr.Y, ycbcr.Cb, ycbcr.Cr = grey.Pix, slices.Repeat([]byte{128}, len(ycbcr.Cb)), slices.Repeat([]byte{128}, len(ycbcr.Cr))
	sources := []image.Image{ycbcr}
	for _, name := range []string{"RGBA", "NRGBA", "foreign RGBA"} {
		img := canvases[name](grey.Rect)
		draw.Draw(img, grey.Rect, grey, image.Point{}, draw.Src)
		sources = append(sources, img)
	}
	// Scaling the opponent channels tints a colour picture.
	for _, chain := range []filter.Chain{{denoise}, {denoise, scaling(true, -0.3)}} {
		want := must(chain.Apply(t.Context(), grey))
		for _, src := range sources {
			if got := must(chain.Apply(t.Context(), src)); got.ColorModel() != color.RGBAModel || largestDifference(got, want) > 0 {
				t.Errorf("%T gives %T, off by %d", src, got, largestDifference(got, want)/257)
			}
		}
	}
}

func TestOneColouredPixelMakesAColourPicture(t *testing.T) {
	src := image.NewRGBA(image.Rect(0, 0, 600, 500))
	draw.Draw(src, src.Rect, image.White, image.Point{}, draw.Src)
	src.Pix[len(src.Pix)-2] = 254
	if !reflect.DeepEqual(must(scaling(true, 0).Apply(t.Context(), src)), src) {
		t.Error("the picture changed")
	}
}
