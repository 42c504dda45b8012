package train

import (
	"image"
	"time"

	"example.com/ssvr.git/filter/train/internal/bundle"
)

// A Report says how training went. The scores are in the model's Training.
type Report struct {
	// Stages has one entry for each stage and channel.
	Stages []StageReport
	// Choices are what the recipe auto chose, in order.
	Choices []Choice
	// Warnings name the pairs that look misaligned. Only auto looks for them.
	Warnings []string
	// Crops show the middle of a few of the scored examples.
	Crops []Crop
	// Elapsed leaves out the scoring.
	Elapsed time.Duration
}

// A Choice is a term, or a few that go together, that earned a place in a stage.
type Choice struct {
	Stage int // from 0
	Name  string
	// Gain is how far the stage's error on held-out pixels would rise without it, in decibels.
	Gain float64
	// Cost is its estimated time per pixel and channel, in taps of a linear filter.
	Cost int
}

// A StageReport covers one stage in one channel.
type StageReport struct {
	Name           string
	Stage, Channel int // from 0
	Eta            float64
	// Validation lists the values of η that cross-validation tried.
	Validation []Validation
	// Bounds has one entry for each iteration of Algorithm 1.
	Bounds []Bounds
	// Converged is false if Algorithm 1 ran out of iterations before its tolerance.
	Converged bool
	// Refinement is the least mean loss after each pass through the solve.
	Refinement []float64
}

// Bounds are Upper, the least objective so far, and Lower, the cuts' value at the next
// weights. Without the proximal term, the optimum lies between them.
type Bounds = bundle.Bounds

// A Validation is the mean loss of an η on the folds that it did not see.
type Validation struct{ Eta, Loss float64 }

// A Crop is one part of an example, before and after filtering. Depth maps are in shades of grey.
type Crop struct {
	Name                  string
	Before, After, Target image.Image
}
