package filter_test

import (
	"context"
	"image"
	"image/color"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/testimages"
)

func TestAChainDoesNotRoundBetweenFilters(t *testing.T) {
	src := (*image.NRGBA)(testimages.Photo(40, 30, 1))
	for i := 3; i < len(src.Pix); i += 4 {
		src.Pix[i] = byte(i / 4)
	}
	// Rounded, the first would leave three levels.
	chain := filter.Chain{scaling(false, -0.99), scaling(false, 9), scaling(false, 9)}
	if got := must(chain.Apply(t.Context(), src)); !reflect.DeepEqual(got, src) {
		t.Errorf("off by %d", largestDifference(got, src)/257)
	}
}

func TestUnclippedKeepsValuesOutsideTheRange(t *testing.T) {
	src := &image.Gray{Pix: []byte{204}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}
	double, halve := scaling(false, 1), scaling(false, -0.5)
	for _, c := range []struct {
		filter.Chain
		unclipped bool
		want      float64
	}{{filter.Chain{double}, false, 1}, {filter.Chain{double}, true, 1.6}, {filter.Chain{double, halve}, false, 0.5}, {filter.Chain{double, halve}, true, 0.8}} {
		out, _, err := c.Run(t.Context(), src, &filter.Options{Float: true, Unclipped: c.unclipped})
		if err != nil || math.Abs(float64(out.(*floatimage.Image).Pix[0])-c.want) > 1e-6 {
			t.Errorf("got %v, want %v: %v", out, c.want, err)
		}
	}
}

func TestAChainCarriesUnitsAndStrengthZeroKeepsUnknowns(t *testing.T) {
	inUnits := func(source, target float32) *filter.Filter {
		m := *scaling(false, 0).Model()
		m.Source, m.Target = filter.Samples{Bits: 32, Unit: source}, filter.Samples{Bits: 32, Unit: target}
		return must(filter.New(&m))
	}
	chain, inf := filter.Chain{inUnits(4, 64), inUnits(8, 16)}, float32(math.Inf(1))
	src := &floatimage.Image{Pix: []float32{-3, 50, inf}, Stride: 3, Channels: 1, Rect: image.Rect(0, 0, 3, 1)}
	for strength, want := range map[float64][]float32{1: {-96, 1600, 0}, 0: src.Pix} {
		if out, _, err := chain.Run(t.Context(), src, &filter.Options{Strength: &strength}); err != nil || !slices.Equal(out.(*floatimage.Image).Pix, want) {
			t.Errorf("got %v, want %v: %v", out, want, err)
		}
	}
}

func TestEachFilterOfAChainTakesItsOwnInputsAndParameters(t *testing.T) {
	adding := func(name string) *filter.Filter {
		r := &recipe.Recipe{Inputs: []string{name}, Stages: []recipe.Stage{{Terms: []recipe.Term{{Carrier: name}}}}}
		return must(filter.New(newModel(r, false, func() float32 { return 1 })))
	}
	one := image.Rect(0, 0, 1, 1)
	chain, src := filter.Chain{adding("a"), blurs[0], adding("b")}, &image.Gray{Pix: []byte{1}, Stride: 1, Rect: one}
	with := map[string]image.Image{"a": &image.Gray{Pix: []byte{20}, Stride: 1, Rect: one}, "b": &image.Alpha{Pix: []byte{100}, Stride: 1, Rect: one}}
	if out, _, err := chain.Run(t.Context(), src, &filter.Options{With: with}); err != nil || out.At(0, 0) != (color.Gray{121}) {
		t.Errorf("got %v: %v", out, err)
	}
	wider, err := chain.WithParam("size", 5)
	if size := func(c filter.Chain) string { return string(c[1].Model().Recipe.Maps["mean"].Params["size"]) }; err != nil || size(wider) != "5" || size(chain) != "3" {
		t.Errorf("the parameter was not set on a copy: %v", err)
	}
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		`"b" is missing`:    chain.CheckInputs([]string{"a"}),
		`unknown input "c"`: chain.CheckInputs([]string{"a", "b", "c"}),
		"must be odd":       failure(chain.WithParam("size", 4)),
		"unknown parameter": failure(chain.WithParam("sigma", 4)),
		"no filters":        failure(filter.Chain{}.Apply(t.Context(), src)),
		"dst: the image is": denoise.Draw(t.Context(), (*image.Gray)(nil), src, nil),
		"too short":         denoise.Draw(t.Context(), &image.Gray{Rect: one}, src, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFailedDrawerPassesItsSourceOnUnlessCancelled(t *testing.T) {
	var failures int
	drawer, dst := filter.NewDrawer(denoise), image.NewGray(image.Rect(0, 0, 1, 1))
	drawer.OnError = func(error) { failures++ }
	drawer.Draw(dst, dst.Rect, image.White, image.Point{}) // too large to filter
	drawer.Draw(dst, dst.Rect, &image.Gray{Rect: dst.Rect}, image.Point{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	drawer.Context = ctx
	if drawer.Draw(dst, dst.Rect, image.NewGray(dst.Rect), image.Point{}); failures != 3 || dst.Pix[0] != 255 {
		t.Errorf("got %d failures and %v", failures, dst.Pix)
	}
}
