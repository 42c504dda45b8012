package train

import (
	"cmp"
	"context"
	"image"
	"math"
	"math/rand/v2"
	"slices"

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
	original     = "original" // the input of a crop that holds the real source
)

// A coupling returns a stage on two images, whose edge terms follow the edges of both. It defines its maps in m.
type coupling func(m *menu, estimate, source string) recipe.Stage

// linearCoupling is eq. 1.
func linearCoupling(_ *menu, estimate, source string) recipe.Stage {
	across := func(name string) recipe.Term {
		return recipe.Term{Gates: []recipe.Gate{{Map: name, Max: 0.25, Knots: 4}}}
	}
	return recipe.Stage{Fresh: true, Terms: append(carriers(estimate, source), table(5, estimate)), Edges: []recipe.Term{{}, across(estimate), across(source)}}
}

// diffusionCoupling smooths towards either image, as edge-preserving smoothers and hole fillers do.
func diffusionCoupling(m *menu, estimate, source string) recipe.Stage {
	s := recipe.Stage{Diffusion: true, Steps: 100}
	for _, name := range []string{estimate, source} {
		step := m.define(name+"-step", "octaves", params{"gain": 255}, name)
		spec := m.maps[step]
		spec.Across = true
		m.maps[step] = spec
		s.Terms = append(s.Terms, recipe.Term{Carrier: name, Gates: table(3, name).Gates})
		s.Edges = append(s.Edges, recipe.Term{Gates: []recipe.Gate{{Map: step, Max: 7, Knots: 8}}})
	}
	return s
}

// appendTo adds the stage and its maps to a recipe.
func (c coupling) appendTo(r *recipe.Recipe, estimate, source string, clamp bool) {
	stage := c(&menu{maps: r.Maps}, estimate, source)
	stage.Clamp = clamp
	r.Stages = append(r.Stages, stage)
}

// A trial is a coupled stage, trained in some channels.
type trial struct {
	coupling
	weights       [][]float32
	reports       []StageReport
	before, after float64 // the held-out error
}

func (r trial) gain() float64 { return math.Log(r.before / r.after) }

// couple adds a last stage with edges, if one pays for its solve. Such a stage reads only the estimate
// and the source, so each channel is an ordinary training run on crops of those, half held out.
func (t *trainer) couple(ctx context.Context, e effort, model *filter.Model, report *Report) error {
	stage, trials := len(model.Recipe.Stages), []trial{{coupling: linearCoupling}, {coupling: diffusionCoupling}}
	for channel := range t.engine.Space().Names {
		crops, err := t.crops(ctx, channel)
		if err != nil || len(crops) < 4 {
			return err
		}
		for i := range trials {
			if err := t.try(ctx, &trials[i], crops); err != nil {
				return err
			}
		}
		// So few pixels prove only a clear gain.
		trials = slices.DeleteFunc(trials, func(r trial) bool { return !(r.gain() > 3*e.toll(solveCost)) })
		if len(trials) == 0 {
			return nil
		}
	}
	best := slices.MaxFunc(trials, func(a, b trial) int { return cmp.Compare(a.gain(), b.gain()) })
	best.appendTo(&model.Recipe, recipe.Estimate, recipe.Source, t.emptyStage().Clamp)
	t.record(model, report, best.weights, best.reports)
	report.Choices = append(report.Choices, Choice{stage, "coupling of neighbours", decibels(best.gain()), solveCost})
	return nil
}

// try trains a trial's next channel.
func (t *trainer) try(ctx context.Context, r *trial, crops Pairs) error {
	alone := &recipe.Recipe{Inputs: []string{original}, Maps: map[string]recipe.Map{}}
	r.appendTo(alone, recipe.Source, original, t.emptyStage().Clamp)
	m, report, err := Fit(ctx, crops, Options{Recipe: alone, Loss: t.Loss, HoldOut: 0.5, NoRefine: t.NoRefine, Threads: t.threads})
	if err != nil {
		return err
	}
	measure := func(result filter.Result) float64 {
		if t.violation == nil {
			return result.Loss
		}
		return result.MSE + leastSquare(t.target.Bits)
	}
	r.before, r.after = r.before+measure(m.Training.Before), r.after+measure(m.Training.After)
	if m.Source.Unit != 1 { // the crops strayed so far that they were rescaled, and the weights do not carry over
		r.after = math.Inf(1)
	}
	fit := report.Stages[0]
	fit.Stage, fit.Channel = len(t.engine.Weights), len(r.weights)
	fit.Name = t.stageName(fit.Stage, t.engine.Space().Names[fit.Channel])
	r.weights, r.reports = append(r.weights, m.Weights[0][0]), append(r.reports, fit)
	return nil
}

// crops returns examples in one channel whose source is the latest estimate.
func (t *trainer) crops(ctx context.Context, channel int) (crops Pairs, err error) {
	model := t.extended(recipe.Stage{Terms: carriers(recipe.Source)})
	linear, name := model.Linear(len(t.engine.Weights), channel), model.Space().Names[channel]
	examples := spread(t.training, coupledCrops)
	err = pass(ctx, t.set, "trying a coupling", examples, func(x *sample) (Pairs, error) {
		patches := x.patches(name, image.Pt(coupledSide, coupledSide), coupledCrops/len(examples), rand.New(rand.NewPCG(x.fingerprint(), 0)))
		found := make(Pairs, len(patches))
		return found, linear.Patches(ctx, x.job, patches, func(i int, estimate engine.Plane, source []engine.Plane) {
			l := x.labels(name, patches[i].Min.X, patches[i].Min.Y, estimate.W, estimate.H)
			defer l.release()
			found[i] = Example{Name: x.Name, Source: floatImage(estimate), Target: floatImage(l.target), With: map[string]image.Image{original: floatImage(source[0])}}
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
