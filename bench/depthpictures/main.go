// Command depthpictures draws the pictures of docs/depth.md.
//
//	go run -C bench ./depthpictures
package main

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"example.com/ssvr.git/cli"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/testimages"
)

const w, h, gutter = 240, 160, 6

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// preview runs apply in the working folder, and returns its result in colour.
func preview(args string) image.Image {
	if cli.Run(context.Background(), strings.Fields("apply --preview "+args+" out.png"), os.Stdout, os.Stderr) != 0 {
		os.Exit(1)
	}
	picture, err := imagefile.Open("out.png")
	check(err)
	return picture.Image
}

func saveRow(path string, pictures ...image.Image) {
	sheet := image.NewRGBA(image.Rect(0, 0, len(pictures)*(w+gutter)-gutter, h))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for i, p := range pictures {
		draw.Draw(sheet, p.Bounds().Add(image.Pt(i*(w+gutter), 0)), p, image.Point{}, draw.Src)
	}
	check(imagefile.Save(path, imagefile.Picture{Image: sheet}))
}

func main() {
	docs, err := filepath.Abs("../docs")
	check(err)
	folder, err := os.MkdirTemp("", "depthpictures")
	check(err)
	defer os.RemoveAll(folder)
	check(os.Chdir(folder))

	left, right, truth := testimages.Stereo(w, h, 4)
	samples, r := image.NewGray16(truth.Rect), rand.New(rand.NewPCG(1, 1))
	for i, d := range truth.Pix {
		if r.IntN(25) == 0 {
			samples.SetGray16(i%w, i/w, color.Gray16{Y: uint16(256*float64(d) + 30*r.NormFloat64())})
		}
	}
	for name, img := range map[string]image.Image{"left.png": left, "right.png": right, "samples.png": samples} {
		check(imagefile.Save(name, imagefile.Picture{Image: img}))
	}
	saveRow(filepath.Join(docs, "disparity.jpg"), left, right, preview("--model disparity --with right=right.png left.png"))
	saveRow(filepath.Join(docs, "depth.png"), preview("--model depth --strength 0 samples.png"),
		preview("--model depth samples.png"), preview("--model depth --with guide=left.png samples.png"))
}
