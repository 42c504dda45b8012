package train

import (
	"context"
	"fmt"
	"image"
	"image/draw"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/internal/depthview"
	"example.com/ssvr.git/kernels"
)

const (
	maxCrops = 4
	cropSide = 192
)

// assess scores the finished model, through the interface that users call, on what was
// held out, or failing that on some of the training examples.
func (t *trainer) assess(ctx context.Context, model *filter.Model, report *Report) error {
	f, err := filter.New(model)
	if err != nil {
		return fmt.Errorf("training failed: %w", err)
	}
	indexes, where := t.held, "%d held-out example"
	if t.banded {
		where = "a held-out band of %d example"
	} else if len(indexes) == 0 {
		indexes, where = t.training[:min(len(t.training), 16)], "%d training example"
	}
	if len(indexes) > 1 {
		where += "s"
	}
	type outcome struct {
		results [2]filter.Result
		crop    Crop
	}
	var scores [2][]score.Scores
	var losses [2]float64
	err = pass(ctx, t.set, "scoring", indexes, func(x *sample) (o outcome, err error) {
		after, _, err := f.Run(ctx, x.Source, &filter.Options{With: x.With, Threads: x.job.Threads})
		if err != nil {
			return o, err
		}
		units := [2]float32{model.Source.Unit, model.Target.Unit}
		for i, img := range [2]image.Image{x.Source, after} {
			if o.results[i], err = t.result(x, img, units[i]); err != nil {
				return o, err
			}
		}
		o.crop = t.cropsOf(x, after)
		return o, nil
	}, func(position int, o outcome) {
		for i, r := range o.results {
			scores[i], losses[i] = append(scores[i], r.Scores), losses[i]+r.Loss/float64(len(indexes))
		}
		if position < maxCrops {
			report.Crops = append(report.Crops, o.crop)
		}
	})
	m := &model.Training
	m.ScoredOn, m.HeldOut = fmt.Sprintf(where, len(indexes)), len(t.held) > 0
	m.Before, m.After = filter.Result{Scores: score.Mean(scores[0]), Loss: losses[0]}, filter.Result{Scores: score.Mean(scores[1]), Loss: losses[1]}
	return err
}

// result scores an image on the rows of a sample that training did not see, or on all.
func (t *trainer) result(x *sample, img image.Image, unit float32) (r filter.Result, err error) {
	r.Scores, err = score.Compare(img, x.Target, score.Options{Kind: t.recipe.Output(), Weights: x.Weights, Top: x.top, Bottom: x.bottom})
	if err != nil {
		return r, err
	}
	source, err := pixels.Open(img)
	if err != nil {
		return r, err
	}
	source.Unit = unit
	channels, bottom, unhidden := pixels.Grey.Names, x.truth.H, sample{truth: x.truth}
	if t.target.Colour {
		channels = pixels.Spaces["rgb"].Names
	}
	if t.banded {
		bottom = x.bottom
	}
	var memory, scratch kernels.Buffer
	var penalties, weight float64
	for _, channel := range channels {
		for y := x.top; y < bottom; y++ {
			rows, l := pixels.Layers(&memory, 2, source.W, 1), unhidden.labels(channel, 0, y, source.W, 1)
			source.ReadChannel(rows[0], pixels.Channels[channel], 0, y, &scratch)
			penalties, weight = penalties+t.penalise(rows[0], l, rows[1]), weight+l.weight()
			l.release()
		}
	}
	total, _ := t.finish(penalties, weight)
	r.Loss = total / weight
	return r, nil
}

// cropsOf shows a sample around the rows that it is scored on. Depth maps are shaded to the target's range.
func (t *trainer) cropsOf(x *sample, after image.Image) Crop {
	before, target, row := x.Source, x.Target, x.truth.H/2
	if t.banded {
		row = (x.top + x.bottom) / 2
	}
	if t.recipe.Output() == recipe.Depth {
		low, high := depthview.Range(target)
		after, target = depthview.Shade(after, low, high), depthview.Shade(target, low, high)
		if t.recipe.Sparse {
			before = depthview.Shade(before, low, high)
		}
	}
	return Crop{x.Name, crop(before, row), crop(after, row), crop(target, row)}
}

// crop copies a square from the horizontal middle of an image, around one row.
func crop(img image.Image, row int) image.Image {
	size := img.Bounds().Size()
	out := image.NewNRGBA(image.Rect(0, 0, min(size.X, cropSide), min(size.Y, cropSide)))
	from := image.Pt((size.X-out.Rect.Dx())/2, min(max(row-cropSide/2, 0), size.Y-out.Rect.Dy()))
	draw.Draw(out, out.Rect, img, img.Bounds().Min.Add(from), draw.Src)
	return out
}
