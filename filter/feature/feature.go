// Package feature supplies maps: the planes that a model's terms are made of.
//
// A map is [Local], a [Statistic] or [Global]. To add one, define a struct whose
// exported fields are its parameters, give it the methods of one kind, and call
// [Register] from init. Recipes then refer to it by name, and a model that uses it
// runs in any program that imports its package.
package feature

import (
	"context"
	"encoding/json"
	"fmt"

	"example.com/ssvr.git/internal/registry"
	"example.com/ssvr.git/kernels"
)

// A Plane is a rectangle of float32, on a scale where black is 0 and white is 1.
type Plane = kernels.Plane

// A Map is a [Local], a [Statistic] or a [Global]. It must be safe for concurrent
// use, and must not change or keep its inputs.
//
// A map may also have a method Validate() error, to refuse bad parameters.
type Map interface {
	// Name is the map's name in recipes.
	Name() string
	// Inputs is how many planes it reads.
	Inputs() int
}

// A Local map reads only the pixels near each output, so it runs on tiles, fused
// with the rest of a cascade.
type Local interface {
	Map
	// Radius is how far it reads in each direction.
	Radius() int
	// Fill sets every pixel of dst. The inputs are Radius larger on each side, so
	// dst's (x, y) lies at their (x+Radius, y+Radius). scratch is its own to use.
	Fill(dst Plane, in []Plane, scratch *kernels.Buffer)
}

// A Statistic is one number for the whole image, found before any tile is filtered.
type Statistic interface {
	Map
	// Measure returns the number for w×h inputs, of which it reads what it needs.
	Measure(w, h int, read Reader) float32
}

// A Reader returns a rectangle, within the image, of each input of a [Statistic].
// The planes last until the next call.
type Reader func(x, y, w, h int) []Plane

// A Global map needs whole planes, so the cascade stops for it.
type Global interface {
	Map
	// Compute fills dst, which starts as zeros, on up to the given number of threads
	// and with the same result for any number. An input that the recipe lets the
	// user leave out is then the zero Plane.
	Compute(ctx context.Context, dst Plane, in []Plane, threads int) error
}

// A Layered map is a global one with several outputs. Recipes name them as they do channels, as in
// "match.confidence"; without a suffix, the name stands for the first. The dst of Compute holds them
// one below the other.
type Layered interface {
	Global
	Layers() []string
}

// MaxRadius is how far a local map may read.
const MaxRadius = 128

var features = registry.Registry[Map]{Kind: "feature"}

// Register makes a map known to recipes by its name. The exported fields of
// defaults, named as encoding/json names them, become the parameters. doc is one
// line for listings. Register panics if the name is taken.
func Register(defaults Map, doc string) { features.Add(defaults.Name(), doc, defaults) }

// An Entry is a registered map: its Name, Doc and the defaults of its Params.
type Entry = registry.Entry

// List describes the registered maps, in order of name.
func List() []Entry { return features.List() }

// New returns the named map, with the given parameters in place of its defaults.
func New(name string, params map[string]json.RawMessage) (Map, error) {
	m, err := features.New(name, params)
	if err != nil {
		return nil, err
	}
	if err := check(m); err != nil {
		return nil, fmt.Errorf("feature %s: %w", name, err)
	}
	return m, nil
}

func check(m Map) error {
	if v, ok := m.(interface{ Validate() error }); ok {
		if err := v.Validate(); err != nil {
			return err
		}
	}
	switch m := m.(type) {
	case Local:
		return within("the radius", m.Radius(), 0, MaxRadius)
	case Informed:
		return within("the radius", m.Radius(), 0, MaxRadius)
	case Statistic, Survey, Global:
		return nil
	}
	return fmt.Errorf("%T is not a feature.Local, Statistic or Global", m)
}

func within[T int | float64](name string, v, lo, hi T) error {
	if !(v >= lo && v <= hi) {
		return fmt.Errorf("%s is %v; it must be from %v to %v", name, v, lo, hi)
	}
	return nil
}

func odd(name string, v, most int) error {
	if v%2 != 1 || v > most {
		return fmt.Errorf("%s is %d; it must be odd, from 1 to %d", name, v, most)
	}
	return nil
}
