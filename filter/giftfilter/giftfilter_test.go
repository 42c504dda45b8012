package giftfilter_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"log"
	"strings"
	"testing"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/giftfilter"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/testimages"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestDrawMatchesRunWhereverDstLies(t *testing.T) {
	f := must(filter.Builtin("denoise"))
	src := testimages.Noise(25)(testimages.Photo(60, 50, 1), 1).(*image.NRGBA).SubImage(image.Rect(7, 5, 50, 40))
	adapter := giftfilter.New(f)
	adapter.Options.Strength, adapter.OnError = new(0.7), func(err error) { t.Error(err) }
	filtered, _, err := f.Run(t.Context(), src, &adapter.Options)
	if err != nil || adapter.Bounds(src.Bounds()) != image.Rect(0, 0, 43, 35) {
		t.Fatal(err, adapter.Bounds(src.Bounds()))
	}
	for _, bounds := range []image.Rectangle{adapter.Bounds(src.Bounds()), image.Rect(-9, 100, 11, 160), image.Rect(3, 3, 90, 9), {}} {
		got, want := image.NewRGBA(bounds), image.NewRGBA(bounds)
		gift.New(adapter).Draw(got, src)
		if draw.Draw(want, bounds, filtered, src.Bounds().Min, draw.Src); !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("the results differ in %v", bounds)
		}
	}
	got, want := image.NewRGBA(image.Rect(0, 0, 60, 30)), image.NewRGBA(image.Rect(0, 0, 60, 30))
	gift.New(adapter).DrawAt(got, src, image.Pt(30, 4), gift.CopyOperator)
	if draw.Draw(want, image.Rect(30, 4, 60, 30), filtered, src.Bounds().Min, draw.Src); !bytes.Equal(got.Pix, want.Pix) {
		t.Error("DrawAt differs")
	}
}

func TestOtherInputsReachTheFilterAndFailuresTheCallback(t *testing.T) {
	samples := filter.Samples{Bits: 8, Unit: 1}
	adapter := giftfilter.New(must(filter.New(&filter.Model{
		Recipe: recipe.Recipe{Inputs: []string{"guide"}, Stages: []recipe.Stage{{Terms: []recipe.Term{{Carrier: "guide"}}}}},
		Source: samples, Target: samples, Weights: [][][]float32{{{1}}},
	})))
	var failure error
	adapter.OnError = func(err error) { failure = err }
	pixel := func(v byte) *image.Gray { return &image.Gray{Pix: []byte{v}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)} }
	g, dst := gift.New(gift.Invert(), adapter, gift.FlipVertical()), pixel(0)

	if g.Draw(dst, pixel(200)); failure == nil || !strings.Contains(failure.Error(), "guide") || dst.At(0, 0) != (color.Gray{55}) {
		t.Errorf("without the input: got %v and %v", dst.Pix, failure)
	}
	failure, adapter.Options.With = nil, map[string]image.Image{"guide": pixel(30)}
	if g.Draw(dst, pixel(200)); failure != nil || dst.At(0, 0) != (color.Gray{85}) {
		t.Errorf("with the input: got %v and %v", dst.Pix, failure)
	}
	if adapter.Draw(nil, nil, nil); failure == nil {
		t.Error("nil images are no error")
	}
}

func ExampleNew() {
	f, err := filter.Builtin("denoise")
	if err != nil {
		log.Fatal(err)
	}
	denoise := giftfilter.New(f)
	denoise.Options.Strength = new(0.8)
	denoise.OnError = func(err error) { fmt.Println("not denoised:", err) }
	g := gift.New(denoise, gift.Resize(160, 0, gift.LanczosResampling), gift.UnsharpMask(1, 0.5, 0))

	src := testimages.Noise(25)(testimages.Photo(320, 240, 1), 1)
	dst := image.NewNRGBA(g.Bounds(src.Bounds()))
	g.Draw(dst, src)
	fmt.Println(dst.Bounds())
	// Output: (0,0)-(160,120)
}
