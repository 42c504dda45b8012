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
)

// The maps that every recipe has.
const (
	Source   = "source"
	Estimate = "estimate"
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
	// weights: "opponent", which "" means, or "rgb".
	Space string `json:"space,omitempty"`
	// Inputs names the images that are needed besides the source.
	Inputs []string `json:"inputs,omitempty"`
	// Either names more inputs, of which at least one is needed.
	Either []string       `json:"either,omitempty"`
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
}

// A Stage is eq. 1. Its Terms are added to the estimate; if it has Edges, each pixel
// is also coupled to its neighbours' outputs, and the stage ends in a solve.
type Stage struct {
	// Fresh starts the sum from 0 in place of the estimate.
	Fresh bool   `json:"fresh,omitempty"`
	Terms []Term `json:"terms"`
	// In Edges, every map stands for its absolute difference across the edge.
	Edges []Term `json:"edges,omitempty"`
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
