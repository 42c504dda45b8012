package engine

import (
	"context"
	"fmt"
	"image"
	"maps"
	"slices"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// Size returns the size of a recipe's result: that of the source or, if that is sparse, of the other inputs.
func Size(r *recipe.Recipe, source image.Point, with map[string]image.Image) image.Point {
	for _, name := range r.AllInputs() {
		if bounds, err := pixels.Bounds(with[name]); r.Sparse && name != recipe.Confidence && err == nil {
			return bounds.Size()
		}
	}
	return source
}

// OpenInputs returns a recipe's inputs, the source among them, all at the size of its result.
func OpenInputs(ctx context.Context, r *recipe.Recipe, source *pixels.Source, with map[string]image.Image, threads int) (map[string]*pixels.Source, error) {
	size := Size(r, source.Bounds().Size(), with)
	if size != source.Bounds().Size() {
		if err := pixels.CheckSize(size.X, size.Y); err != nil {
			return nil, fmt.Errorf("the guide: %w", err)
		}
	}
	wide, err := source.Spread(size.X, size.Y)
	if err != nil {
		return nil, err
	}
	inputs := map[string]*pixels.Source{recipe.Source: wide}
	for _, name := range slices.Sorted(maps.Keys(with)) {
		beside := wide
		if r.Sparse && name == recipe.Confidence {
			beside = source
		}
		input, err := beside.OpenBesideContext(ctx, with[name], threads)
		if err == nil {
			inputs[name], err = input.Spread(size.X, size.Y)
		}
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", name, err)
		}
	}
	return inputs, nil
}

// Sift prepares a job for a sparse recipe, and returns what its result must be multiplied by.
func (j *Job) Sift(ctx context.Context, unknown *float64) (unit float32, err error) {
	if err := j.Source().DetectGrey(ctx, j.Threads); err != nil {
		return 0, err
	}
	values, known, unit, err := j.Source().Sift(ctx, &j.memory, j.Inputs[recipe.Confidence], unknown, j.Threads)
	if err == nil {
		delete(j.Inputs, recipe.Confidence)
		j.Inputs[recipe.Source], j.Inputs[recipe.Known] = values, known
	}
	return unit, err
}

// orWhereUnknown returns the source, with another map in place of its unknown pixels.
func (b *builder) orWhereUnknown(source, other value) value {
	if !b.Recipe.Sparse {
		return source
	}
	return value{node: pure(edges(reach{}, source, other, b.input(recipe.Known, "y")), func(dst Plane, in []Plane) {
		kernels.Mix(dst, 1, kernels.Scaled{Weight: -1e30, Plane: in[2]})
		kernels.Clamp(dst, dst, 0, 1)
		kernels.MultiplyAdd(dst, in[0], dst, in[1], Plane{}, Plane{})
	})}
}
