package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
)

// fitDiffusion trains a diffusion stage through its solve, from tables of zeros. It is not linear in its
// weights, so Algorithm 1 does not apply. Steps on a few examples at a time cost far less than whole
// passes, and are not upset by a loss with kinks or by a solve that stops early.
func (t *trainer) fitDiffusion(ctx context.Context, stage, channel int) ([]float32, StageReport, error) {
	const batch, defaultSteps, reports = 4, 300, 20
	report := StageReport{Name: t.numberedName(stage, channel), Stage: stage, Channel: channel, Converged: true}
	if t.Folds > 0 {
		return nil, report, errors.New("a diffusion stage has no η, so there is nothing to cross-validate")
	}
	d, name, spec := t.engine.Diffusion(stage, channel), t.engine.Space().Names[channel], t.engine.Recipe.Stages[stage]
	steps, order := cmp.Or(spec.Steps, defaultSteps), rand.New(rand.NewPCG(1, uint64(stage)))
	a := adam{w: make([]float64, d.Size), mean: make([]float64, d.Size), square: make([]float64, d.Size)}
	var queue []int
	var losses, weights float64
	for step := range steps {
		if len(queue) == 0 {
			queue = slices.Clone(t.training)
			order.Shuffle(len(queue), func(i, j int) { queue[i], queue[j] = queue[j], queue[i] })
		}
		n, trial, slope := min(batch, len(queue)), d.Try(narrow(a.w)), make([]float64, d.Size)
		type outcome struct {
			gradient
			weight float64
		}
		if err := pass(ctx, t.set, report.Name+": through the solve", queue[:n], func(x *sample) (o outcome, err error) {
			l := x.wholeLabels(name)
			defer l.release()
			penalties, slope, err := trial(ctx, x.job, func(_ image.Rectangle, output, slope engine.Plane) float64 {
				defer discount(slope, output, l.target, spec.Outlier)
				return t.penalise(output, l, slope)
			})
			o.weight = l.weight()
			total, derivative := t.finish(penalties, o.weight)
			floats.Scale(derivative, slope)
			o.gradient = gradient{total, slope}
			return o, err
		}, func(_ int, o outcome) {
			floats.Add(slope, o.slope)
			losses, weights = losses+o.total, weights+o.weight
		}); err != nil {
			return nil, report, err
		}
		queue = queue[n:]
		a.step(slope, float64(step)/float64(steps))
		if (step+1)*reports/steps > step*reports/steps {
			report.Refinement, losses, weights = append(report.Refinement, losses/weights), 0, 0
		}
	}
	return narrow(a.w), report, nil
}

// discount weakens the pull of the pixels that are off by more than some amount, unless that is 0. A convex
// loss would rather move many right pixels a little than leave a few far off.
func discount(slope, output, target engine.Plane, outlier float32) {
	const least = 0.2 // of its pull that a pixel keeps
	for y := 0; outlier > 0 && y < slope.H; y++ {
		slopes, targets := slope.Row(y), target.Row(y)
		for x, v := range output.Row(y) {
			off := (v - targets[x]) / outlier
			slopes[x] *= least + (1-least)/(1+off*off)
		}
	}
}

// adam is the method of Kingma and Ba (2015). Its steps do not depend on the size of the loss.
type adam struct {
	w, mean, square []float64
	steps           float64
}

// step moves against a slope, by a rate that falls to 0 as the share that is done reaches 1.
func (a *adam) step(slope []float64, done float64) {
	const (
		rate           = 0.15 // octaves of a weight
		forget, recall = 0.85, 0.98
		// An entry whose slopes are below this share of the usual has little evidence, and moves less.
		evidence = 0.03
	)
	a.steps++
	for i, g := range slope {
		a.mean[i] += (1 - forget) * (g - a.mean[i])
		a.square[i] += (1 - recall) * (g*g - a.square[i])
	}
	floor := evidence*math.Sqrt(floats.Sum(a.square)/float64(len(slope))) + math.SmallestNonzeroFloat32
	size := rate * (1 - done) * math.Sqrt(1-math.Pow(recall, a.steps)) / (1 - math.Pow(forget, a.steps))
	for i := range a.w {
		a.w[i] -= size * a.mean[i] / (math.Sqrt(a.square[i]) + floor)
	}
}

// inRawUnits turns the depth maps of a recipe with units of its own into floats, so that files of different
// bits compare by their values. A sparse source also gets the size of the result.
func (x *sample) inRawUnits(r *recipe.Recipe) error {
	if !r.Sparse && r.Unit == 0 {
		return nil
	}
	target, err := pixels.Open(x.Target)
	if err != nil {
		return fmt.Errorf("target: %w", err)
	}
	if !r.Sparse {
		x.Target = target.Floats(map[int]float32{8: 1, 16: 256}[target.Depth])
		return nil
	}
	x.Target = target.Floats(1)
	source, err := pixels.Open(x.Source)
	if err == nil {
		err = source.DetectGrey(context.Background(), 1)
	}
	if err != nil || source.Colour { // which the job refuses
		return err
	}
	inputs, err := engine.OpenInputs(context.Background(), r, source, x.With, 1)
	if err != nil {
		return err
	}
	x.Source = inputs[recipe.Source].Floats(1)
	if confidence := inputs[recipe.Confidence]; confidence != nil {
		x.With = maps.Clone(x.With)
		x.With[recipe.Confidence] = confidence.Floats(1)
	}
	return nil
}
