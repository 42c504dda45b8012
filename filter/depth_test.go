package filter_test

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/giftfilter"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/loss"
	"example.com/ssvr.git/testimages"
)

type inputs = map[string]image.Image

func builtinFilter(t *testing.T, name string) *filter.Filter {
	f, err := filter.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func depthsOf(t *testing.T, f *filter.Filter, source image.Image, o filter.Options) []float32 {
	t.Helper()
	o.Float = true
	out, _, err := f.Run(t.Context(), source, &o)
	if err != nil {
		t.Fatal(err)
	}
	return out.(*floatimage.Image).Pix
}

// sensed returns a guide, its depths in millimetres, and noisy samples of a share of them.
func sensed(seed uint64, share float64) (guide image.Image, truth, samples *image.Gray16) {
	guide, _, disparity := testimages.Stereo(97, 71, seed)
	truth, samples = image.NewGray16(disparity.Rect), image.NewGray16(disparity.Rect)
	r := rand.New(rand.NewPCG(seed, 1))
	for i, d := range disparity.Pix {
		x, y, depth := i%97, i/97, 3000-100*float64(d)
		if truth.SetGray16(x, y, color.Gray16{Y: uint16(depth)}); r.Float64() < share {
			samples.SetGray16(x, y, color.Gray16{Y: uint16(depth + 10*r.NormFloat64())})
		}
	}
	return guide, truth, samples
}

// inUnits copies a map to floats, with another mark for its unknown pixels.
func inUnits(m *image.Gray16, unit, blank float32) *floatimage.Image {
	out := floatimage.New(m.Rect, 1)
	for i := range out.Pix {
		if out.Pix[i] = unit * float32(m.Gray16At(i%out.Stride, i/out.Stride).Y); out.Pix[i] == 0 {
			out.Pix[i] = blank
		}
	}
	return out
}

func meanDistance(a, b []float32) (sum float64) {
	for i := range a {
		sum += math.Abs(float64(a[i] - b[i]))
	}
	return sum / float64(len(a))
}

func TestDepthIgnoresUnitsAndHowUnknownIsMarked(t *testing.T) {
	f := builtinFilter(t, "depth")
	guide, _, samples := sensed(1, 0.1)
	with := inputs{"guide": guide}
	want := depthsOf(t, f, samples, filter.Options{With: with})
	saturated := image.NewGray16(samples.Rect)
	for i, v := range inUnits(samples, 1, 65535).Pix {
		saturated.SetGray16(i%97, i/97, color.Gray16{Y: uint16(v)})
	}
	for name, c := range map[string]struct {
		source  image.Image
		unit    float32
		unknown *float64
	}{
		"metres, NaN":   {inUnits(samples, 1e-3, float32(math.NaN())), 1e-3, nil},
		"microns, Inf":  {inUnits(samples, 1e3, float32(math.Inf(1))), 1e3, nil},
		"tiny, 0":       {inUnits(samples, 1e-12, 0), 1e-12, nil},
		"named, float":  {inUnits(samples, 1, -1), 1, new(-1.0)},
		"named, 16-bit": {saturated, 1, new(65535.0)},
	} {
		got := depthsOf(t, f, c.source, filter.Options{With: with, Unknown: c.unknown, Threads: 3})
		for i := range got {
			if math.Abs(float64(got[i]/c.unit-want[i])) > 0.5 {
				t.Fatalf("%s: pixel %d is %g, want %g", name, i, got[i]/c.unit, want[i])
			}
		}
	}
}

func TestDepthStaysWithinItsSamplesAndNearTheTruth(t *testing.T) {
	f := builtinFilter(t, "depth")
	for _, share := range []float64{0.05, 0.9} {
		guide, truth, samples := sensed(2, share)
		known := slices.DeleteFunc(inUnits(samples, 1, 0).Pix, func(v float32) bool { return v == 0 })
		var errs []float64
		for _, with := range []inputs{{"guide": guide}, nil} {
			got := depthsOf(t, f, samples, filter.Options{With: with})
			if slices.Min(got) < slices.Min(known)-0.01 || slices.Max(got) > slices.Max(known)+0.01 {
				t.Errorf("the result spans %g to %g, and the samples %g to %g", slices.Min(got), slices.Max(got), slices.Min(known), slices.Max(known))
			}
			errs = append(errs, meanDistance(got, inUnits(truth, 1, 0).Pix))
		}
		// The noise alone is 8 on average, and a step 400 or more.
		if share > 0.5 && slices.Max(errs) > 8 || errs[0] > 40 || share < 0.5 && errs[0] > errs[1] {
			t.Errorf("share %g: the errors with and without a guide are %.1f", share, errs)
		}
	}
}

func TestDepthOfAnySizeFromOneSample(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 40}, {40, 1}, {2, 3}, {130, 67}} {
		m := image.NewGray(image.Rectangle{Max: size}.Add(image.Pt(5, -3)))
		m.Pix[len(m.Pix)-1] = 77
		out, err := builtinFilter(t, "depth").Apply(t.Context(), m)
		if err != nil {
			t.Fatal(err)
		}
		if grey := out.(*image.Gray); grey.Rect != m.Rect || slices.Min(grey.Pix) != 77 || slices.Max(grey.Pix) != 77 {
			t.Errorf("%v: got %v, from %d to %d", size, grey.Rect, slices.Min(grey.Pix), slices.Max(grey.Pix))
		}
	}
}

func TestASmallDepthMapIsItsSamplesOnTheGuide(t *testing.T) {
	f, guide := builtinFilter(t, "depth"), testimages.Photo(96, 72, 1)
	small, spread := image.NewGray16(image.Rect(0, 0, 32, 24)), image.NewGray16(guide.Bounds())
	for i := range 32 * 24 {
		v := color.Gray16{Y: uint16(i % 7 * (300 + i))}
		small.SetGray16(i%32, i/32, v)
		spread.SetGray16(i%32*3+1, i/32*3+1, v)
	}
	o := filter.Options{With: inputs{"guide": guide}}
	want := depthsOf(t, f, spread, o)
	if got := depthsOf(t, f, small, o); !slices.Equal(got, want) {
		t.Error("the results differ")
	}
	adapter := giftfilter.New(f)
	adapter.Options = o
	g := gift.New(adapter)
	dst := image.NewGray16(g.Bounds(small.Rect))
	if g.Draw(dst, small); dst.Rect != spread.Rect || meanDistance(inUnits(dst, 1, 0).Pix, want) > 0.5 {
		t.Errorf("gift gave another result, of %v", dst.Rect)
	}
}

func TestDepthHeedsConfidence(t *testing.T) {
	guide, truth, samples := sensed(3, 1)
	confidence := image.NewGray(samples.Rect)
	for i := range confidence.Pix {
		if x, y := i%97, i/97; x%20 < 6 && y%20 < 6 {
			samples.SetGray16(x, y, color.Gray16{Y: 60000})
		} else {
			confidence.Pix[i] = 100
		}
	}
	got := depthsOf(t, builtinFilter(t, "depth"), samples, filter.Options{With: inputs{"guide": guide, "confidence": confidence}})
	if off := meanDistance(got, inUnits(truth, 1, 0).Pix); slices.Max(got) > 2900 || off > 15 {
		t.Errorf("the result reaches %g, and is off by %g", slices.Max(got), off)
	}
}

func TestPartialStrengthStillFillsHoles(t *testing.T) {
	_, _, samples := sensed(4, 0.3)
	if got := depthsOf(t, builtinFilter(t, "depth"), samples, filter.Options{Strength: new(0.5)}); slices.Min(got) < 1500 {
		t.Errorf("a depth of %g has 0 mixed in", slices.Min(got))
	}
}

// shifted returns two views in which everything has one disparity. The right one is darker, and has another gamma.
func shifted(w, h, d int) (left image.Image, with inputs) {
	const room = 320
	wide := testimages.Noise(8)(testimages.Photo(w+2*room, h, 5), 5).(*image.NRGBA)
	right := image.NewRGBA(image.Rect(0, 0, w, h))
	gift.New(gift.Gamma(0.8), gift.ColorBalance(-40, -45, -30)).Draw(right, wide.SubImage(right.Rect.Add(image.Pt(room+d, 0))))
	return wide.SubImage(right.Rect.Add(image.Pt(room, 0))), inputs{"right": right}
}

func withRange(t *testing.T, bounds map[string]int) *filter.Filter {
	f := builtinFilter(t, "disparity")
	for name, v := range bounds {
		var err error
		if f, err = f.WithParam(name+"-disparity", v); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func TestDisparityRecoversAShift(t *testing.T) {
	for _, c := range []struct {
		w, d   int
		bounds map[string]int
	}{
		{150, 9, map[string]int{"max": 20}},
		{150, -11, map[string]int{"min": -20, "max": -3}},
		{150, 37, map[string]int{"min": 30, "max": 45}},
		{150, 0, map[string]int{"min": -5, "max": 5}},
		{150, -11, map[string]int{"min": -30}},
		{150, 23, nil},
		{600, 70, nil},
		{600, 30, map[string]int{"min": -10, "max": 300}},
	} {
		left, with := shifted(c.w, 70, c.d)
		f := withRange(t, c.bounds)
		got := depthsOf(t, f, left, filter.Options{With: with, Threads: 1})
		if off := meanDistance(got, slices.Repeat([]float32{float32(c.d)}, len(got))); off > 0.3 {
			t.Errorf("%+v: off by %.2f pixels, borders included", c, off)
		}
		if c.w < 200 && !slices.Equal(got, depthsOf(t, f, left, filter.Options{With: with, Threads: 3})) {
			t.Errorf("%+v: threads change the result", c)
		}
	}
}

func TestDisparityFindsHalfAPixel(t *testing.T) {
	left, with := shifted(300, 140, 13)
	halve := func(img image.Image) image.Image {
		out := image.NewRGBA(image.Rect(0, 0, 150, 70))
		gift.New(gift.Resize(150, 70, gift.LinearResampling)).Draw(out, img)
		return out
	}
	got := depthsOf(t, withRange(t, map[string]int{"max": 16}), halve(left), filter.Options{With: inputs{"right": halve(with["right"])}})
	if off := meanDistance(got, slices.Repeat([]float32{6.5}, len(got))); off > 0.3 {
		t.Errorf("off by %.2f pixels; whole pixels would be off by 0.5", off)
	}
}

func TestDisparityFillsOcclusions(t *testing.T) {
	left, right, truth := testimages.Stereo(200, 130, 1)
	bad := 0
	for i, d := range depthsOf(t, builtinFilter(t, "disparity"), left, filter.Options{With: inputs{"right": right}}) {
		if math.Abs(float64(d)-float64(truth.Pix[i])) > 1 {
			bad++
		}
	}
	if share := float64(bad) / float64(len(truth.Pix)); share > 0.04 {
		t.Errorf("%.1f%% of the pixels are bad", 100*share)
	}
}

func TestDisparityOfTinyViews(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 5}, {2, 1}, {7, 3}} {
		view := testimages.GreyPhoto(size.X, size.Y, 1)
		if got := depthsOf(t, withRange(t, map[string]int{"max": 64}), view, filter.Options{With: inputs{"right": view}}); slices.Max(got) >= float32(size.X) {
			t.Errorf("%v: got %v", size, got)
		}
	}
}

func TestBadDepthInputs(t *testing.T) {
	left, right, _ := testimages.Stereo(160, 100, 2)
	guide, _, samples := sensed(1, 0.1)
	depth, flat := builtinFilter(t, "depth"), image.NewGray(left.Rect)
	for _, c := range []struct {
		f      *filter.Filter
		source image.Image
		o      filter.Options
		want   string
	}{
		{depth, flat, filter.Options{}, "no known pixel"},
		{depth, samples, filter.Options{With: inputs{"confidence": image.NewGray(samples.Rect)}}, "no known pixel"},
		{depth, samples, filter.Options{With: inputs{"guide": testimages.Photo(200, 80, 1)}}, "same shape"},
		{depth, samples, filter.Options{With: inputs{"guide": testimages.Photo(48, 35, 1)}}, "does not fit"},
		{depth, samples, filter.Options{With: inputs{"confidence": flat}}, "sizes differ"},
		{depth, samples, filter.Options{Unknown: new(-1.0)}, "cannot hold"},
		{depth, guide, filter.Options{}, "in colour"},
		{withRange(t, nil), right, filter.Options{With: inputs{"right": left}}, "swapped"},
		{withRange(t, map[string]int{"max": 32}), right, filter.Options{With: inputs{"right": left}}, "swapped"},
		{withRange(t, nil), left, filter.Options{With: inputs{"right": guide}}, "sizes differ"},
		{withRange(t, nil), left, filter.Options{With: inputs{"right": testimages.Noise(60)(flat, 1)}}, "too little"},
		{withRange(t, map[string]int{"min": 200, "max": 300}), left, filter.Options{With: inputs{"right": right}}, "do not overlap"},
		{withRange(t, map[string]int{"min": 100}), left, filter.Options{With: inputs{"right": right}}, "empty"},
	} {
		if _, _, err := c.f.Run(t.Context(), c.source, &c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	for _, most := range []int{10, 3, 1 << 20} {
		if _, err := withRange(t, map[string]int{"min": 10}).WithParam("max-disparity", most); err == nil {
			t.Errorf("a range from 10 to %d was taken", most)
		}
	}
}

// Each stored model lies beside its inputs, and what the release that wrote it made of them. Never rewrite these files.
func TestStoredDepthModelsGiveTheSameResults(t *testing.T) {
	const folder = "testdata/depth/v1-"
	open := func(name string) image.Image { return must(imagefile.Open(folder + name)).Image }
	for _, c := range []struct {
		model, source string
		with          inputs
		slack         float64 // about a thousandth of the result's range
	}{
		{"depth", "samples.png", inputs{"guide": open("left.png")}, 1},
		{"disparity", "left.png", inputs{"right": open("right.png")}, 0.01},
	} {
		f := must(filter.Load(bytes.NewReader(must(os.ReadFile(folder + c.model + ".ssvr")))))
		got, want := depthsOf(t, f, open(c.source), filter.Options{With: c.with}), open(c.model+".pfm").(*floatimage.Image).Pix
		if off := meanDistance(got, want); off > c.slack {
			t.Errorf("%s is off by %g on average", c.model, off)
		}
	}
}

func briefly(t *testing.T, name string) *recipe.Recipe {
	r, err := recipe.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	for i := range r.Stages {
		r.Stages[i].Steps = 16
	}
	return r
}

func TestTrainingDepthWithEitherKindOfLoss(t *testing.T) {
	var pairs train.Pairs
	for seed := range uint64(2) {
		guide, truth, samples := sensed(seed, 0.05)
		pairs = append(pairs, train.Example{Source: samples, Target: truth, With: inputs{"guide": guide}})
	}
	guide, truth, samples := sensed(9, 0.05)
	for _, l := range []loss.Loss{loss.Default(), loss.L1{}} {
		m, report, err := train.Fit(t.Context(), pairs, train.Options{Recipe: briefly(t, "depth"), Loss: l})
		if err != nil {
			t.Fatal(err)
		}
		if losses := report.Stages[0].Refinement; losses[len(losses)-1] > 0.95*losses[0] || !m.Training.Helps() {
			t.Errorf("%s: the loss went %g", l.Name(), losses)
		}
		f, err := filter.New(m)
		if err != nil {
			t.Fatal(err)
		}
		got := depthsOf(t, f, samples, filter.Options{With: inputs{"guide": guide}})
		if off := meanDistance(got, inUnits(truth, 1, 0).Pix); off > 60 {
			t.Errorf("%s: a new scene is off by %.1f", l.Name(), off)
		}
	}
}

func TestTrainingDisparityFromSixteenBits(t *testing.T) {
	left, right, truth := testimages.Stereo(100, 70, 3)
	target := image.NewGray16(truth.Rect)
	for i, d := range truth.Pix {
		target.Pix[2*i] = d // 256ths
	}
	m, _, err := train.Fit(t.Context(), train.Pairs{{Source: left, Target: target, With: inputs{"right": right}}}, train.Options{Recipe: briefly(t, "disparity")})
	if err != nil {
		t.Fatal(err)
	}
	if m.Training.After.MAE > 0.5 {
		t.Errorf("got %v", m.Training.After)
	}
}
