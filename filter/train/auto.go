package train

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/registry"
	"example.com/ssvr.git/loss"
)

// A Quality says how much time the recipe auto spends for less error, both in training and in the
// filter that it makes.
type Quality string

// The qualities. "" means Balanced.
const (
	Fast     Quality = "fast"
	Balanced Quality = "balanced"
	Best     Quality = "best"
)

// An effort is what a quality allows.
type effort struct {
	examples, pixels int  // sampled for each stage
	stages, weights  int  // at most; the weights in one stage
	searches         int  // for tables, in one stage
	coupling         bool // whether a stage with edges is tried
	// A term must lower the logarithm of the held-out error by least, and by price for each tap.
	least, price float64
}

var efforts = map[Quality]effort{
	Fast:     {examples: 48, pixels: 500_000, stages: 2, weights: 220, searches: 2, least: 0.02, price: 3e-4},
	Balanced: {examples: 128, pixels: 1_400_000, stages: 5, weights: 360, searches: 4, coupling: true, least: 0.004, price: 2e-5},
	Best:     {examples: 384, pixels: 3_000_000, stages: 8, weights: 600, searches: 6, coupling: true, least: 0.002, price: 5e-6},
}

func (e effort) toll(taps int) float64 { return e.least + e.price*float64(taps) }

// completeAuto fills in the options that only auto has, and takes its inputs from the examples.
func (o *Options) completeAuto(examples Examples) error {
	o.Quality = cmp.Or(o.Quality, Balanced)
	e, ok := efforts[o.Quality]
	if !ok {
		return registry.Unknown("quality", string(o.Quality), []string{string(Fast), string(Balanced), string(Best)})
	}
	own := *o.Recipe
	o.Recipe, o.Pixels, o.CacheBytes = &own, cmp.Or(o.Pixels, e.pixels), cmp.Or(o.CacheBytes, 1<<30)
	if len(own.AllInputs()) == 0 && examples != nil && examples.Len() > 0 {
		first, err := examples.Example(0)
		if err != nil {
			return err
		}
		own.Inputs = slices.Sorted(maps.Keys(first.With))
	}
	taken := allMaps(setting{own: &recipe.Recipe{Inputs: own.Inputs}, varied: true, dropouts: true})
	for _, name := range slices.Concat(own.AllInputs(), slices.Sorted(maps.Keys(own.Maps))) {
		if _, ok := taken[name]; ok {
			return fmt.Errorf("auto has a map named %q; give the input or map another name", name)
		}
	}
	return own.Validate()
}

// leastVaried is how many examples give two folds that each show more than one scene's accidents.
const leastVaried = 6

// pixelsPerExample makes a large example count as several, since each pass may have to decode it again.
const pixelsPerExample = 2 << 20

// auto chooses and trains one stage after another, while they pay.
func (t *trainer) auto(ctx context.Context, model *filter.Model, report *Report) error {
	e, own, r := efforts[t.Quality], model.Recipe, &model.Recipe
	t.training = spread(t.training, min(e.examples, max(e.examples*pixelsPerExample/t.largest, leastVaried, t.Folds)))
	model.Training.Examples = len(t.training)
	s := setting{own: &own, colourSource: t.source.Colour, colourTarget: t.target.Colour, varied: len(t.training) >= leastVaried, wide: t.Quality == Best}
	err := t.inspectPairs(ctx, &s, report)
	if err != nil {
		return err
	}
	if s.gap > 0 && own.Kind == "" {
		r.Kind, t.recipe.Kind = recipe.Mask, recipe.Mask
	}
	r.Name, r.Description, r.Stages, r.Maps = recipe.Auto+"-"+string(t.Quality), "chosen from the examples", nil, allMaps(s)
	for stage := range e.stages {
		var c plan
		if stage == 0 {
			c, err = t.chooseSpace(ctx, e, s)
		} else {
			c, err = t.choose(ctx, e, s, t.emptyStage())
		}
		if err != nil {
			return err
		}
		for i := range c.choices {
			c.choices[i].Stage = stage
		}
		if stage > 0 && c.gain < 2*e.least {
			break
		}
		r.Stages, report.Choices = append(r.Stages, c.stage), append(report.Choices, c.choices...)
		if err := t.addStage(ctx, model, report); err != nil {
			return err
		}
		// A stage seldom gains more than half of what the one before it did. But a per-pixel loss
		// has had no say in the first, and may see much more than squares do.
		if c.gain < 4*e.least && (stage > 0 || t.violation != nil) {
			break
		}
	}
	if e.coupling {
		err = t.couple(ctx, e, model, report)
	}
	t.prune()
	return err
}

// emptyStage returns the next stage, before anything is chosen.
func (t *trainer) emptyStage() recipe.Stage {
	r := t.engine.Recipe
	return recipe.Stage{
		Terms: []recipe.Term{{}}, Fresh: len(r.Stages) == 0 && r.Output() != recipe.Picture,
		Clamp: t.target.Bits != pixels.Float && (!t.target.Colour || r.Space == "rgb"),
	}
}

// chooseSpace selects the first stage in each colour space that the loss allows, and keeps the better.
func (t *trainer) chooseSpace(ctx context.Context, e effort, s setting) (best plan, err error) {
	r, spaces := t.engine.Recipe, []string{t.engine.Recipe.Space}
	if t.target.Colour && r.Space == "" && loss.Symmetric(t.Loss) {
		spaces = []string{"opponent", "rgb"}
	}
	space, levels := "", t.engine.Levels
	for _, r.Space = range spaces {
		t.engine.Levels = nil
		if err := t.calibrate(ctx); err != nil {
			return best, err
		}
		c, err := t.choose(ctx, e, s, t.emptyStage())
		if err != nil {
			return best, err
		}
		if r.Space == spaces[0] || c.score < best.score {
			best, space, levels = c, r.Space, t.engine.Levels
		}
	}
	r.Space, t.engine.Levels = space, levels
	return best, nil
}

// prune drops the maps that no term reads.
func (t *trainer) prune() {
	r, used := t.engine.Recipe, map[string]recipe.Map{}
	for _, s := range r.Stages {
		reads(r.Maps, slices.Concat(s.Terms, s.Edges), func(name string) { used[name] = r.Maps[name] })
	}
	r.Maps = used
	maps.DeleteFunc(t.engine.Levels, func(name string, _ []filter.Level) bool { return !used[name].Calibrate })
}
