package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/registry"
)

// The limits of a recipe.
const (
	MaxStages  = 16
	MaxMaps    = 256
	MaxInputs  = 16
	MaxWeights = 2048 // in one stage and channel
	MaxKnots   = 257
	MaxBands   = 16
)

// Validate reports the first thing wrong with a recipe, such as a feature that this
// program lacks.
func (r *Recipe) Validate() error {
	c := checker{r, map[string]feature.Map{}, map[string]bool{}}
	if err := c.header(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(r.Maps)) {
		if err := c.definition(name); err != nil {
			return err
		}
	}
	for i, s := range r.Stages {
		if err := cmp.Or(c.stage(s), c.diffusion(i, s)); err != nil {
			return fmt.Errorf("stage %d: %w", i+1, err)
		}
	}
	return nil
}

// Validate reports a kind that is not one of the three.
func (k Kind) Validate() error {
	if kinds := []string{string(Picture), string(Mask), string(Depth)}; !slices.Contains(kinds, string(k)) {
		return registry.Unknown("kind", string(k), kinds)
	}
	return nil
}

// AllInputs lists the inputs besides the source, needed or not.
func (r *Recipe) AllInputs() []string {
	all := slices.Concat(r.Inputs, r.Either, r.Optional)
	if r.Sparse {
		all = append(all, Confidence)
	}
	return all
}

// CheckInputs reports whether the named images are the inputs that the recipe needs
// besides the source.
func (r *Recipe) CheckInputs(names []string) error {
	given := func(name string) bool { return slices.Contains(names, name) }
	for _, name := range names {
		if !slices.Contains(r.AllInputs(), name) {
			return registry.Unknown("input", name, r.AllInputs())
		}
	}
	for _, name := range r.Inputs {
		if !given(name) {
			return fmt.Errorf("the input %q is missing", name)
		}
	}
	if len(r.Either) > 0 && !slices.ContainsFunc(r.Either, given) {
		return fmt.Errorf("one of the inputs %s is needed", strings.Join(r.Either, " or "))
	}
	return nil
}

type checker struct {
	*Recipe
	checked map[string]feature.Map
	open    map[string]bool // the maps whose inputs are being checked
}

func (c checker) names() []string {
	own := []string{Source, Estimate}
	if c.Sparse {
		own = append(own, Known)
	}
	return slices.Concat(own, c.AllInputs(), slices.Sorted(maps.Keys(c.Maps)))
}

func (c checker) header() error {
	if err := cmp.Or(c.Output().Validate(), c.units()); err != nil {
		return err
	}
	if _, ok := pixels.Spaces[c.Space]; !ok && c.Space != "" {
		return registry.Unknown("space", c.Space, slices.Sorted(maps.Keys(pixels.Spaces)))
	}
	if !(c.Eta >= 0 && c.Eta <= math.MaxFloat64) {
		return fmt.Errorf("eta is %g; it must be finite and not negative", c.Eta)
	}
	if err := cmp.Or(within("the number of stages", len(c.Stages), 1, MaxStages),
		within("the number of maps", len(c.Maps), 0, MaxMaps), within("the number of inputs", len(c.AllInputs()), 0, MaxInputs)); err != nil {
		return err
	}
	names := c.names()
	for i, name := range names {
		if name == "" || strings.ContainsAny(name, ".=") || slices.Contains(names[:i], name) {
			return fmt.Errorf("the name %q is empty, taken, or holds a dot or an equals sign", name)
		}
	}
	return nil
}

func within(what string, v, lo, hi int) error {
	if v < lo || v > hi {
		return fmt.Errorf("%s is %d; it must be from %d to %d", what, v, lo, hi)
	}
	return nil
}

// reference checks the name of a map. Only a global map may read an optional input.
func (c checker) reference(ref string, global bool) error {
	name, channel, suffixed := strings.Cut(ref, ".")
	_, defined := c.Maps[name]
	if defined {
		if err := c.definition(name); err != nil {
			return err
		}
	}
	what, suffixes := "channel", slices.Sorted(maps.Keys(pixels.Channels))
	if layered, ok := c.checked[name].(feature.Layered); ok {
		what, suffixes = "layer", layered.Layers()
	}
	if suffixed && !slices.Contains(suffixes, channel) {
		return fmt.Errorf("%q: %w", ref, registry.Unknown(what, channel, suffixes))
	}
	if defined {
		return nil
	}
	if c.Sparse && name == Confidence {
		return fmt.Errorf("read %q in place of %q", Known, Confidence)
	}
	if !slices.Contains(c.names(), name) {
		return registry.Unknown("map", name, c.names())
	}
	if !global && len(c.Either) > 1 && slices.Contains(c.Either, name) {
		return fmt.Errorf("the input %q may be missing, so only a global feature can read it", name)
	}
	if !global && c.optional(ref) {
		return fmt.Errorf("the input %q may be missing, so only a feature can read it", name)
	}
	return nil
}

func (c checker) definition(name string) error {
	if c.checked[name] != nil {
		return nil
	}
	if c.open[name] {
		return fmt.Errorf("%q depends on itself", name)
	}
	c.open[name] = true
	spec := c.Maps[name]
	m, err := feature.New(spec.Feature, spec.Params)
	if err == nil {
		err = c.arguments(spec, m)
	}
	if err != nil {
		return fmt.Errorf("map %q: %w", name, err)
	}
	c.checked[name] = m
	return nil
}

func (c checker) arguments(spec Map, m feature.Map) error {
	if len(spec.Of) != m.Inputs() {
		return fmt.Errorf(`feature %s reads %d maps, but "of" names %d`, spec.Feature, m.Inputs(), len(spec.Of))
	}
	if _, statistic := m.(feature.Statistic); spec.Calibrate && !statistic {
		return errors.New("only a statistic can be calibrated")
	}
	_, global := m.(feature.Global)
	if local, ok := m.(feature.Local); spec.Across && (!ok || local.Radius() > 0) {
		return errors.New("only a local feature of radius 0 can be taken across edges")
	}
	for _, ref := range spec.Of {
		if err := c.reference(ref, global || c.optional(ref)); err != nil {
			return err
		}
	}
	return c.informant(spec, m)
}

func (c checker) stage(s Stage) error {
	if !slices.ContainsFunc(s.Terms, func(t Term) bool { return !t.Colour }) {
		return errors.New("it needs a term that is not for colour alone")
	}
	for i, t := range s.Terms {
		if err := c.term(t); err != nil {
			return fmt.Errorf("term %d: %w", i+1, err)
		}
	}
	for i, t := range s.Edges {
		err := c.term(t)
		if t.Bands != 0 || slices.ContainsFunc(t.Gates, func(g Gate) bool { return g.Pool != 0 }) {
			err = errors.New("edges have no bands and no pool")
		}
		if err != nil {
			return fmt.Errorf("edge term %d: %w", i+1, err)
		}
	}
	return within("the number of weights", s.Weights(), 1, MaxWeights)
}
