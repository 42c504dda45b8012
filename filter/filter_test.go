package filter_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/testimages"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var denoise = must(filter.Builtin("denoise"))

func psnr(a, b image.Image) float64 { return *must(score.Compare(a, b, score.Options{})).PSNR }

// newModel gives every weight of a recipe a value.
func newModel(r *recipe.Recipe, colour bool, weight func() float32) *filter.Model {
	both := filter.Samples{Colour: colour, Bits: 8, Unit: 1}
	m := &filter.Model{Recipe: *r, Source: both, Target: both, Levels: map[string][]filter.Level{}}
	for range m.Channels() {
		m.Levels["level"] = append(m.Levels["level"], filter.Level{Factor: 1})
	}
	for _, stage := range r.Stages {
		channels := make([][]float32, len(m.Channels()))
		for c := range channels {
			for range stage.Weights() {
				channels[c] = append(channels[c], weight())
			}
		}
		m.Weights = append(m.Weights, channels)
	}
	return m
}

// scaling returns a filter that multiplies each of its channels by 1 + by.
func scaling(colour bool, by float32) *filter.Filter {
	r := &recipe.Recipe{Stages: []recipe.Stage{{Terms: []recipe.Term{{Carrier: recipe.Source}}}}}
	return must(filter.New(newModel(r, colour, func() float32 { return by })))
}

// foreign hides an image's type.
type foreign struct{ image.Image }

func TestEveryImageTypePassesThroughAnIdentity(t *testing.T) {
	bounds, random := image.Rect(-5, 7, 36, 30), rand.New(rand.NewPCG(1, 1))
	fill := func(img draw.Image, opaque bool) image.Image {
		for i := range bounds.Dx() * bounds.Dy() {
			c := color.NRGBA64{uint16(random.Uint32()), uint16(random.Uint32()), uint16(random.Uint32()), uint16(random.Uint32())}
			if opaque {
				c.A = 0xffff
			}
			img.Set(bounds.Min.X+i%bounds.Dx(), bounds.Min.Y+i/bounds.Dx(), c)
		}
		return img
	}
	ycbcr, floats := image.NewYCbCr(bounds.Add(image.Pt(8, 0)), image.YCbCrSubsampleRatio420), floatimage.New(bounds, 3)
	for _, plane := range [][]byte{ycbcr.Y, ycbcr.Cb, ycbcr.Cr} {
		copy(plane, testimages.GreyPhoto(50, 50, 1).Pix)
	}
	for i := range floats.Pix {
		floats.Pix[i] = random.Float32()
	}
	for _, c := range []struct {
		in        image.Image
		want      string
		tolerance int // in 16 bits, premultiplied
	}{
		{fill(image.NewGray(bounds), true), "*image.Gray", 0},
		{fill(image.NewGray(bounds), true).(*image.Gray).SubImage(bounds.Inset(3)), "*image.Gray", 0},
		{fill(image.NewGray16(bounds), true), "*image.Gray16", 0},
		{fill(image.NewRGBA(bounds), true), "*image.RGBA", 0},
		{fill(image.NewRGBA(bounds), false), "*image.RGBA", 0},
		{fill(image.NewRGBA64(bounds), false), "*image.RGBA64", 0},
		{fill(image.NewAlpha16(bounds), false), "*image.NRGBA64", 0},
		{foreign{fill(image.NewAlpha16(bounds), false)}, "*image.NRGBA64", 0},
		{fill(image.NewNRGBA(bounds), false).(*image.NRGBA).SubImage(bounds.Inset(3)), "*image.NRGBA", 0},
		{fill(image.NewRGBA64(bounds), true), "*image.RGBA64", 0},
		{fill(image.NewNRGBA64(bounds), false), "*image.NRGBA64", 0},
		{fill(image.NewCMYK(bounds), true), "*image.RGBA", 257},
		{fill(image.NewPaletted(bounds, palette.Plan9), true), "*image.RGBA", 0},
		{fill(image.NewPaletted(bounds, color.Palette{color.Black, color.White}), true), "*image.Gray", 0},
		{foreign{fill(image.NewGray16(bounds), true)}, "*image.Gray16", 0},
		{foreign{fill(image.NewNRGBA(bounds), false)}, "*image.NRGBA", 0},
		{foreign{fill(image.NewRGBA64(bounds), true)}, "*image.RGBA64", 0},
		{ycbcr, "*image.RGBA", 385}, // package color scales chroma by 256, not 257
		{floats, "*floatimage.Image", 1},
	} {
		for _, run := range []struct {
			*filter.Filter
			strength float64
		}{{scaling(false, 0), 1}, {scaling(true, 0), 0.5}, {denoise, 0}} {
			out, _, err := run.Run(t.Context(), c.in, &filter.Options{Strength: &run.strength})
			if err != nil || fmt.Sprintf("%T", out) != c.want || out.Bounds() != c.in.Bounds() {
				t.Fatalf("%T gives %T, want %s: %v", c.in, out, c.want, err)
			}
			if got := largestDifference(out, c.in); got > c.tolerance {
				t.Errorf("%T at strength %g is off by %d", c.in, run.strength, got)
			}
		}
	}
}

// difference is the largest in any premultiplied 16-bit sample.
func difference(a, b color.Color) (largest int) {
	p, q := samples(a), samples(b)
	for i := range p {
		largest = max(largest, int(math.Abs(p[i]-q[i])))
	}
	return largest
}

func largestDifference(a, b image.Image) (largest int) {
	eachPoint(a.Bounds(), func(x, y int) { largest = max(largest, difference(a.At(x, y), b.At(x, y))) })
	return largest
}

func TestAGreyModelFiltersEachColourAndStrengthBlends(t *testing.T) {
	in := &image.NRGBA{Pix: []byte{200, 100, 40, 77}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}
	for strength, want := range map[float64]color.NRGBA{1: {100, 50, 20, 77}, 0.5: {150, 75, 30, 77}, 1.5: {50, 25, 10, 77}} {
		if out, _, err := scaling(false, -0.5).Run(t.Context(), in, &filter.Options{Strength: &strength}); err != nil || out.At(0, 0) != want {
			t.Errorf("strength %g gives %v, want %v: %v", strength, out.At(0, 0), want, err)
		}
	}
}

func TestRandomWeightsAndInputsNeverGiveNaN(t *testing.T) {
	for i, name := range slices.Repeat(recipe.Names(), 3) {
		r, random := must(recipe.Builtin(name)), rand.New(rand.NewPCG(uint64(i), 0))
		size := math.Pow(10, -2+39*math.Pow(random.Float64(), 2))
		m := newModel(r, random.IntN(2) == 0, func() float32 { return float32(size * random.NormFloat64()) })
		in := floatimage.New(image.Rect(0, 0, 1+random.IntN(60), 1+random.IntN([]int{9, 60}[i%2])), 1+2*random.IntN(2))
		for i := range in.Pix {
			in.Pix[i] = []float32{random.Float32(), random.Float32(), 0, -3e38, float32(math.NaN()), float32(math.Inf(1))}[random.IntN(6)]
		}
		options := filter.Options{Float: true, With: map[string]image.Image{}}
		for _, name := range r.AllInputs() {
			options.With[name] = in
		}
		out, _, err := must(filter.New(m)).Run(t.Context(), in, &options)
		if err != nil {
			// A diffusion refuses what it cannot solve.
			if !slices.ContainsFunc(r.Stages, func(s recipe.Stage) bool { return s.Diffusion }) {
				t.Errorf("%s, case %d: %v", name, i, err)
			}
			continue
		}
		if slices.ContainsFunc(out.(*floatimage.Image).Pix, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
			t.Errorf("%s, case %d: the result is not finite", name, i)
		}
	}
}

func TestFlatAndTinyImagesStayFlat(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 300}, {300, 1}, {2, 2}, {64, 64}} {
		in := image.NewRGBA(image.Rectangle{Max: size})
		draw.Draw(in, in.Rect, image.NewUniform(color.RGBA{255, 120, 0, 255}), image.Point{}, draw.Src)
		if got := largestDifference(must(denoise.Apply(t.Context(), in)), in); got > 0 {
			t.Errorf("size %v is off by %d", size, got/257)
		}
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	inputs := []image.Image{testimages.Noise(20)(testimages.Photo(90, 300, 1), 1), testimages.Noise(9)(testimages.GreyPhoto(600, 70, 2), 2)}
	want := []image.Image{must(denoise.Apply(t.Context(), inputs[0])), must(denoise.Apply(t.Context(), inputs[1]))}
	fresh := must(filter.New(denoise.Model()))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if got, _, err := fresh.Run(t.Context(), inputs[i%2], &filter.Options{Threads: 1 + i}); err != nil || !reflect.DeepEqual(got, want[i%2]) {
				t.Errorf("call %d differs: %v", i, err)
			}
		})
	}
	group.Wait()
}

func TestBadCallsAreErrors(t *testing.T) {
	good := testimages.Photo(8, 8, 1)
	stereo := must(filter.New(newModel(must(recipe.Builtin("paper-stereo")), true, func() float32 { return 0 })))
	for want, c := range map[string]struct {
		f   *filter.Filter
		img image.Image
		filter.Options
	}{
		"the image is nil": {f: denoise},
		"is nil":           {f: denoise, img: (*image.Gray)(nil)},
		"or was not made":  {img: good},
		"the limits":       {f: denoise, img: image.White},
		"too short":        {f: denoise, img: &image.Gray{Pix: make([]byte, 63), Stride: 8, Rect: good.Rect}},
		"2 channels":       {f: denoise, img: floatimage.New(good.Rect, 2)},
		"strength":         {denoise, good, filter.Options{Strength: new(math.NaN())}},
		"transparency":     {denoise, image.NewNRGBA(good.Rect), filter.Options{Float: true}},
		"unknown input":    {denoise, good, filter.Options{With: map[string]image.Image{"guide": good}}},
		"left or right":    {f: stereo, img: good},
		"sizes differ":     {stereo, good, filter.Options{With: map[string]image.Image{"left": testimages.Photo(9, 8, 1)}}},
	} {
		if _, _, err := c.f.Run(t.Context(), c.img, &c.Options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if out, err := denoise.Apply(ctx, good); out != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestFilteringLinksNoneOfTheTrainersDependencies(t *testing.T) {
	deps := string(must(exec.Command("go", "list", "-deps", ".").Output()))
	for _, heavy := range []string{"gonum", "urfave", "expr-lang", "x/image", "ssvr.git/loss"} {
		if strings.Contains(deps, heavy) {
			t.Errorf("package filter depends on %s", heavy)
		}
	}
}
