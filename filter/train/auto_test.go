package train_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/loss"
	"example.com/ssvr.git/testimages"
)

// A view reads a grey picture around one pixel, mirrored at its border, on a scale of 0 to 1.
type view func(dx, dy int) float64

func filtered(img *image.Gray, f func(x, y int, at view) float64) *image.Gray {
	out, size := image.NewGray(img.Rect), img.Rect.Size()
	mirror := func(i, n int) int { return min(max(i, -1-i), 2*n-1-i) }
	for i := range out.Pix {
		x, y := i%size.X, i/size.X
		v := f(x, y, func(dx, dy int) float64 {
			return float64(img.GrayAt(mirror(x+dx, size.X), mirror(y+dy, size.Y)).Y) / 255
		})
		out.Pix[i] = byte(255*min(max(v, 0), 1) + 0.5)
	}
	return out
}

// forwards is the task of applying a function, and backwards that of undoing it.
func forwards(f func(x, y int, at view) float64) func(uint64) train.Example {
	return func(seed uint64) train.Example {
		photo := testimages.GreyPhoto(64, 64, seed)
		return train.Example{Source: photo, Target: filtered(photo, f)}
	}
}

func backwards(f func(x, y int, at view) float64) func(uint64) train.Example {
	return func(seed uint64) train.Example {
		e := forwards(f)(seed)
		return train.Example{Source: e.Target, Target: e.Source}
	}
}

func graded(seed uint64) train.Example {
	source := testimages.Photo(48, 40, seed)
	target := image.NewRGBA(source.Rect)
	for i := 0; i < len(source.Pix); i += 4 {
		r, g, b := float64(source.Pix[i]), float64(source.Pix[i+1]), float64(source.Pix[i+2])
		copy(target.Pix[i:], []byte{byte(math.Sqrt(255 * r)), byte((r + g) / 2), byte(b * (0.6 + g/700)), 255})
	}
	return train.Example{Source: source, Target: target}
}

func specked(seed uint64) train.Example {
	clean := testimages.GreyPhoto(64, 64, seed)
	return train.Example{Source: testimages.Specks(8)(clean, seed), Target: clean}
}

// auto returns options for a small sample, which keeps the tests quick.
func auto(q train.Quality) train.Options {
	return train.Options{Recipe: recipeOf(recipe.Auto), Quality: q, Pixels: 70_000}
}

func TestAutoLearnsTasksThatNoRecipeIsFor(t *testing.T) {
	bayer := []float64{0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5}
	for name, c := range map[string]struct {
		example func(uint64) train.Example
		least   float64 // dB
	}{
		"grade":  {graded, 38},
		"specks": {specked, 35},
		"noise":  {noisyGrey, 28},
		"emboss": {forwards(func(_, _ int, at view) float64 { return 0.5 + (at(1, 1)-at(-1, 0))/2 }), 50},
		"erosion": {forwards(func(_, _ int, at view) float64 {
			return min(at(-1, -1), at(0, -1), at(1, -1), at(-1, 0), at(0, 0), at(1, 0), at(-1, 1), at(0, 1), at(1, 1))
		}), 50},
		"edges":  {forwards(func(_, _ int, at view) float64 { return math.Hypot(at(1, 0)-at(-1, 0), at(0, 1)-at(0, -1)) }), 32},
		"deblur": {backwards(func(_, _ int, at view) float64 { return (4*at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) / 8 }), 44},
		"vignette": {backwards(func(x, y int, at view) float64 {
			return at(0, 0) * (1 - (math.Pow(float64(x)-31.5, 2)+math.Pow(float64(y)-31.5, 2))/4000)
		}), 44},
		"halftone": {backwards(func(x, y int, at view) float64 {
			return math.Floor(at(0, 0) + (bayer[y%4*4+x%4]+0.5)/16)
		}), 23},
	} {
		t.Run(name, func(t *testing.T) {
			if t.Parallel(); testing.Short() && name != "specks" {
				t.Skip("one task is enough")
			}
			m, report := fit(t, pairsOf(6, c.example), auto(train.Fast))
			e := c.example(99)
			if got := psnr(apply(t, m, e.Source), e.Target); got < c.least || m.Recipe.Name != "auto-fast" {
				t.Errorf("%s gives %.1f dB with %v", m.Recipe.Name, got, report.Choices)
			}
		})
	}
}

func TestAutoKeepsOnlyWhatPays(t *testing.T) {
	m, report := fit(t, pairsOf(6, forwards(func(_, _ int, at view) float64 { return at(0, 0) * at(0, 0) })), auto(train.Balanced))
	if r := m.Recipe; len(r.Stages) != 1 || len(r.Maps) != 0 || len(m.Levels) != 0 || *m.Training.After.PSNR < 50 {
		t.Errorf("a tone curve takes %v, for %v", report.Choices, m.Training.After)
	}
}

func TestAutoLearnsFromOnePairWithAnyLoss(t *testing.T) {
	clean := testimages.GreyPhoto(100, 100, 1)
	for _, spec := range []string{"sphere", "l1", "quantile:tau=0.6"} {
		o := auto(train.Fast)
		o.Loss = must(loss.Parse(spec))
		m, _ := fit(t, train.Pairs{{Source: testimages.Specks(8)(clean, 1), Target: clean}}, o)
		if e := specked(99); psnr(apply(t, m, e.Source), e.Target) < 30 || !m.Training.HeldOut {
			t.Errorf("%s gives %.1f dB", spec, psnr(apply(t, m, e.Source), e.Target))
		}
	}
}

func TestAutoWithARobustLossSeesPastBadTargets(t *testing.T) {
	task, o := forwards(func(_, _ int, at view) float64 { return at(0, 0) + (at(0, 0)-at(1, 0))/4 }), auto(train.Fast)
	o.Loss = loss.Huber{Delta: 0.005}
	m, _ := fit(t, pairsOf(6, func(seed uint64) train.Example {
		e := task(seed)
		e.Target = testimages.Specks(15)(e.Target, seed)
		return e
	}), o)
	if e := task(99); psnr(apply(t, m, e.Source), e.Target) < psnr(e.Source, e.Target)+10 {
		t.Errorf("from %.1f to %.1f dB", psnr(e.Source, e.Target), psnr(apply(t, m, e.Source), e.Target))
	}
}

func TestAutoTakesTwoLevelsForAMask(t *testing.T) {
	m, _ := fit(t, pairsOf(10, shapes), auto(train.Fast))
	if m.Recipe.Kind != recipe.Mask || m.Training.After.MSE > 0.02 {
		t.Errorf("a %s, with %v", m.Recipe.Kind, m.Training.After)
	}
}

func TestAutoReadsTheExamplesOtherInputs(t *testing.T) {
	m, _ := fit(t, pairsOf(6, func(seed uint64) train.Example {
		source, matte := testimages.GreyPhoto(40, 40, seed), testimages.GreyPhoto(40, 40, 50+seed)
		target := filtered(source, func(x, y int, at view) float64 { return at(0, 0) * float64(matte.GrayAt(x, y).Y) / 255 })
		return train.Example{Source: source, Target: target, With: map[string]image.Image{"matte": matte}}
	}), auto(train.Fast))
	if !slices.Equal(m.Recipe.Inputs, []string{"matte"}) || *m.Training.After.PSNR < 40 {
		t.Errorf("reads %v, for %v", m.Recipe.Inputs, m.Training.After)
	}
}

func TestAutoCouplesNeighboursWhereThatPays(t *testing.T) {
	if testing.Short() {
		t.Skip("solves many systems")
	}
	// The target solves eq. 1: each pixel follows its neighbours, but not across an edge.
	o := auto(train.Balanced)
	o.Pixels = 20_000
	m, report := fit(t, pairsOf(6, func(seed uint64) train.Example {
		const side = 32
		source, y := testimages.Photo(side, side, seed), make([]float64, side*side)
		grey, target := image.NewGray(source.Rect), image.NewGray16(source.Rect)
		for range 150 {
			for i := range y {
				var sum, n float64
				for _, d := range [4]image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
					if p := d.Add(image.Pt(i%side, i/side)); p.In(source.Rect) {
						j := p.Y*side + p.X
						sum, n = sum+y[j]*max(0, 1-math.Abs(float64(source.Pix[4*i])-float64(source.Pix[4*j]))/64), n+1
					}
				}
				grey.Pix[i] = source.Pix[4*i]
				y[i] = 0.05*float64(grey.Pix[i])/255 + 0.95*sum/n
				target.SetGray16(i%side, i/side, color.Gray16{Y: uint16(0xffff * y[i])})
			}
		}
		return train.Example{Source: grey, Target: target}
	}), o)
	if last := m.Recipe.Stages[len(m.Recipe.Stages)-1]; len(last.Edges) == 0 || *m.Training.After.PSNR < 45 {
		t.Errorf("%v with %v", m.Training.After, report.Choices)
	}
}

func TestAutoWarnsOfMisalignedPairs(t *testing.T) {
	pairs := pairsOf(6, func(seed uint64) train.Example {
		clean := testimages.GreyPhoto(120, 100, seed)
		return train.Example{Name: fmt.Sprint(seed, ".png"), Source: testimages.Noise(10)(clean, seed), Target: clean}
	})
	pairs[1].Target = filtered(pairs[1].Target.(*image.Gray), func(_, _ int, at view) float64 { return 1 - at(-3, 2) })
	pairs[4].Target = testimages.GreyPhoto(120, 100, 77)
	o := auto(train.Fast)
	o.Pixels = 1000
	_, report := fit(t, pairs, o)
	if w := report.Warnings; len(w) != 2 || !strings.HasPrefix(w[0], "1.png") || !strings.Contains(w[0], "(3, -2)") || !strings.HasPrefix(w[1], "4.png") {
		t.Errorf("got %q", w)
	}
}

func TestAutoGivesOneOrdinaryModelOnAnyThreads(t *testing.T) {
	pairs, o := pairsOf(7, specked), auto(train.Fast)
	o.Threads = 1
	m, _ := fit(t, pairs, o)
	o.Threads, o.CacheBytes = 5, 1
	if other, _ := fit(t, pairs, o); !reflect.DeepEqual(m, other) {
		t.Error("the model depends on the threads")
	}
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	again, report := fit(t, pairs, train.Options{Recipe: &must(filter.ReadModel(&file)).Recipe})
	if report.Choices != nil || math.Abs(*again.Training.After.PSNR-*m.Training.After.PSNR) > 2 {
		t.Errorf("the stored recipe gives %v by itself, and %v by auto", again.Training.After, m.Training.After)
	}
}
