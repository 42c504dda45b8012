package giftfilter_test

import (
	"bytes"
	"fmt"
	"image"
	"testing"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/giftfilter"
	"example.com/ssvr.git/testimages"
)

func TestDrawMatchesApplyAndKeepsErrors(t *testing.T) {
	f, err := filter.Builtin("denoise")
	if err != nil {
		t.Fatal(err)
	}
	src := testimages.Noise(25)(testimages.Photo(60, 50, 1), 1).(*image.NRGBA).SubImage(image.Rect(7, 5, 50, 40))
	want, err := f.Apply(t.Context(), src)
	if err != nil {
		t.Fatal(err)
	}
	adapter := giftfilter.New(f)
	got := image.NewRGBA(adapter.Bounds(src.Bounds()))
	gift.New(adapter).Draw(got, src)
	if got.Rect != image.Rect(0, 0, 43, 35) || !bytes.Equal(got.Pix, want.(*image.RGBA).Pix) || adapter.Err() != nil {
		t.Errorf("the results differ: %v", adapter.Err())
	}
	adapter.Draw(got, image.White, nil) // too large to filter
	if adapter.Err() == nil || got.Pix[0] != 255 {
		t.Errorf("got %v, and error %v", got.Pix[:4], adapter.Err())
	}
}

func ExampleNew() {
	f, _ := filter.Builtin("denoise")
	g := gift.New(giftfilter.New(f), gift.Resize(160, 0, gift.LanczosResampling), gift.UnsharpMask(1, 0.5, 0))
	src := testimages.Noise(25)(testimages.Photo(320, 240, 1), 1)
	dst := image.NewNRGBA(g.Bounds(src.Bounds()))
	g.Draw(dst, src)
	fmt.Println(dst.Bounds())
	// Output: (0,0)-(160,120)
}
