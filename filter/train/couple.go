package train

import (
	"context"
	"image"
	"math"
	"math/rand/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

const (
	solveCost    = 600 // in taps, for a typical number of iterations
	coupledCrops = 16
	coupledSide  = 64
)

// coupledStage returns eq. 1 on two maps, with couplings that follow the edges of both.
func coupledStage(estimate, source string, clamp bool) recipe.Stage {
	across := func(name string) recipe.Term {
		return recipe.Term{Gates: []recipe.Gate{{Map: name, Max: 0.25, Knots: 4}}}
	}
	return recipe.Stage{
		Fresh: true, Clamp: clamp,
		Terms: append(carriers(estimate, source), table(5, estimate)), Edges: []recipe.Term{{}, across(estimate), across(source)},
	}
}

// couple adds a last stage with edges, if it pays for its solve. The stage reads only the estimate
// and the source, so each channel is an ordinary training run on crops of those, half held out.
func (t *trainer) couple(ctx context.Context, e effort, model *filter.Model, report *Report) error {
	const original = "original"
	stage, clamp := len(model.Recipe.Stages), t.emptyStage().Clamp
	o := Options{
		Recipe: &recipe.Recipe{Inputs: []string{original}, Stages: []recipe.Stage{coupledStage(recipe.Source, original, clamp)}},
		Loss:   t.Loss, HoldOut: 0.5, NoRefine: t.NoRefine, Threads: t.threads,
	}
	var weights [][]float32
	var etas []float64
	var reports []StageReport
	var before, after float64
	gain := func() float64 { return math.Log(before / after) }
	for channel, name := range t.engine.Space().Names {
		crops, err := t.crops(ctx, channel, original)
		if err != nil || len(crops) < 4 {
			return err
		}
		m, r, err := Fit(ctx, crops, o)
		if err != nil {
			return err
		}
		scores := [2]float64{m.Training.Before.Loss, m.Training.After.Loss}
		if t.violation != nil {
			scores = [2]float64{m.Training.Before.MSE + leastSquare(t.target.Bits), m.Training.After.MSE + leastSquare(t.target.Bits)}
		}
		// So few pixels prove only a clear gain.
		if before, after = before+scores[0], after+scores[1]; !(gain() > 3*e.toll(solveCost)) || m.Source.Unit != 1 {
			return nil
		}
		fit := r.Stages[0]
		fit.Name, fit.Stage, fit.Channel = t.stageName(stage, name), stage, channel
		weights, etas, reports = append(weights, m.Weights[0][0]), append(etas, fit.Eta), append(reports, fit)
	}
	model.Recipe.Stages, t.engine.Weights = append(model.Recipe.Stages, coupledStage(recipe.Estimate, recipe.Source, clamp)), append(t.engine.Weights, weights)
	model.Training.Eta, model.Training.Refined = append(model.Training.Eta, etas), !t.NoRefine
	report.Stages = append(report.Stages, reports...)
	report.Choices = append(report.Choices, Choice{stage, "coupling of neighbours", decibels(gain()), solveCost})
	return nil
}

// crops returns examples in one channel whose source is the latest estimate, and whose named input is the real source.
func (t *trainer) crops(ctx context.Context, channel int, input string) (crops Pairs, err error) {
	model := t.extended(recipe.Stage{Terms: carriers(recipe.Source)})
	linear, name := model.Linear(len(t.engine.Weights), channel), model.Space().Names[channel]
	examples := spread(t.training, coupledCrops)
	err = pass(ctx, t.set, "trying a coupling", examples, func(x *sample) (Pairs, error) {
		patches := x.patches(name, image.Pt(coupledSide, coupledSide), coupledCrops/len(examples), rand.New(rand.NewPCG(x.fingerprint(), 0)))
		found := make(Pairs, len(patches))
		return found, linear.Patches(ctx, x.job, patches, func(i int, estimate engine.Plane, source []engine.Plane) {
			l := x.labels(name, patches[i].Min.X, patches[i].Min.Y, estimate.W, estimate.H)
			defer l.release()
			found[i] = Example{Name: x.Name, Source: floatImage(estimate), Target: floatImage(l.target), With: map[string]image.Image{input: floatImage(source[0])}}
			if l.weights.Pix != nil {
				found[i].Weights = floatImage(l.weights)
			}
		})
	}, func(_ int, found Pairs) { crops = append(crops, found...) })
	return crops, err
}

func floatImage(p engine.Plane) image.Image {
	img := floatimage.New(image.Rect(0, 0, p.W, p.H), 1)
	kernels.Copy(engine.Plane{Pix: img.Pix, Stride: p.W, W: p.W, H: p.H}, p)
	return img
}
