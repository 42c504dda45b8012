package train_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/loss"
	"example.com/ssvr.git/testimages"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// recipeOf takes a built-in recipe's name, or JSON.
func recipeOf(text string) *recipe.Recipe {
	if strings.HasPrefix(text, "{") {
		return must(recipe.Read(strings.NewReader(text)))
	}
	return must(recipe.Builtin(text))
}

func fit(t *testing.T, examples train.Examples, o train.Options) (*filter.Model, *train.Report) {
	t.Helper()
	m, report, err := train.Fit(t.Context(), examples, o)
	if err != nil {
		t.Fatal(err)
	}
	return m, report
}

func apply(t *testing.T, m *filter.Model, img image.Image) image.Image {
	return must(must(filter.New(m)).Apply(t.Context(), img))
}

func pairsOf(n int, example func(seed uint64) train.Example) (pairs train.Pairs) {
	for seed := range uint64(n) {
		pairs = append(pairs, example(seed))
	}
	return pairs
}

func noisyGrey(seed uint64) train.Example {
	clean := testimages.GreyPhoto(64, 64, seed)
	return train.Example{Source: testimages.Noise(25)(clean, seed), Target: clean}
}

func noisyColour(seed uint64) train.Example {
	clean := testimages.Photo(64, 48, seed)
	return train.Example{Source: testimages.Noise(25)(clean, seed), Target: clean}
}

func shapes(seed uint64) train.Example {
	noisy, mask := testimages.Shapes(48, 48, seed)
	return train.Example{Source: noisy, Target: mask}
}

func stereo(seed uint64) train.Example {
	left, right, disparity := testimages.Stereo(64, 40, seed)
	return train.Example{Source: left, Target: disparity, With: map[string]image.Image{"right": right}}
}

func psnr(a, b image.Image) float64 { return *must(score.Compare(a, b, score.Options{})).PSNR }

func TestEveryRecipeLearnsWithEveryLoss(t *testing.T) {
	tasks := map[string]func(uint64) train.Example{"photo-fast": noisyGrey, "photo": noisyGrey, "paper-binary": shapes, "mask": shapes, "paper-stereo": stereo}
	for name := range tasks {
		for _, spec := range []string{"sphere", "joint-kernel", "margin:b^2/2", "cube", "squared", "l1", "huber", "quantile:tau=0.8", "penalty:abs(r)^1.5", "hinge"} {
			r := recipeOf(name)
			if spec == "hinge" && r.Output() != recipe.Mask || testing.Short() && spec != "sphere" && spec != "huber" {
				continue
			}
			t.Run(name+"/"+spec, func(t *testing.T) {
				t.Parallel()
				m, report := fit(t, pairsOf(6, tasks[name]), train.Options{Recipe: r, Loss: must(loss.Parse(spec)), MaxIterations: 2000})
				if got := m.Training; !got.HeldOut || got.After.Loss > 0.6*got.Before.Loss {
					t.Errorf("from %v to %v", got.Before, got.After)
				}
				for _, stage := range report.Stages {
					if !stage.Converged {
						t.Errorf("%s did not converge", stage.Name)
					}
				}
			})
		}
	}
}

func TestThreadsAndCacheDoNotChangeTheModel(t *testing.T) {
	large := func(seed uint64) train.Example {
		clean := testimages.GreyPhoto(230, 120, seed) // several tiles
		return train.Example{Source: testimages.Noise(25)(clean, seed), Target: clean}
	}
	for _, c := range []struct {
		recipe, loss string
		pairs        train.Pairs
	}{{"photo-fast", "sphere", pairsOf(7, noisyColour)}, {"photo-fast", "huber", pairsOf(2, large)}, {"paper-binary", "l1", pairsOf(7, shapes)}} {
		var first []byte
		for i, threads := range []int{1, 2, 5} {
			m, _ := fit(t, c.pairs, train.Options{Recipe: recipeOf(c.recipe), Loss: must(loss.Parse(c.loss)), Threads: threads, CacheBytes: i * 30000})
			var file bytes.Buffer
			if err := m.Save(&file); err != nil {
				t.Fatal(err)
			}
			if i == 0 {
				first = file.Bytes()
			} else if !bytes.Equal(first, file.Bytes()) {
				t.Errorf("%s with %s differs on %d threads", c.recipe, c.loss, threads)
			}
		}
	}
}

func TestRefinementBeatsAlgorithm1Alone(t *testing.T) {
	alone, _ := fit(t, pairsOf(10, shapes), train.Options{Recipe: recipeOf("paper-binary"), NoRefine: true})
	refined, _ := fit(t, pairsOf(10, shapes), train.Options{Recipe: recipeOf("paper-binary")})
	if a, r := alone.Training, refined.Training; a.Refined || !r.Refined || r.After.MSE > a.After.MSE/2 {
		t.Errorf("alone %v, refined %v", a.After, r.After)
	}
}

func TestRefinementLeavesAPlateau(t *testing.T) {
	// By l1 alone, the best start is a mask that is black everywhere.
	m, _ := fit(t, pairsOf(30, shapes), train.Options{Recipe: recipeOf("paper-binary"), Loss: loss.L1{}})
	if m.Training.After.MSE > 0.04 {
		t.Errorf("got %v", m.Training.After)
	}
}

func TestHuberIgnoresSpecksInTheTargets(t *testing.T) {
	spoiled := pairsOf(8, func(seed uint64) train.Example {
		e := noisyGrey(seed)
		for i := int(seed); i < 64*64; i += 7 {
			e.Target.(*image.Gray).Pix[i] = 255
		}
		return e
	})
	unseen := noisyGrey(99)
	quality := func(l loss.Loss) float64 {
		m, _ := fit(t, spoiled, train.Options{Recipe: recipeOf("photo-fast"), Loss: l})
		return psnr(apply(t, m, unseen.Source), unseen.Target)
	}
	if robust, plain := quality(loss.Huber{Delta: 0.02}), quality(nil); robust < plain+4 {
		t.Errorf("huber gives %.1f dB, and sphere %.1f", robust, plain)
	}
}

func TestQuantileLiesAboveItsShareInEveryColour(t *testing.T) {
	m, _ := fit(t, pairsOf(12, noisyColour), train.Options{Recipe: recipeOf("photo-fast"), Loss: loss.Quantile{Tau: 0.9}})
	var above [3]float64
	const unseen = 8
	for seed := range uint64(unseen) {
		e := noisyColour(100 + seed)
		for i, v := range apply(t, m, e.Source).(*image.RGBA).Pix {
			if i%4 < 3 && v >= e.Target.(*image.RGBA).Pix[i] {
				above[i%4] += 1.0 / (unseen * 64 * 48)
			}
		}
	}
	if slices.Min(above[:]) < 0.86 || slices.Max(above[:]) > 0.95 {
		t.Errorf("above %v of the values", above)
	}
}

func TestUnknownPixelsNeitherCountNorLeak(t *testing.T) {
	unknown := func(i int) bool { return i*i%5 == 1 }
	// Each way hides the same pixels, over the given junk.
	ways := map[string]func(e *train.Example, mask *image.Gray, junk byte){
		"weights": func(e *train.Example, mask *image.Gray, junk byte) {
			weights := image.NewGray(mask.Rect)
			for i := range mask.Pix {
				if weights.Pix[i] = 255; unknown(i) {
					weights.Pix[i], mask.Pix[i] = 0, junk
				}
			}
			e.Weights = weights
		},
		"transparency": func(e *train.Example, mask *image.Gray, junk byte) {
			target := image.NewNRGBA(mask.Rect)
			for i, v := range mask.Pix {
				if copy(target.Pix[4*i:], []byte{v, v, v, 255}); unknown(i) {
					copy(target.Pix[4*i:], []byte{junk, 3, junk, 0})
				}
			}
			e.Target = target
		},
		"floats": func(e *train.Example, mask *image.Gray, junk byte) {
			target := floatimage.New(mask.Rect, 1)
			for i, v := range mask.Pix {
				if target.Pix[i] = float32(v) / 255; unknown(i) {
					target.Pix[i] = float32(float64(junk) * math.Inf(1)) // NaN for 0
				}
			}
			e.Target = target
		},
	}
	for _, l := range []loss.Loss{loss.Default(), loss.L1{}} {
		var reference []float32
		for _, name := range []string{"weights", "transparency", "floats"} {
			for _, junk := range []byte{0, 200} {
				m, _ := fit(t, pairsOf(5, func(seed uint64) train.Example {
					e := shapes(seed)
					ways[name](&e, e.Target.(*image.Gray), junk)
					return e
				}), train.Options{Recipe: recipeOf("paper-binary"), Loss: l, NoRefine: true})
				if reference == nil {
					reference = m.Weights[0][0]
				}
				if !slices.EqualFunc(m.Weights[0][0], reference, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
					t.Errorf("%s, %s over %d: weights %v, want %v", l.Name(), name, junk, m.Weights[0][0], reference)
				}
			}
		}
	}
}

const (
	constant = `{"kind": "depth", "stages": [{"fresh": true, "terms": [{}]}]}`
	linear   = `{"kind": "depth", "stages": [{"fresh": true, "terms": [{"carrier": "source"}]}]}`
)

func row(pix ...byte) *image.Gray {
	return &image.Gray{Pix: pix, Stride: len(pix), Rect: image.Rect(0, 0, len(pix), 1)}
}

func TestWeightsGiveAWeightedMeanOfTheKnownDepths(t *testing.T) {
	m, _ := fit(t, train.Pairs{{Source: row(9, 9, 9, 9), Target: row(100, 200, 0, 50), Weights: row(255, 85, 255, 0)}},
		train.Options{Recipe: recipeOf(constant), Loss: loss.Squared{}})
	if got := apply(t, m, row(9)).(*image.Gray).Pix[0]; got != 125 {
		t.Errorf("got %d", got)
	}
}

func TestDepthKeepsItsUnits(t *testing.T) {
	source := row(10, 20, 30, 40)
	floats := &floatimage.Image{Pix: []float32{500, 1000, float32(math.Inf(1)), 2000}, Stride: 4, Channels: 1, Rect: source.Rect}
	deep := image.NewGray16(source.Rect)
	for x, v := range []uint16{500, 1000, 0, 2000} {
		deep.SetGray16(x, 0, color.Gray16{Y: v})
	}
	for _, target := range []image.Image{floats, deep} {
		m, _ := fit(t, train.Pairs{{Source: source, Target: target}}, train.Options{Recipe: recipeOf(linear), Loss: loss.L1{}})
		f := must(filter.New(m))
		if out := must(f.Apply(t.Context(), source)); reflect.TypeOf(out) != reflect.TypeOf(target) {
			t.Errorf("got %T, want %T", out, target)
		}
		out, _, err := f.Run(t.Context(), source, &filter.Options{Float: true})
		if err != nil || math.Abs(float64(out.(*floatimage.Image).Pix[2])-1500) > 2 {
			t.Errorf("from %T: got %v: %v", target, out, err)
		}
	}
}

func TestTheCropsOfADepthMapShowItsRange(t *testing.T) {
	source := row(10, 20, 30, 40)
	target := &floatimage.Image{Pix: []float32{500, 1000, float32(math.Inf(1)), 2000}, Stride: 4, Channels: 1, Rect: source.Rect}
	_, report := fit(t, train.Pairs{{Source: source, Target: target}}, train.Options{Recipe: recipeOf(linear)})
	c := report.Crops[0]
	if psnr(c.Before, source) < 100 || psnr(c.Target, row(40, 111, 0, 255)) < 100 || psnr(c.After, row(40, 111, 183, 255)) < 45 {
		t.Errorf("got %v, %v and %v", c.Before, c.After, c.Target)
	}
}

func TestCrossValidationRegularisesWhereThereIsNothingToLearn(t *testing.T) {
	table := recipeOf(`{"stages": [{"terms": [{"gates": [{"map": "source", "knots": 65}]}]}]}`)
	choose := func(target func(*image.Gray, uint64) image.Image) (chosen int) {
		_, report := fit(t, pairsOf(6, func(seed uint64) train.Example {
			source := testimages.Noise(40)(testimages.GreyPhoto(12, 12, seed), 50+seed).(*image.Gray)
			return train.Example{Source: source, Target: target(source, seed)}
		}), train.Options{Recipe: table, Folds: 3, HoldOut: -1})
		s := report.Stages[0]
		return slices.IndexFunc(s.Validation, func(v train.Validation) bool { return v.Eta == s.Eta })
	}
	noise := choose(func(source *image.Gray, seed uint64) image.Image { return testimages.Noise(10)(source, seed) })
	signal := choose(func(source *image.Gray, _ uint64) image.Image {
		return filtered(source, func(_, _ int, at view) float64 { return math.Sqrt(at(0, 0)) })
	})
	if noise < 0 || noise > 2 || signal < noise+2 {
		t.Errorf("chose η number %d for noise, and %d for a tone curve", noise, signal)
	}
}

func TestPhotoLearnsToneAndColour(t *testing.T) {
	m, _ := fit(t, pairsOf(20, graded), train.Options{Recipe: recipeOf("photo")})
	if e := graded(99); psnr(apply(t, m, e.Source), e.Target) < 38 {
		t.Errorf("%.1f dB", psnr(apply(t, m, e.Source), e.Target))
	}
}

func TestCalibrationFollowsTheNoiseOnlyWhereItVaries(t *testing.T) {
	clean := pairsOf(12, noisyGrey)
	for spec, follows := range map[string]bool{"noise:25": false, "noise:3-50": true, "jpeg:10": false} {
		m, _ := fit(t, train.Degrade(clean, must(testimages.ParseDegradation(spec))), train.Options{Recipe: recipeOf("photo-fast")})
		if level := m.Levels["level"][0]; (level.Factor != 0) != follows || !m.Training.Helps() {
			t.Errorf("%s: %+v, from %v to %v", spec, level, m.Training.Before, m.Training.After)
		}
	}
}

func TestHeldOutPixelsAreNeverSeen(t *testing.T) {
	for n, spoil := range map[int]func(train.Pairs){
		10: func(p train.Pairs) { clear(p[9].Target.(*image.Gray).Pix) },
		2:  func(p train.Pairs) { clear(p[0].Target.(*image.Gray).Pix[40*64 : 48*64]) },
	} {
		pairs, o := pairsOf(n, noisyGrey), train.Options{Recipe: recipeOf("photo-fast")}
		clean, _ := fit(t, pairs, o)
		spoil(pairs)
		spoiled, _ := fit(t, pairs, o)
		if !reflect.DeepEqual(clean.Weights, spoiled.Weights) || spoiled.Training.After.MSE < 5*clean.Training.After.MSE {
			t.Errorf("%d examples: the weights changed, or the score on %s did not", n, clean.Training.ScoredOn)
		}
	}
}

func TestSaysWhenItLearnsNothing(t *testing.T) {
	m, _ := fit(t, pairsOf(6, func(seed uint64) train.Example {
		e := noisyGrey(seed)
		return train.Example{Source: e.Target, Target: e.Source}
	}), train.Options{Recipe: recipeOf("photo-fast")})
	if m.Training.Helps() {
		t.Errorf("from %v to %v", m.Training.Before, m.Training.After)
	}
}

func TestFlatAndTinyImagesTrain(t *testing.T) {
	flat := func(w, h int, v byte) image.Image {
		img := image.NewGray(image.Rect(0, 0, w, h))
		draw.Draw(img, img.Rect, image.NewUniform(color.Gray{Y: v}), image.Point{}, draw.Src)
		return img
	}
	for _, name := range []string{"auto", "binarize", "mask", "paper-binary", "paper-stereo", "photo", "photo-fast"} {
		for _, size := range [][2]int{{1, 1}, {1, 70}, {70, 1}, {20, 20}} {
			for _, l := range []loss.Loss{nil, loss.L1{}} {
				for _, want := range []byte{100, 140} {
					e := train.Example{Source: flat(size[0], size[1], 100), Target: flat(size[0], size[1], want)}
					if name == "paper-stereo" {
						e.With = map[string]image.Image{"left": e.Source}
					}
					m, _ := fit(t, train.Pairs{e}, train.Options{Recipe: recipeOf(name), Loss: l})
					out, _, err := must(filter.New(m)).Run(t.Context(), e.Source, &filter.Options{With: e.With})
					if err != nil || psnr(out, e.Target) < 45 {
						t.Errorf("%s, %v, %v, to %d: got %v: %v", name, size, l, want, out.At(0, 0), err)
					}
				}
			}
		}
	}
}

type concave struct{}

func (concave) Name() string { return "concave" }

func (concave) Penalize(value, slope, residual, _ []float32) {
	for i, r := range residual {
		value[i], slope[i] = 4-r*r, -2*r
	}
}

func TestBadInputIsRefused(t *testing.T) {
	good := pairsOf(3, noisyGrey)
	with := func(e train.Example) train.Pairs { e.Name = "bad.png"; return append(slices.Clone(good), e) }
	for want, c := range map[string]struct {
		pairs train.Pairs
		train.Options
	}{
		"no examples":                       {},
		"bad.png: the sizes differ":         {pairs: with(train.Example{Source: row(1), Target: row(1, 2)})},
		"bad.png: target: the image is nil": {pairs: with(train.Example{Source: row(1)})},
		"bad.png: unknown input":            {pairs: with(train.Example{Source: row(1), Target: row(1), With: map[string]image.Image{"x": row(1)}})},
		"left or right":                     {good, train.Options{Recipe: recipeOf("paper-stereo")}},
		"no pixel":                          {train.Pairs{{Source: row(1), Target: row(0)}}, train.Options{Recipe: recipeOf(constant)}},
		"units may differ":                  {with(train.Example{Source: row(1), Target: floatimage.New(row(1).Rect, 1)}), train.Options{Recipe: recipeOf(constant)}},
		"not convex":                        {good, train.Options{Loss: concave{}}},
		"4 folds":                           {good, train.Options{Folds: 4}},
		"choose from fast, balanced":        {good, train.Options{Recipe: recipeOf("auto"), Quality: "good"}},
		`a map named "level"`:               {pairs: train.Pairs{{Source: row(1), Target: row(1), With: map[string]image.Image{"level": row(1)}}}},
		"only the recipe auto":              {good, train.Options{Recipe: recipeOf("photo"), Quality: train.Best}},
		"eta is":                            {good, train.Options{Eta: math.NaN()}},
		"number of stages":                  {good, train.Options{Recipe: new(recipe.Recipe)}},
	} {
		if _, _, err := train.Fit(t.Context(), c.pairs, c.Options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellingStopsTraining(t *testing.T) {
	for _, step := range []string{"statistics", "bundle method", "refinement"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, _, err := train.Fit(ctx, pairsOf(5, shapes), train.Options{Recipe: recipeOf("paper-binary"), Loss: loss.L1{}, Progress: func(p train.Progress) {
			if strings.HasSuffix(p.Step, step) {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("during %s: got %v", step, err)
		}
	}
}

func ExampleFit() {
	var clean train.Pairs
	for seed := range uint64(6) {
		clean = append(clean, train.Example{Target: testimages.GreyPhoto(64, 64, seed)})
	}
	pairs := train.Degrade(clean, testimages.Noise(25))
	model, _, err := train.Fit(context.Background(), pairs, train.Options{Quality: train.Fast, Loss: loss.Huber{Delta: 0.02}})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(model.Training.Loss, model.Training.Helps())
	// Output: huber:delta=0.02 true
}
