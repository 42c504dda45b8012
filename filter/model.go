package filter

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
)

// A Model is a recipe, its weights, and how it was trained. It is plain data; [New]
// makes a [Filter] of it. Running it does not need the loss that trained it.
type Model struct {
	Description string        `json:"description,omitempty"`
	Recipe      recipe.Recipe `json:"recipe"`
	// Source and Target describe the images that it learned from.
	Source   Samples  `json:"source"`
	Target   Samples  `json:"target"`
	Training Training `json:"training"`
	// Levels holds each calibrated map's calibration, by channel.
	Levels map[string][]Level `json:"levels,omitempty"`
	// Weights are by stage and channel, in the order of the stage's terms.
	Weights [][][]float32 `json:"weights"`
}

// Samples describe one side of the training pairs.
type Samples struct {
	Colour bool `json:"colour"`
	// Bits is 8, 16, or 32 for floating point.
	Bits int `json:"bits"`
	// Unit is the floating-point sample that stands for 1 inside the model.
	Unit float32 `json:"unit"`
}

// A Level turns a statistic s into Constant + Factor×s.
type Level = engine.Level

// Training records the settings and the scores of a training run.
type Training struct {
	Loss     string `json:"loss"`
	Examples int    `json:"examples"`
	// Eta is the η used, by stage and channel.
	Eta [][]float64 `json:"eta"`
	// Folds is the number of folds that chose Eta, or 0.
	Folds     int     `json:"folds,omitempty"`
	Tolerance float64 `json:"tolerance"`
	Proximal  bool    `json:"proximal"`
	Refined   bool    `json:"refined"`
	// ScoredOn says which pixels gave Before, the score of the sources as they were,
	// and After. HeldOut is whether training was kept from seeing them.
	ScoredOn string `json:"scored_on"`
	HeldOut  bool   `json:"held_out"`
	Before   Result `json:"before"`
	After    Result `json:"after"`
}

// A Result is how near some images came to their targets.
type Result struct {
	score.Scores
	// Loss is the mean of the loss that was trained with.
	Loss float64 `json:"loss"`
}

func (r Result) String() string { return fmt.Sprintf("%v, loss %.4g", r.Scores, r.Loss) }

// Helps reports whether the model beat leaving the image alone, by its own loss. A gain
// of under 1% is within what sampling gives.
func (t Training) Helps() bool { return t.After.Loss < 0.99*t.Before.Loss }

func (m *Model) engine() *engine.Model {
	return &engine.Model{Recipe: &m.Recipe, ColourSource: m.Source.Colour, ColourOutput: m.Target.Colour, Levels: m.Levels, Weights: m.Weights}
}

// Channels names the channels that have weights.
func (m *Model) Channels() []string { return slices.Clone(m.engine().Space().Names) }

// Validate reports why a model cannot run, such as a feature that this program lacks.
func (m *Model) Validate() error {
	if m == nil {
		return errors.New("the model is nil")
	}
	if err := m.Recipe.Validate(); err != nil {
		return err
	}
	for _, s := range []Samples{m.Source, m.Target} {
		if !slices.Contains([]int{8, 16, pixels.Float}, s.Bits) || !(s.Unit > 0 && s.Unit <= math.MaxFloat32/pixels.Huge) {
			return fmt.Errorf("the model has samples of %d bits and unit %g", s.Bits, s.Unit)
		}
	}
	channels := len(m.Channels())
	if len(m.Weights) != len(m.Recipe.Stages) {
		return fmt.Errorf("the model has %d stages, and weights for %d", len(m.Recipe.Stages), len(m.Weights))
	}
	for i, stage := range m.Weights {
		want := m.Recipe.Stages[i].Weights()
		if len(stage) != channels || slices.ContainsFunc(stage, func(w []float32) bool { return len(w) != want }) {
			return fmt.Errorf("stage %d needs %d weights in each of %d channels", i+1, want, channels)
		}
		if !finite(slices.Concat(stage...)...) {
			return fmt.Errorf("stage %d has a weight that is not finite", i+1)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Recipe.Maps)) {
		levels := m.Levels[name]
		if m.Recipe.Maps[name].Calibrate && len(levels) != channels || slices.ContainsFunc(levels, func(l Level) bool { return !finite(l.Constant, l.Factor) }) {
			return fmt.Errorf("the calibration of map %q is missing or not finite", name)
		}
	}
	return nil
}

func finite(values ...float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
}
