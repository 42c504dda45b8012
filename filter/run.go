package filter

import (
	"cmp"
	"context"
	"image"
	"image/draw"
	"maps"
	"slices"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/internal/solve"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// A run is one call of a chain, with its images open.
type run struct {
	Options
	filters Chain // none at strength 0
	inputs  map[string]*pixels.Source
	bounds  image.Rectangle // of the source
	format  pixels.Format   // of the result
	alpha   *pixels.Source  // where the result's transparency comes from, or nil
	solves  []Solve
}

func (c Chain) open(ctx context.Context, src image.Image, options *Options) (*run, error) {
	r := &run{filters: c}
	if options != nil {
		r.Options = *options
	}
	names := slices.Sorted(maps.Keys(r.With))
	if err := cmp.Or(r.validate(), c.CheckInputs(names), ctx.Err()); err != nil {
		return nil, err
	}
	source, err := pixels.OpenContext(ctx, src, r.Threads)
	if err != nil {
		return nil, err
	}
	if r.inputs, err = engine.OpenInputs(ctx, &c[0].model.Recipe, source, r.With, r.Threads); err != nil {
		return nil, err
	}
	source = r.inputs[recipe.Source]
	if r.Strength != nil && *r.Strength == 0 {
		r.filters = nil
	}
	r.format, r.alpha = source.Format, source
	for _, f := range r.filters {
		if r.format = f.output(r.format); !f.keepsAlpha() {
			r.alpha = nil
		}
	}
	if r.bounds, err = pixels.Bounds(src); !r.bounds.Empty() {
		r.bounds = source.Bounds().Add(r.bounds.Min)
	}
	return r, err
}

func (r *run) close() {
	for _, source := range r.inputs {
		source.Close()
	}
}

// draw writes the result, from a point of the source on, into a rectangle of dst.
func (r *run) draw(ctx context.Context, dst draw.Image, to image.Rectangle, from image.Point) error {
	origin := r.bounds.Min.Add(to.Min.Sub(from)) // of the result, in dst
	source := r.inputs[recipe.Source]
	area := to.Intersect(dst.Bounds()).Sub(origin).Intersect(source.Bounds())
	if area.Empty() {
		return nil
	}
	sink, err := pixels.NewSink(dst, origin, r.format, r.alpha)
	if err != nil {
		return err
	}
	for _, input := range r.inputs {
		if err := input.Detach(ctx, sink); err != nil {
			return err
		}
	}
	if len(r.filters) == 0 {
		return sink.Copy(ctx, source, area, r.Threads)
	}
	if err := source.DetectGrey(ctx, r.Threads); err != nil {
		return err
	}

	// Each filter may need all of its source, so only the last can stop at the area.
	last := len(r.filters) - 1
	for i, f := range r.filters[:last] {
		relay, next := source.Relay(f.output(source.Format), f.keepsAlpha())
		err := r.step(ctx, f, source, source.Bounds(), relay, true)
		if i > 0 {
			source.Close()
		}
		if source = next; err != nil {
			return err
		}
	}
	if last > 0 {
		defer source.Close()
	}
	_, unrounded := dst.(*floatimage.Image)
	return r.step(ctx, r.filters[last], source, area, sink, unrounded)
}

// step runs one filter over an area. A sink that rounds also clips.
func (r *run) step(ctx context.Context, f *Filter, source *pixels.Source, area image.Rectangle, sink *pixels.Sink, unrounded bool) error {
	if source.Depth == pixels.Float {
		source.Unit = f.model.Source.Unit
	}
	job := engine.JobOf(source)
	defer job.Close()
	for _, name := range f.model.Recipe.AllInputs() {
		if input, ok := r.inputs[name]; ok {
			job.Inputs[name] = input
		}
	}
	job.Area, job.Options = area, solve.Options{Jacobi: r.Jacobi, Tolerance: r.Tolerance, Threads: r.Threads}
	if r.Strength != nil {
		job.Strength = float32(*r.Strength)
	}
	unit := float32(1)
	if f.model.Recipe.Sparse {
		var err error
		if unit, err = job.Sift(ctx, r.Unknown); err != nil {
			return err
		}
	}
	lo, hi := float32(0), float32(1)
	if r.Unclipped || f.output(source.Format).Depth == pixels.Float {
		lo, hi = -pixels.Huge, pixels.Huge
	}
	err := f.cascade.Run(ctx, job, func(tile image.Rectangle, planes []kernels.Plane) {
		for i := 0; unrounded && i < len(planes); i++ {
			kernels.Clamp(planes[i], planes[i], lo, hi)
		}
		if unit != 1 {
			kernels.Mix(planes[0], 0, kernels.Scaled{Weight: unit, Plane: planes[0]})
		}
		sink.Write(planes, tile.Min.X, tile.Min.Y)
	})
	r.solves = append(r.solves, job.Solves...)
	return err
}
