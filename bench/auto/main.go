// Command auto prints what the recipe auto makes of tasks that no recipe is for: all, or those named.
//
//	go run -C bench ./auto -photos /path/to/bsds500/train [-qualities fast,balanced,best] [TASK...]
package main

import (
	"context"
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/filter/train"
)

// The first photos of the folder are given to training, and the next ones scored.
const trainingPhotos, scoredPhotos = 20, 8

func main() {
	log.SetFlags(0)
	folder := flag.String("photos", "", "a `folder` of clean colour photos")
	qualities := flag.String("qualities", "fast,balanced", "a `list` with commas")
	flag.Parse()
	if err := run(context.Background(), *folder, strings.Split(*qualities, ","), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folder string, qualities, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(tasks, func(t task) bool { return t.name == name }) {
			return fmt.Errorf("there is no task %q", name)
		}
	}
	photos, err := readPhotos(folder)
	if err != nil {
		return err
	}
	fmt.Println("| Task | Quality | Before | After | Training |\n|---|---|---|---|---|")
	for _, t := range tasks {
		if len(names) > 0 && !slices.Contains(names, t.name) {
			continue
		}
		var pairs train.Pairs
		for i, photo := range photos {
			source, target := t.pair(photo, uint64(i))
			pairs = append(pairs, train.Example{Source: source, Target: target})
		}
		for _, quality := range qualities {
			model, report, err := train.Fit(ctx, pairs[:trainingPhotos], train.Options{Quality: train.Quality(quality)})
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			for _, warning := range report.Warnings {
				log.Printf("%s: %s", t.name, warning)
			}
			before, after, err := meanPSNR(ctx, model, pairs[trainingPhotos:])
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			fmt.Printf("| %s | %s | %.1f dB | %.1f dB | %.0f s |\n", t.name, quality, before, after, report.Elapsed.Seconds())
		}
	}
	return nil
}

func readPhotos(folder string) (photos []image.Image, err error) {
	const needed = trainingPhotos + scoredPhotos
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("-photos: %w", err)
	}
	if files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return !imagefile.IsImage(f.Name()) }); len(files) < needed {
		return nil, fmt.Errorf("%s has %d photos, and %d are needed", folder, len(files), needed)
	}
	for _, file := range files[:needed] {
		picture, err := imagefile.Open(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, err
		}
		photos = append(photos, picture.Image)
	}
	return photos, nil
}

func meanPSNR(ctx context.Context, model *filter.Model, pairs train.Pairs) (before, after float64, err error) {
	f, err := filter.New(model)
	if err != nil {
		return 0, 0, err
	}
	var scores [2][]score.Scores
	for _, e := range pairs {
		out, err := f.Apply(ctx, e.Source)
		if err != nil {
			return 0, 0, err
		}
		for i, img := range [2]image.Image{e.Source, out} {
			s, err := score.Compare(img, e.Target, score.Options{})
			if err != nil {
				return 0, 0, err
			}
			scores[i] = append(scores[i], s)
		}
	}
	return *score.Mean(scores[0]).PSNR, *score.Mean(scores[1]).PSNR, nil
}
