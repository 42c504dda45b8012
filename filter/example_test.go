package filter_test

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"image"
	"log"

	"golang.org/x/image/draw"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/testimages"
)

func ExampleBuiltin() {
	f, err := filter.Builtin("denoise")
	if err != nil {
		log.Fatal(err)
	}
	noisy := testimages.Noise(25)(testimages.GreyPhoto(320, 240, 1), 1)
	out, err := f.Apply(context.Background(), noisy)
	fmt.Printf("%T %v %v\n", out, out.Bounds(), err)
	// Output: *image.Gray (0,0)-(320,240) <nil>
}

//go:embed testdata/v1-mask.ssvr
var maskModel []byte

// A trained model can be built into the program with go:embed.
func ExampleLoad() {
	f, err := filter.Load(bytes.NewReader(maskModel))
	if err != nil {
		log.Fatal(err)
	}
	speckled, _ := testimages.Shapes(64, 48, 1)
	out, err := f.Apply(context.Background(), speckled)
	fmt.Println(f.Model().Recipe.Output(), out.Bounds(), err)
	// Output: mask (0,0)-(64,48) <nil>
}

// Part of a picture is denoised in place, at half strength, on one thread.
func ExampleFilter_Draw() {
	f, err := filter.Builtin("denoise")
	if err != nil {
		log.Fatal(err)
	}
	img := testimages.Noise(25)(testimages.Photo(320, 240, 1), 1).(*image.NRGBA)
	inside, outside := img.At(100, 100), img.At(10, 10)

	part := img.SubImage(image.Rect(80, 60, 240, 180)).(*image.NRGBA)
	err = f.Draw(context.Background(), part, part, &filter.Options{Strength: new(0.5), Threads: 1})
	fmt.Println(img.At(100, 100) != inside, img.At(10, 10) != outside, err)
	// Output: true false <nil>
}

func ExampleChain() {
	f, err := filter.Builtin("denoise")
	if err != nil {
		log.Fatal(err)
	}
	noisy := testimages.Noise(50)(testimages.Photo(160, 120, 1), 1)
	out, _, err := filter.Chain{f, f}.Run(context.Background(), noisy, &filter.Options{Float: true})
	fmt.Printf("%T %v %v\n", out, out.Bounds(), err)
	// Output: *floatimage.Image (0,0)-(160,120) <nil>
}

// A contact sheet, with golang.org/x/image/draw: a denoised detail beside a thumbnail.
func ExampleDrawer() {
	f, err := filter.Builtin("denoise")
	if err != nil {
		log.Fatal(err)
	}
	denoiser := filter.NewDrawer(f)
	denoiser.OnError = func(err error) { fmt.Println("not denoised:", err) }
	photo := testimages.Noise(25)(testimages.Photo(320, 240, 1), 1)

	sheet := image.NewRGBA(image.Rect(0, 0, 160, 60))
	draw.CatmullRom.Scale(sheet, image.Rect(0, 0, 80, 60), photo, photo.Bounds(), draw.Src, nil)
	var drawer draw.Drawer = denoiser
	drawer.Draw(sheet, image.Rect(80, 0, 160, 60), photo, image.Pt(120, 90))
	fmt.Println(sheet.Bounds(), sheet.Opaque())
	// Output: (0,0)-(160,60) true
}
