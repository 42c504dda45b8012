package main

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/testimages"
)

// A scene is the inputs and the truth of one task, at one size and in one type.
type scene struct {
	task, kind    string
	size          image.Point
	source, truth image.Image
	with          map[string]image.Image
	work          string            // a folder for files
	files         map[string]string // the inputs that have been saved, by name
}

func taskOf(model string) string { return strings.Split(model, "-")[0] }

func newScene(task, size, kind, work string) *scene {
	s := &scene{task: task, kind: kind, work: work, files: map[string]string{}}
	must(fmt.Sscanf(size, "%dx%d", &s.size.X, &s.size.Y))
	left, right, disparity := testimages.Stereo(512, 384, 1)
	switch task {
	case "binarize":
		page := testimages.PrintedPage(1024, 768, 300, 1)
		s.source, s.truth = s.typed(s.tile(page.Scan)), s.tile(page.Ink)
	case "disparity":
		s.source, s.with, s.truth = s.typed(s.tile(left)), map[string]image.Image{"right": s.typed(s.tile(right))}, s.depths(disparity, 1)
	case "depth":
		s.source, s.with, s.truth = s.depths(disparity, 4), map[string]image.Image{"guide": s.typed(s.tile(left))}, s.depths(disparity, 1)
	case "denoise", "deblock":
		spoil := map[string]testimages.Degradation{"denoise": testimages.Noise(25), "deblock": testimages.JPEG(10)}[task]
		if s.truth = s.tile(cleanPhotos()...); strings.HasPrefix(kind, "grey") {
			s.truth = s.typed(s.truth)
		}
		s.source = s.typed(spoil(s.truth, 1))
	default:
		log.Fatalf("no scene for a model of %q", task)
	}
	return s
}

func cleanPhotos() (all []image.Image) {
	if *photos == "" {
		return []image.Image{testimages.Photo(1024, 768, 1)}
	}
	for _, file := range must(os.ReadDir(*photos)) {
		photo := must(imagefile.Open(filepath.Join(*photos, file.Name()))).Image
		if size := photo.Bounds().Size(); size.X < size.Y {
			turned := image.NewRGBA(image.Rect(0, 0, size.Y, size.X))
			gift.New(gift.Transpose()).Draw(turned, photo)
			photo = turned
		}
		all = append(all, photo)
	}
	return all
}

// tile fills the scene with pictures, which keeps the detail per pixel the same at every size.
func (s *scene) tile(pictures ...image.Image) image.Image {
	out, each := image.NewRGBA(image.Rectangle{Max: s.size}), pictures[0].Bounds()
	for y, i := 0, 0; y < s.size.Y; y += each.Dy() {
		for x := 0; x < s.size.X; x, i = x+each.Dx(), i+1 {
			draw.Draw(out, each.Add(image.Pt(x, y)), pictures[i%len(pictures)], image.Point{}, draw.Src)
		}
	}
	return out
}

// depths tiles a disparity map, and keeps one sample in every step×step.
func (s *scene) depths(disparity *image.Gray, step int) image.Image {
	out := floatimage.New(image.Rectangle{Max: s.size}, 1)
	for i := range out.Pix {
		x, y := i%s.size.X, i/s.size.X
		if out.Pix[i] = float32(math.Inf(1)); x%step == step/2 && y%step == step/2 {
			out.Pix[i] = float32(disparity.GrayAt(x%disparity.Rect.Dx(), y%disparity.Rect.Dy()).Y)
		}
	}
	return out
}

func (s *scene) typed(img image.Image) image.Image {
	var out draw.Image
	switch r := img.Bounds(); s.kind {
	case "colour8":
		out = image.NewRGBA(r)
	case "colour16":
		out = image.NewRGBA64(r)
	case "grey8":
		out = image.NewGray(r)
	case "grey16":
		out = image.NewGray16(r)
	case "ycbcr":
		planes := image.NewYCbCr(r, image.YCbCrSubsampleRatio444)
		for i := range planes.Y {
			c := color.YCbCrModel.Convert(img.At(i%r.Dx(), i/r.Dx())).(color.YCbCr)
			planes.Y[i], planes.Cb[i], planes.Cr[i] = c.Y, c.Cb, c.Cr
		}
		return planes
	default:
		log.Fatalf("unknown type %q", s.kind)
	}
	draw.Draw(out, out.Bounds(), img, image.Point{}, draw.Src)
	return out
}

// file saves the source, or another input, the first time that it is asked for.
func (s *scene) file(name string) string {
	if s.files[name] == "" {
		img := s.with[name]
		if name == recipe.Source {
			img = s.source
		}
		s.files[name] = filepath.Join(s.work, name+extension(img))
		must(0, imagefile.Save(s.files[name], imagefile.Picture{Image: img}))
	}
	return s.files[name]
}

func extension(img image.Image) string {
	if _, float := img.(*floatimage.Image); float {
		return ".pfm"
	}
	return ".png"
}

// judge returns the usual score of the scene's task.
func (s *scene) judge(result image.Image) (float64, string) {
	switch s.task {
	case "binarize":
		// A small piece of the page may have no ink.
		return *cmp.Or(must(score.Compare(result, s.truth, score.Options{Kind: recipe.Mask})).FMeasure, new(math.NaN())), "F"
	case "depth", "disparity":
		return *must(score.Compare(result, s.truth, score.Options{Kind: recipe.Depth, BadThreshold: 1})).BadPixels, "% bad"
	}
	// Package score would also take SSIM, which is slow on a large picture.
	var squares float64
	for i := range s.size.X * s.size.Y {
		r, g, b, _ := result.At(i%s.size.X, i/s.size.X).RGBA()
		wantR, wantG, wantB, _ := s.truth.At(i%s.size.X, i/s.size.X).RGBA()
		for _, d := range [3]float64{float64(r) - float64(wantR), float64(g) - float64(wantG), float64(b) - float64(wantB)} {
			squares += d * d / (0xffff * 0xffff)
		}
	}
	return 10 * math.Log10(3*float64(s.size.X*s.size.Y)/squares), "dB"
}
