// Command builtins trains the models that ship with package filter: all, or those named.
//
//	go run -C bench ./builtins -data /path/to/train [NAME...]
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/train"
)

// models maps a name to the function that makes its examples from the data folder. Each
// file registers its own.
var models = map[string]func(data string) (train.Examples, train.Options, error){}

func main() {
	log.SetFlags(0)
	data := flag.String("data", "", "the `folder` of training sets that docs/models.md describes")
	output := flag.String("output", "../filter/builtin", "the `folder` to write the models to")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(models))
	}
	for _, name := range names {
		if err := build(name, *data, *output); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func build(name, data, output string) error {
	if models[name] == nil {
		return fmt.Errorf("no such model; choose from %v", slices.Sorted(maps.Keys(models)))
	}
	examples, options, err := models[name](data)
	if err != nil {
		return err
	}
	model, report, err := train.Fit(context.Background(), examples, options)
	if err != nil {
		return err
	}
	log.Printf("%s, in %.0f s\n  before: %v\n  after:  %v", name, report.Elapsed.Seconds(), model.Training.Before, model.Training.After)
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(output, name+".ssvr"), file.Bytes(), 0o666)
}

// readFolder decodes a folder's images, in order of name.
func readFolder(path ...string) (images []image.Image, err error) {
	folder := filepath.Join(path...)
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		picture, err := imagefile.Open(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, err
		}
		images = append(images, picture.Image)
	}
	return images, nil
}
