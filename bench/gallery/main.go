// Command gallery makes the README's pictures, by running ssvr-filter --compare on generated ones.
//
//	go run -C bench ./gallery
package main

import (
	"context"
	"image"
	"log"
	"os"
	"path/filepath"

	"example.com/ssvr.git/cli"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/testimages"
)

func main() {
	const w, h = 400, 180
	work, err := os.MkdirTemp("", "ssvr-gallery")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(work)
	for model, before := range map[string]image.Image{
		"denoise":  testimages.Noise(25)(testimages.Photo(w, h, 12), 1),
		"deblock":  testimages.JPEG(10)(testimages.Photo(w, h, 7), 1),
		"binarize": testimages.PrintedPage(w, h, 150, 5).Backed(testimages.PrintedPage(w, h, 150, 6), 1).Shaded(2).Scan,
	} {
		in := filepath.Join(work, model+".png")
		if err := imagefile.Save(in, imagefile.Picture{Image: before}); err != nil {
			log.Fatal(err)
		}
		if cli.Run(context.Background(), []string{"--model", model, "--compare", in, filepath.Join("..", "docs", model+".png")}, os.Stdout, os.Stderr) != 0 {
			log.Fatal("cannot make the picture for ", model)
		}
	}
}
