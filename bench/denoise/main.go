// Command denoise trains the built-in model of that name.
//
//	go run -C bench ./denoise -colour /path/to/bsds500/train -grey /path/to/train400
package main

import (
	"bytes"
	"context"
	"flag"
	"image"
	"log"
	"os"
	"path/filepath"

	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/testimages"
)

const description = "removes white noise of any level from grey and colour photos; trained on BSDS500's 200 training photos, " +
	"400 grey crops of the Berkeley set and generated charts, with Gaussian noise of sigma 0 to 70"

func main() {
	log.SetFlags(0)
	colour := flag.String("colour", "", "the `folder` of BSDS500's training photos")
	grey := flag.String("grey", "", "the `folder` of the 400 grey training crops")
	output := flag.String("output", "../filter/builtin/denoise.ssvr", "the model `file` to write")
	flag.Parse()
	if err := run(*output, *colour, *grey); err != nil {
		log.Fatal(err)
	}
}

func run(output string, folders ...string) error {
	noise, err := testimages.ParseDegradation("noise:0-70")
	if err != nil {
		return err
	}
	var pairs train.Pairs
	add := func(clean image.Image) {
		pairs = append(pairs, train.Example{Source: noise(clean, uint64(len(pairs))), Target: clean})
	}
	for _, folder := range folders {
		files, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for i, file := range files {
			picture, err := imagefile.Open(filepath.Join(folder, file.Name()))
			if err != nil {
				return err
			}
			add(picture.Image)
			// Charts reach the colours that photos lack, and clean ones must come out unchanged.
			if i%10 == 0 {
				chart := testimages.Chart(180, 180, uint64(len(pairs)))
				add(chart)
				pairs = append(pairs, train.Example{Source: chart, Target: chart})
			}
		}
	}
	model, _, err := train.Fit(context.Background(), pairs, train.Options{Description: description})
	if err != nil {
		return err
	}
	log.Printf("before: %v\nafter:  %v", model.Training.Before, model.Training.After)
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		return err
	}
	return os.WriteFile(output, file.Bytes(), 0o666)
}
