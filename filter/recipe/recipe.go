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

// A Term is a carrier times a piecewise linear table of up to three gates. Each entry
// of the table is one weight; without gates there is one.
type Term struct {
	// Carrier names a map. "" is the constant 1.
	Carrier string `json:"carrier,omitempty"`
	Gates   []Gate `json:"gates,omitempty"`
	// Bands, if not 0, repeats the term for each AC band of the sliding DCT of this
	// size. Carrier and gates become the band's coefficients, and the band's inverse
	// transform follows the table.
	Bands int `json:"bands,omitempty"`
	// Dilation spaces a block's pixels apart, to reach coarser detail. 0 means 1.
	Dilation int `json:"dilation,omitempty"`
	// Directional gives a band and its transpose separate tables.
	Directional bool `json:"directional,omitempty"`
	// Colour leaves the term out when the training sources are all grey.
	Colour bool `json:"colour,omitempty"`
}

// Entries is the size of one of the term's tables. The first gate varies fastest.
func (t Term) Entries() int {
	n := 1
	for _, g := range t.Gates {
		n *= g.Size()
	}
	return n
}

// Tables is how many tables the term has.
func (t Term) Tables() int {
	if t.Bands == 0 {
		return 1
	}
	return t.Table(t.Bands-1, t.Bands-1) + 1
}

// Table is the index of the table of the band with the given frequencies, or −1 for
// the DC band, which has none.
func (t Term) Table(horizontal, vertical int) int {
	if t.Directional {
		return vertical*t.Bands + horizontal - 1
	}
	high, low := max(horizontal, vertical), min(horizontal, vertical)
	return high*(high+1)/2 + low - 1
}

// A Gate is one axis of a table, with evenly spaced knots from Min to Max. Beyond
// them the table is constant.
type Gate struct {
	Map string `json:"map"`
	// Abs takes the map's absolute value.
	Abs bool `json:"abs,omitempty"`
	// Pool, if not 0, takes the root mean square of a window of this odd size.
	Pool int `json:"pool,omitempty"`
	// Scale names a statistic by which Min and Max are multiplied.
	Scale string  `json:"scale,omitempty"`
	Min   float64 `json:"min,omitempty"`
	// Max of 0 means 1.
	Max float64 `json:"max,omitempty"`
	// Knots of 0 means 9, the most that one instruction looks up.
	Knots int `json:"knots,omitempty"`
}

// Size returns the number of knots, with the default filled in.
func (g Gate) Size() int { return cmp.Or(g.Knots, 9) }

// Range returns Min and Max, with the default filled in.
func (g Gate) Range() (lo, hi float64) { return g.Min, cmp.Or(g.Max, 1) }
