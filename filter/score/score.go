// Package score measures how near a result is to its target. Unknown target pixels
// do not count.
package score

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"strings"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// Scores compare images. MSE and MAE are on a 0..1 scale, except for depth maps, where
// they are in the images' own units.
type Scores struct {
	MSE float64 `json:"mse"`
	MAE float64 `json:"mae"`
	// PSNR is in dB, and at most 100. Depth maps have none.
	PSNR *float64 `json:"psnr,omitempty"`
	// SSIM is the mean over the 11×11 Gaussian windows that hold no unknown pixel. Depth
	// maps have none, nor do images without such a window.
	SSIM *float64 `json:"ssim,omitempty"`
	// FMeasure is the percentage F₁ of the target's rarer label, for targets that are
	// all black and white, and for masks.
	FMeasure *float64 `json:"f_measure,omitempty"`
	// BadPixels is the percentage of a depth map's pixels that are off by more than
	// Options.BadThreshold.
	BadPixels *float64 `json:"bad_pixels,omitempty"`
}

// optional lists the scores that only some images have.
func (s *Scores) optional() [4]**float64 {
	return [4]**float64{&s.PSNR, &s.SSIM, &s.FMeasure, &s.BadPixels}
}

func (s Scores) String() string {
	parts := []string{fmt.Sprintf("MSE %.4g", s.MSE), fmt.Sprintf("MAE %.4g", s.MAE)}
	for i, format := range [4]string{"PSNR %.2f dB", "SSIM %.4f", "F-measure %.2f%%", "bad pixels %.2f%%"} {
		if v := *s.optional()[i]; v != nil {
			parts = append(parts, fmt.Sprintf(format, *v))
		}
	}
	return strings.Join(parts, ", ")
}

// Mean averages each score over the images that have it.
func Mean(all []Scores) (mean Scores) {
	var sums, counts [4]float64
	for _, s := range all {
		mean.MSE += s.MSE / float64(len(all))
		mean.MAE += s.MAE / float64(len(all))
		for i, v := range s.optional() {
			if *v != nil {
				sums[i], counts[i] = sums[i]+**v, counts[i]+1
			}
		}
	}
	for i, v := range mean.optional() {
		if counts[i] > 0 {
			*v = new(sums[i] / counts[i])
		}
	}
	return mean
}

// Options say how to compare. The zero value suits pictures.
type Options struct {
	Kind recipe.Kind
	// Weights, if not nil, says how much each pixel counts; black is not at all.
	Weights image.Image
	// Top and Bottom limit the comparison to the rows Top ≤ y < Bottom, counted from 0 at
	// the top. A Bottom of 0 means the image's height.
	Top, Bottom int
	// BadThreshold is in the depth map's units; 0 means 1.
	BadThreshold float64
}

// Compare scores a result against a target of the same size. Masks and depth maps are
// compared in grey, and pictures in colour if either is.
func Compare(result, target image.Image, o Options) (Scores, error) {
	truth, err := pixels.OpenTruth(target, o.Weights, o.Kind == recipe.Depth)
	if err != nil {
		return Scores{}, err
	}
	source, err := truth.OpenBeside(result)
	if err != nil {
		return Scores{}, err
	}
	channels, units := pixels.Grey.Names, [2]float64{1, 1}
	if o.Kind == recipe.Depth {
		units = [2]float64{source.Peak(), truth.Peak()}
	} else if o.Kind != recipe.Mask && (source.Colour || truth.Colour) {
		channels = pixels.Spaces["rgb"].Names
	}

	// Float32 on a 0..1 scale cannot hold a depth that is off by just the threshold.
	t := tally{threshold: cmp.Or(o.BadThreshold, 1) + 1e-6*max(units[0], units[1])}
	var similar similarity
	var memory, scratch kernels.Buffer
	const rows = 64
	for y, bottom := max(o.Top, 0), min(cmp.Or(o.Bottom, truth.H), truth.H); y < bottom; y += rows {
		// The band runs on as far as the windows that start in it.
		planes := pixels.Layers(&memory, 3, truth.W, min(rows+window-1, bottom-y))
		got, want, weights := planes[0], planes[1], planes[2]
		truth.ReadWeights(weights, 0, y, &scratch)
		for _, name := range channels {
			source.ReadChannel(got, pixels.Channels[name], 0, y, &scratch)
			truth.ReadChannel(want, pixels.Channels[name], 0, y, &scratch)
			for row := range min(rows, weights.H) {
				t.add(got.Row(row), want.Row(row), weights.Row(row), units)
			}
			if o.Kind != recipe.Depth {
				similar.add(got, want, weights)
			}
		}
	}
	if t.weight == 0 {
		return Scores{}, errors.New("no pixel of the target is known")
	}
	s := t.scores(o.Kind)
	if similar.weight > 0 {
		s.SSIM = new(similar.sum / similar.weight)
	}
	return s, nil
}

// A tally holds weighted sums over pixels.
type tally struct {
	threshold                      float64
	weight, squares, absolute, bad float64
	labels                         [2][2]float64 // by the target's label, then the result's
	grey                           bool          // whether a target is neither 0 nor 1
}

func (t *tally) add(got, want, weights []float32, units [2]float64) {
	label := func(v float32) int {
		if v >= 0.5 {
			return 1
		}
		return 0
	}
	for x, weight := range weights {
		if weight == 0 {
			continue
		}
		w, off := float64(weight), math.Abs(float64(got[x])*units[0]-float64(want[x])*units[1])
		t.weight, t.squares, t.absolute = t.weight+w, t.squares+w*off*off, t.absolute+w*off
		if off > t.threshold {
			t.bad += w
		}
		t.labels[label(want[x])][label(got[x])] += w
		t.grey = t.grey || want[x] != 0 && want[x] != 1
	}
}

func (t *tally) scores(kind recipe.Kind) Scores {
	s := Scores{MSE: t.squares / t.weight, MAE: t.absolute / t.weight}
	if kind == recipe.Depth {
		s.BadPixels = new(100 * t.bad / t.weight)
		return s
	}
	s.PSNR = new(min(10*math.Log10(1/s.MSE), 100))
	rare := 1
	if t.labels[0][0]+t.labels[0][1] < t.weight/2 {
		rare = 0
	}
	if hits, misses := t.labels[rare][rare], t.labels[0][1]+t.labels[1][0]; (kind == recipe.Mask || !t.grey) && hits+misses > 0 {
		s.FMeasure = new(200 * hits / (2*hits + misses))
	}
	return s
}
