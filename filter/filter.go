// Package filter applies learned image filters. [Builtin] returns one that ships with
// the package, [Load] reads one from a file, and package train learns new ones.
//
// A result has the bounds of its source. For a model of pictures, grey gives grey,
// 16 bits give 16 bits, and transparency is kept. An image may have up to 2²⁸ pixels,
// and 2²⁰ on a side.
package filter

import (
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/internal/solve"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// A Filter is a model ready to run. It is safe for concurrent use.
type Filter struct {
	model   *Model
	engine  *engine.Model
	cascade *engine.Cascade
}

// New makes a filter of a model, which must not change afterwards.
func New(m *Model) (*Filter, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	e := m.engine()
	return &Filter{m, e, e.Cascade()}, nil
}

// Model returns the filter's model, which must not be changed.
func (f *Filter) Model() *Model { return f.model }

// WithParam returns a filter whose maps have another value for a parameter, such as
// "max-disparity". It is an error if none of them has that parameter.
func (f *Filter) WithParam(name string, value any) (*Filter, error) {
	r, err := f.model.Recipe.WithParam(name, value)
	if err != nil {
		return nil, err
	}
	m := *f.model
	m.Recipe = *r
	return New(&m)
}

// Options adjust one run. Nil, like the zero value, gives the defaults.
type Options struct {
	// With holds the model's other inputs by name. They are the size of the source.
	With map[string]image.Image
	// Strength is how far to go from the source (0) to the model's output (1), and may
	// go up to 10. Nil means 1. At 0 the result is a copy of the source.
	Strength *float64
	// Threads is the most threads to use; 0 means all cores. The result is the same.
	Threads int
	// Float asks for a *floatimage.Image, without rounding.
	Float bool
	// Jacobi solves stages with edges by iterating eq. 1, not by conjugate gradients.
	Jacobi bool
	// Tolerance is the residual at which a solve stops; 0 means 1e-6.
	Tolerance float64
}

// A Solve reports the Iterations and the Residual of one solve, and whether it
// Converged to the tolerance. The residual is the RMS of F(y) − y on the 0..1 scale.
type Solve = solve.Result

// Apply filters an image with the default options.
func (f *Filter) Apply(ctx context.Context, img image.Image) (image.Image, error) {
	out, _, err := f.Run(ctx, img, nil)
	return out, err
}

// Run filters an image, and reports each solve that it took.
func (f *Filter) Run(ctx context.Context, img image.Image, options *Options) (image.Image, []Solve, error) {
	var o Options
	if options != nil {
		o = *options
	}
	job, err := f.job(img, o)
	if err != nil {
		return nil, nil, err
	}
	source := job.Source()
	if o.Float && source.Alpha && f.model.Recipe.Output() == recipe.Picture {
		return nil, nil, errors.New("a floating-point result cannot hold the image's transparency")
	}
	if job.Strength == 0 {
		format := source.Format
		if o.Float {
			format.Depth = pixels.Float
		}
		sink := pixels.NewSink(img.Bounds(), format, source)
		if err := sink.Copy(ctx, source, o.Threads); err != nil {
			return nil, nil, err
		}
		return sink.Image, nil, nil
	}

	format, alpha := f.output(source)
	// What would have been an integer image stays within an integer image's range.
	lo, hi := float32(-pixels.Huge), float32(pixels.Huge)
	if o.Float && format.Depth != pixels.Float {
		format.Depth, lo, hi = pixels.Float, 0, 1
	}
	sink := pixels.NewSink(img.Bounds(), format, alpha)
	err = f.cascade.Run(ctx, job, func(r image.Rectangle, planes []kernels.Plane) {
		if format.Depth == pixels.Float {
			for _, p := range planes {
				kernels.Clamp(p, p, lo, hi)
			}
		}
		sink.Write(planes, r.Min.X, r.Min.Y)
	})
	if err != nil {
		return nil, nil, err
	}
	return sink.Image, job.Solves, nil
}

func (f *Filter) job(img image.Image, o Options) (*engine.Job, error) {
	if o.Strength != nil && !(*o.Strength >= 0 && *o.Strength <= 10) {
		return nil, fmt.Errorf("the strength is %g; it must be from 0 to 10", *o.Strength)
	}
	if !(o.Tolerance >= 0) {
		return nil, errors.New("the tolerance must not be negative")
	}
	if err := f.model.Recipe.CheckInputs(slices.Sorted(maps.Keys(o.With))); err != nil {
		return nil, err
	}
	job, err := engine.NewJob(img, o.With)
	if err != nil {
		return nil, err
	}
	if source := job.Source(); source.Depth == pixels.Float {
		source.Unit = f.model.Source.Unit
	}
	job.Options = solve.Options{Jacobi: o.Jacobi, Tolerance: o.Tolerance, Threads: o.Threads}
	if o.Strength != nil {
		job.Strength = float32(*o.Strength)
	}
	return job, nil
}

// output returns the format of a result, and where its transparency comes from.
func (f *Filter) output(source *pixels.Source) (pixels.Format, *pixels.Source) {
	m := f.model
	format := pixels.Format{Colour: f.engine.Colours(source.Colour), Depth: source.Depth, Unit: m.Target.Unit}
	// A depth map keeps the units of the targets, so it keeps their bits.
	if m.Recipe.Output() == recipe.Depth {
		format.Depth = m.Target.Bits
	} else if m.Target.Bits > m.Source.Bits {
		format.Depth = max(source.Depth, m.Target.Bits)
	}
	if m.Recipe.Output() != recipe.Picture {
		return format, nil
	}
	return format, source
}
