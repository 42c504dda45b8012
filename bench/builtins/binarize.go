package main

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/testimages"
)

func init() {
	models["binarize"] = func(data string) (train.Examples, train.Options, error) {
		options := train.Options{
			Pixels: 10_000_000, CacheBytes: 1 << 30,
			Description: "Turns scanned and photographed pages into black ink on white. Trained on the pages of DIBCO 2009 to 2014, " +
				"also rescaled and with generated margins, shadows and show-through, and on generated printed and blank pages.",
		}
		scans, err := readFolder(data, "pages", "input")
		if err != nil {
			return nil, options, err
		}
		inks, err := readFolder(data, "pages", "target")
		if err != nil {
			return nil, options, err
		}
		if len(scans) != len(inks) {
			return nil, options, fmt.Errorf("there are %d pages and %d targets", len(scans), len(inks))
		}
		options.Recipe, err = recipe.Builtin("binarize")
		return pageExamples(scans, inks), options, err
	}
}

// pageExamples takes each real page as it is, and spoiled at another resolution, and adds generated ones.
func pageExamples(scans, inks []image.Image) (pairs train.Pairs) {
	r := rand.New(rand.NewPCG(1, 1))
	add := func(p testimages.Page) { pairs = append(pairs, train.Example{Source: p.Scan, Target: p.Ink}) }
	// A generated page is easy, and the loss would count it for more than a real one.
	addLightly := func(p testimages.Page) {
		weights := image.NewGray(p.Scan.Rect)
		draw.Draw(weights, weights.Rect, image.NewUniform(color.Gray{Y: 64}), image.Point{}, draw.Src)
		pairs = append(pairs, train.Example{Source: p.Scan, Target: p.Ink, Weights: weights})
	}
	part := func(i int, scale float64, most image.Point) testimages.Page {
		bounds := scans[i].Bounds()
		from := image.Rect(0, 0, min(int(float64(most.X)/scale), bounds.Dx()), min(int(float64(most.Y)/scale), bounds.Dy()))
		from = from.Add(bounds.Min).Add(image.Pt(r.IntN(bounds.Dx()-from.Dx()+1), r.IntN(bounds.Dy()-from.Dy()+1)))
		return testimages.Page{Scan: rescale(scans[i], from, scale), Ink: rescale(inks[i], from, scale)}
	}
	spoil := func(p, back testimages.Page) testimages.Page {
		if r.IntN(3) == 0 {
			p = p.Backed(back, r.Uint64())
		}
		if r.IntN(3) == 0 {
			p = p.Shaded(r.Uint64())
		}
		if r.IntN(5) < 3 {
			p = p.Framed(r.Uint64())
		}
		return p
	}
	size := image.Pt(800, 600)
	for i := range scans {
		whole := part(i, 1, image.Pt(1600, 1000))
		add(whole)
		add(spoil(part(i, math.Exp2(2*r.Float64()-1.1), size), whole))
		if seed := uint64(i); i%2 == 0 {
			dpi := 130 * math.Exp2(2.3*r.Float64())
			p := testimages.PrintedPage(size.X, size.Y, dpi, seed)
			addLightly(spoil(p, p))
		} else if i%8 == 1 {
			add(spoil(testimages.BlankPage(size.X, size.Y, seed), whole))
		} else if i%8 == 3 { // type as large as a title's
			addLightly(testimages.PrintedPage(3*size.X/2, 3*size.Y/2, 1200+1800*r.Float64(), seed))
		}
	}
	return pairs
}

// rescale returns part of an image in grey, at the origin.
func rescale(img image.Image, from image.Rectangle, scale float64) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, int(float64(from.Dx())*scale), int(float64(from.Dy())*scale)))
	if scale == 1 {
		draw.Draw(out, out.Rect, img, from.Min, draw.Src)
		return out
	}
	// Scaling is quick only into RGBA.
	scaled := image.NewRGBA(out.Rect)
	draw.BiLinear.Scale(scaled, out.Rect, img, from, draw.Src, nil)
	for i := range out.Pix {
		out.Pix[i] = scaled.Pix[4*i]
	}
	return out
}
