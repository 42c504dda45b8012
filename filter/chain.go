package filter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"slices"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/registry"
)

// A Chain runs filters one after another, with no rounding between them. Its methods are
// those of a [Filter]. The strength applies to each filter, and each takes the inputs that its
// recipe names from [Options.With]. It is safe for concurrent use.
type Chain []*Filter

// Apply filters an image with the default options.
func (c Chain) Apply(ctx context.Context, img image.Image) (image.Image, error) {
	out, _, err := c.Run(ctx, img, nil)
	return out, err
}

// Run filters an image, and reports each solve that it took.
func (c Chain) Run(ctx context.Context, img image.Image, options *Options) (image.Image, []Solve, error) {
	r, err := c.open(ctx, img, options)
	if err != nil {
		return nil, nil, err
	}
	defer r.close()
	format := r.format
	if r.Float {
		format.Depth = pixels.Float
	}
	out := pixels.NewImage(r.bounds, format, r.alpha)
	if err := r.draw(ctx, out, r.bounds, r.bounds.Min); err != nil {
		return nil, nil, err
	}
	return out, r.solves, nil
}

// Draw filters src into dst, as [Filter.Draw] does.
func (c Chain) Draw(ctx context.Context, dst draw.Image, src image.Image, options *Options) error {
	to, err := pixels.Bounds(dst)
	if err != nil {
		return fmt.Errorf("dst: %w", err)
	}
	r, err := c.open(ctx, src, options)
	if err != nil {
		return err
	}
	defer r.close()
	return r.draw(ctx, dst, to, r.bounds.Min)
}

// Size returns the size of the result for a source of some size. They differ only where a depth map is
// smaller than its guide.
func (c Chain) Size(source image.Point, with map[string]image.Image) image.Point {
	if c.check() != nil {
		return source
	}
	return engine.Size(&c[0].model.Recipe, source, with)
}

// CheckInputs reports whether the named images are the inputs that the filters need besides
// the source.
func (c Chain) CheckInputs(names []string) error {
	if err := c.check(); err != nil {
		return err
	}
	var known []string
	for _, f := range c {
		known = append(known, f.model.Recipe.AllInputs()...)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return registry.Unknown("input", name, slices.Compact(slices.Sorted(slices.Values(known))))
		}
	}
	for _, f := range c {
		own := slices.DeleteFunc(f.model.Recipe.AllInputs(), func(name string) bool { return !slices.Contains(names, name) })
		if err := f.model.Recipe.CheckInputs(own); err != nil {
			return err
		}
	}
	return nil
}

// WithParam is [Filter.WithParam] for each filter that has the parameter. It is an error if
// none has.
func (c Chain) WithParam(name string, value any) (Chain, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	changed, found := slices.Clone(c), false
	var unknown error
	for i, f := range c {
		g, err := f.WithParam(name, value)
		switch {
		case err == nil:
			changed[i], found = g, true
		case f.hasParam(name):
			return nil, err
		default:
			unknown = cmp.Or(unknown, err)
		}
	}
	if !found {
		return nil, unknown
	}
	return changed, nil
}

func (f *Filter) hasParam(name string) bool {
	for _, spec := range f.model.Recipe.Maps {
		if m, err := feature.New(spec.Feature, spec.Params); err == nil && registry.Params(m)[name] != nil {
			return true
		}
	}
	return false
}

func (c Chain) check() error {
	if len(c) == 0 {
		return errors.New("the chain has no filters")
	}
	if slices.ContainsFunc(c, func(f *Filter) bool { return f == nil || f.model == nil }) {
		return errors.New("a filter is nil or was not made by this package")
	}
	return nil
}
