// Package train learns a model from examples, by structured support vector regression.
//
// Stages are trained one after another, and each colour channel by itself. A pass over
// the examples takes a stage's sufficient statistics, Algorithm 1 minimises the loss, and
// the weights of a stage with edges are then refined through its solve. docs/method.md
// has the details. The recipe auto also chooses the stages, as docs/training.md describes.
//
// The same examples and options give the same model on any number of threads. Memory
// depends on the largest example and on Options.Pixels, not on how many there are.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/loss"
)

// Options adjust training. The zero value gives the defaults.
type Options struct {
	// Recipe is what to train; nil means the built-in recipe.Default, which is auto.
	Recipe *recipe.Recipe
	// Quality is for the recipe auto only; "" means Balanced.
	Quality Quality
	// Pixels, if not 0, trains each stage on patches that hold about this many pixels, over all
	// channels, and takes up to 160 bytes of memory for each; auto takes several times that while it
	// chooses. 0 means every pixel, or for auto what suits the quality. Stages with edges, Folds and
	// Plain always take every pixel, and a diffusion stage refuses a sample.
	Pixels int
	// Loss is what to minimise; nil means the recipe's, or else loss.Default.
	Loss loss.Loss
	// Eta is the paper's η, the weight of the mean loss against ½‖W‖². 0 means the
	// recipe's, or else one that suits the number of pixels and the size of the loss.
	Eta float64
	// Folds, if not 0, chooses each stage's η by cross-validation over the examples,
	// among powers of ten times Eta.
	Folds int
	// HoldOut is the share of the examples kept from training, to score the model on.
	// 0 means a tenth, but at most 16; with fewer than five examples, a band of each.
	// A negative share holds out nothing.
	HoldOut float64
	// Plain runs Algorithm 1 as the paper prints it, from W = 0 and without the proximal
	// term. It reaches the same optimum, in many more iterations.
	Plain bool
	// NoRefine keeps Algorithm 1's weights for stages with edges.
	NoRefine bool
	// Tolerance is the share of the objective within which Algorithm 1 stops. 0 means
	// 1e-6 for a margin and 1e-4 for a per-pixel loss.
	Tolerance float64
	// MaxIterations stops Algorithm 1 short of that. 0 means 2000, or 50 for a per-pixel loss
	// unless Plain is set, since each iteration is then a pass over the examples. Most need
	// under ten; a loss that fits many pixels exactly, as l1 does on masks, takes them all.
	MaxIterations int
	// Threads is the most threads to use; 0 means all cores.
	Threads int
	// CacheBytes bounds the decoded examples that are kept between passes. 0 means
	// 32 MiB, or 1 GiB for auto and for recipes with global maps, which are slow to find again.
	CacheBytes int
	// Description is stored in the model.
	Description string
	// Progress, if not nil, is called often, and never concurrently.
	Progress func(Progress)
}

// Progress says what training is doing.
type Progress struct {
	// Step is a few words, such as "stage 1 of 3: statistics".
	Step string
	// Pass counts the step's passes over the examples, from 1. Done of Total examples
	// are through this one.
	Pass, Done, Total int
}

// A trainer is one run of Fit.
type trainer struct {
	Options
	*set
	scorer
	engine *engine.Model
}

// Fit learns a model.
func Fit(ctx context.Context, examples Examples, o Options) (*filter.Model, *Report, error) {
	start := time.Now()
	if err := o.complete(examples); err != nil {
		return nil, nil, err
	}
	set, err := survey(ctx, examples, o)
	if err != nil {
		return nil, nil, err
	}
	if o.Folds > len(set.training) {
		return nil, nil, fmt.Errorf("%d folds need as many training examples, and there are %d", o.Folds, len(set.training))
	}
	model := &filter.Model{
		Description: o.Description, Recipe: specialise(*o.Recipe, set, o.Loss), Source: set.source, Target: set.target,
		Training: filter.Training{Loss: loss.Format(o.Loss), Examples: len(set.training), Folds: o.Folds, Tolerance: o.Tolerance, Proximal: !o.Plain},
	}
	t := &trainer{o, set, newScorer(o.Loss), &engine.Model{Recipe: &model.Recipe, ColourSource: set.source.Colour, ColourOutput: set.target.Colour}}
	report, run := new(Report), t.follow
	if o.Recipe.Name == recipe.Auto {
		run = t.auto
	}
	if err := run(ctx, model, report); err != nil {
		return nil, nil, err
	}
	model.Levels, model.Weights = t.engine.Levels, t.engine.Weights
	report.Elapsed = time.Since(start)
	if err := t.assess(ctx, model, report); err != nil {
		return nil, nil, err
	}
	return model, report, nil
}

// follow trains the stages that the recipe lists.
func (t *trainer) follow(ctx context.Context, model *filter.Model, report *Report) error {
	err := t.calibrate(ctx)
	for err == nil && len(t.engine.Weights) < len(model.Recipe.Stages) {
		err = t.addStage(ctx, model, report)
	}
	return err
}

// addStage trains the first stage that has no weights.
func (t *trainer) addStage(ctx context.Context, model *filter.Model, report *Report) error {
	stage, fitStage := len(t.engine.Weights), t.fitStage
	if t.Pixels > 0 && t.Folds == 0 && !t.Plain && unary(model.Recipe.Stages[stage]) {
		fitStage = t.fitSample
	}
	var weights [][]float32
	var fits []StageReport
	for channel := range t.engine.Space().Names {
		w, fit, err := fitStage(ctx, stage, channel)
		if err != nil {
			return err
		}
		weights, fits = append(weights, w), append(fits, fit)
	}
	t.record(model, report, weights, fits)
	return nil
}

// record keeps a stage's weights and reports, which are by channel.
func (t *trainer) record(model *filter.Model, report *Report, weights [][]float32, fits []StageReport) {
	var etas []float64
	for _, fit := range fits {
		etas, model.Training.Refined = append(etas, fit.Eta), model.Training.Refined || fit.Refinement != nil
	}
	t.engine.Weights, model.Training.Eta, report.Stages = append(t.engine.Weights, weights), append(model.Training.Eta, etas), append(report.Stages, fits...)
}

// unary reports whether a stage is just the sum of its terms.
func unary(s recipe.Stage) bool { return len(s.Edges) == 0 && !s.Diffusion }

// complete checks the options and fills in their defaults.
func (o *Options) complete(examples Examples) (err error) {
	if o.Recipe == nil {
		if o.Recipe, err = recipe.Builtin(recipe.Default); err != nil {
			return err
		}
	}
	if err := o.Recipe.Validate(); err != nil {
		return fmt.Errorf("recipe: %w", err)
	}
	if o.Recipe.Name == recipe.Auto {
		if err := o.completeAuto(examples); err != nil {
			return err
		}
	} else if o.Quality != "" {
		return fmt.Errorf("only the recipe %s has a quality to choose", recipe.Auto)
	}
	own := loss.Default()
	if o.Recipe.Loss != "" {
		if own, err = loss.Parse(o.Recipe.Loss); err != nil && o.Loss == nil {
			return fmt.Errorf("recipe: %w", err)
		}
	}
	if o.Loss == nil {
		o.Loss = own
	}
	if err := loss.Check(o.Loss); err != nil {
		return err
	}
	if own != nil && loss.Format(own) == loss.Format(o.Loss) {
		o.Eta = cmp.Or(o.Eta, o.Recipe.Eta)
	}
	tolerance, iterations := 1e-6, 2000
	if _, margin := o.Loss.(loss.Margin); !margin {
		if tolerance = 1e-4; !o.Plain {
			iterations = 50
		}
	}
	o.Tolerance, o.MaxIterations = cmp.Or(o.Tolerance, tolerance), cmp.Or(o.MaxIterations, iterations)
	switch {
	case !(o.Eta >= 0 && o.Eta <= math.MaxFloat64):
		return fmt.Errorf("eta is %g; it must be finite and above 0", o.Eta)
	case o.Folds < 0 || o.Folds == 1 || o.Folds > maxFolds:
		return fmt.Errorf("the number of folds is %d; it must be from 2 to %d", o.Folds, maxFolds)
	case o.Pixels < 0:
		return errors.New("the number of pixels must not be negative")
	case o.MaxIterations < 0:
		return errors.New("the number of iterations must not be negative")
	case !(o.HoldOut < 1):
		return fmt.Errorf("the share to hold out is %g; it must be below 1", o.HoldOut)
	case !(o.Tolerance > 0 && o.Tolerance < 1):
		return errors.New("the tolerance must lie between 0 and 1")
	}
	return nil
}

// specialise returns the recipe as it is trained on a set with a loss.
func specialise(r recipe.Recipe, s *set, l loss.Loss) recipe.Recipe {
	// A loss that pushes the output up would push chroma up too, and tint the picture.
	if s.target.Colour && !loss.Symmetric(l) {
		r.Space = "rgb"
	}
	r.Stages = slices.Clone(r.Stages)
	for i := range r.Stages {
		for _, terms := range []*[]recipe.Term{&r.Stages[i].Terms, &r.Stages[i].Edges} {
			*terms = slices.DeleteFunc(slices.Clone(*terms), func(t recipe.Term) bool { return t.Colour && !s.source.Colour })
		}
	}
	return r
}
