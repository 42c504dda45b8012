package train

import (
	"image"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/testimages"
)

// An Example is an image and what the filter should make of it. All its images have
// one size.
type Example struct {
	// Name identifies the example in errors and reports.
	Name   string
	Source image.Image
	// Target may have unknown pixels: transparent ones, 0 in the integer targets of a
	// depth recipe, and infinite or NaN floats. They play no part in training.
	Target image.Image
	// With holds the recipe's other inputs, by name.
	With map[string]image.Image
	// Weights, if not nil, says how much each pixel counts, from black (unknown) to white.
	Weights image.Image
}

// Examples is a training set. Training reads it many times over, concurrently, and holds
// only a bounded part of it in memory.
type Examples interface {
	Len() int
	// Example returns the same images each time it is given the same i.
	Example(i int) (Example, error)
}

// Pairs is a training set in memory.
type Pairs []Example

func (p Pairs) Len() int                       { return len(p) }
func (p Pairs) Example(i int) (Example, error) { return p[i], nil }

// Degrade makes pairs from clean pictures: each example's source becomes a degraded
// copy of its target.
func Degrade(clean Examples, d testimages.Degradation) Examples { return degraded{clean, d} }

type degraded struct {
	Examples
	degrade testimages.Degradation
}

func (d degraded) Example(i int) (Example, error) {
	e, err := d.Examples.Example(i)
	if err == nil && pixels.Check(e.Target) == nil { // training reports a bad target
		e.Source = d.degrade(e.Target, uint64(i))
	}
	return e, err
}
