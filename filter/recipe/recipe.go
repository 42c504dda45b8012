// Package recipe describes a model without its weights. A recipe is plain data,
// which users can write as JSON; docs/recipes.md is the reference.
//
// Wherever a recipe names a map, it may name an input ("source" is the image being
// filtered), "estimate" (the output of the stage before, at first the source), or
// one of its Maps. The name means that map in the channel being predicted. A suffix
// picks another channel: .r .g .b, .y .cb .cr, or the opponent .l .u .v.
package recipe

import (
	"cmp"
	"encoding/json"
	"slices"
)

// The maps that every recipe has.
const (
	Source   = "source"
	Estimate = "estimate"
)

// What a sparse recipe has besides.
const (
	// Confidence is an optional input, the size of the source: 0 is unknown, and the largest value certain.
	Confidence = "confidence"
	// Known is a map: 0 where the source is unknown, and elsewhere the confidence, or 1.
	Known = "known"
)

// A Kind says what a recipe's output is.
type Kind string

// The kinds of output.
const (
	// Picture is grey or colour, and keeps the source's transparency. "" means this.
	Picture Kind = "picture"
	// Mask is grey, from 0 to 1.
	Mask Kind = "mask"
	// Depth is grey, in the units of the targets, where an integer 0 means unknown.
	Depth Kind = "depth"
)

// A Recipe is a list of stages and the maps that they read.
type Recipe struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Kind        Kind   `json:"kind,omitempty"`
	// Space names the channels in which colour is predicted, each with its own
	// weights: "opponent", which "" means, "rgb" or "ycbcr".
	Space string `json:"space,omitempty"`
	// Inputs names the images that are needed besides the source.
	Inputs []string `json:"inputs,omitempty"`
	// Either names more inputs, of which at least one is needed.
	Either []string `json:"either,omitempty"`
	// Optional names inputs that may be left out. Only features can read them, and then see black.
	Optional []string `json:"optional,omitempty"`
	// Sparse makes the source of a depth recipe a depth map itself. It may have unknown pixels, and be
	// smaller than the other inputs. Inside the model its largest value is 1, and the result has its units.
	Sparse bool `json:"sparse,omitempty"`
	// Unit, if not 0, makes a depth recipe put out floats, in which this stands for 1. Its 16-bit targets
	// count in 256ths.
	Unit float32 `json:"unit,omitempty"`
	// Quick lets the fused bands of the source and the estimate run in 16-bit integers, about twice
	// as fast and a little less exactly, and mirrors each stage's output at the image's border. It suits
	// recipes whose estimates stay near 0..1.
	Quick  bool           `json:"quick,omitempty"`
	Maps   map[string]Map `json:"maps,omitempty"`
	Stages []Stage        `json:"stages"`
	// Loss and Eta replace the trainer's defaults. Eta goes only with this Loss.
	Loss string  `json:"loss,omitempty"`
	Eta  float64 `json:"eta,omitempty"`
}

// Output returns the recipe's kind, with the default filled in.
func (r *Recipe) Output() Kind { return cmp.Or(r.Kind, Picture) }

// A Map is a registered feature applied to other maps.
type Map struct {
	Feature string                     `json:"feature"`
	Of      []string                   `json:"of"`
	Params  map[string]json.RawMessage `json:"params,omitempty"`
	// Calibrate makes a statistic predict how far the source's fine detail is from
	// the target's. Training finds the factor, or puts a constant in its place if
	// that predicts better.
	Calibrate bool `json:"calibrate,omitempty"`
	// Across makes a local feature of radius 0, in the edges of a diffusion stage, read the absolute
	// differences of its inputs across the edge. Statistics stay as they are.
	Across bool `json:"across,omitempty"`
}

// A Stage is eq. 1. Its Terms are added to the estimate; if it has Edges, each pixel
// is also coupled to its neighbours' outputs, and the stage ends in a solve.
type Stage struct {
	// Fresh starts the sum from 0 in place of the estimate.
	Fresh bool   `json:"fresh,omitempty"`
	Terms []Term `json:"terms"`
	// In Edges, every map stands for its absolute difference across the edge.
	Edges []Term `json:"edges,omitempty"`
	// Diffusion makes the output the y that minimises Σ s×(y − candidate)² + Σ k×(y − neighbour's y)².
	// The carriers of Terms are the candidates, and the tables of each add up to its log₂ s. The first
	// is where the solve starts. Edges add up to log₂ k; in them a map stands for its mean at the two
	// ends, unless it is marked Across.
	Diffusion bool `json:"diffusion,omitempty"`
	// Steps is how long a diffusion stage is trained; 0 means 300.
	Steps int `json:"steps,omitempty"`
	// Outlier, if not 0, makes a diffusion stage's training give less weight to the pixels that are
	// off by more than this, so that it keeps steps sharp.
	Outlier float32 `json:"outlier,omitempty"`
	// Clamp holds the stage's output within 0..1.
	Clamp bool `json:"clamp,omitempty"`
}

// Weights is the number of the stage's weights in each channel: those of its Terms,
// then those of its Edges.
func (s Stage) Weights() (n int) {
	for _, terms := range [2][]Term{s.Terms, s.Edges} {
		for _, t := range terms {
			n += t.Tables() * t.Entries()
		}
	}
	return n
}

// Candidates lists the carriers of the stage's terms, each once.
func (s Stage) Candidates() (names []string) {
	for _, t := range s.Terms {
		if !slices.Contains(names, t.Carrier) {
			names = append(names, t.Carrier)
		}
	}
	return names
}
