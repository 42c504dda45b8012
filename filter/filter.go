// Package filter applies learned image filters. [Builtin] returns one that ships with
// the package, [Load] reads one from a file, and package train learns new ones.
//
// A source is any image.Image, and a result has its bounds. For a model of pictures, grey
// gives grey, 16 bits give 16 bits, and alpha is kept exactly. The colours of fully transparent
// pixels affect nothing. An image may have up to 2²⁰ pixels on a side, and 2³³ in all (2²⁷
// on a 32-bit machine).
//
// [Filter.Draw] writes into the caller's image, a [Chain] runs several filters without rounding
// between them, and a [Drawer] is a draw.Drawer. Package giftfilter adapts filters to gift.
package filter

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/internal/solve"
	"example.com/ssvr.git/filter/recipe"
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
	// With holds the model's other inputs by name. They are the size of the source. A depth
	// map may be smaller than its guide, whose size the result then has.
	With map[string]image.Image
	// Strength is how far to go from the source (0) to the model's output (1), and may
	// go up to 10. Nil means 1. At 0 the result is a copy of the source.
	Strength *float64
	// Threads is the most threads to use; 0 means all cores. The result is the same.
	Threads int
	// Float makes Run return a *floatimage.Image, without rounding.
	Float bool
	// Unclipped keeps values outside 0..1 in a floating-point result, and between the filters
	// of a chain. Without it, what would have been an integer image stays within that range.
	Unclipped bool
	// Unknown, if not nil, is a value that marks the unknown pixels of a depth map, as it is stored.
	// Infinities and NaN always do. So does 0, except in a floating-point map with this set.
	Unknown *float64
	// Jacobi solves stages with edges by iterating eq. 1, not by conjugate gradients.
	Jacobi bool
	// Tolerance is the residual at which a solve stops; 0 means 1e-6, or 0.01 for diffusion.
	Tolerance float64
}

func (o *Options) validate() error {
	if o.Strength != nil && !(*o.Strength >= 0 && *o.Strength <= 10) {
		return fmt.Errorf("the strength is %g; it must be from 0 to 10", *o.Strength)
	}
	if !(o.Tolerance >= 0) {
		return errors.New("the tolerance must not be negative")
	}
	return nil
}

// A Solve reports the Iterations and the Residual of one solve, and whether it
// Converged to the tolerance. The residual is the RMS of F(y) − y on the 0..1 scale.
// For diffusion it is the estimated RMS error, as a share of the map's standard deviation. A solve
// that ends far from the tolerance is an error.
type Solve = solve.Result

// Apply filters an image with the default options.
func (f *Filter) Apply(ctx context.Context, img image.Image) (image.Image, error) {
	return Chain{f}.Apply(ctx, img)
}

// Run filters an image, and reports each solve that it took.
func (f *Filter) Run(ctx context.Context, img image.Image, options *Options) (image.Image, []Solve, error) {
	return Chain{f}.Run(ctx, img, options)
}

// Draw filters src into dst, top left to top left, as far as both reach. The pixels of dst are
// replaced, as with draw.Src. It may be src itself, or share memory with it or with another input.
// After an error, dst may be partly drawn.
func (f *Filter) Draw(ctx context.Context, dst draw.Image, src image.Image, options *Options) error {
	return Chain{f}.Draw(ctx, dst, src, options)
}

// output returns the format of a result, given its source's.
func (f *Filter) output(source pixels.Format) pixels.Format {
	m := f.model
	format := pixels.Format{Colour: f.engine.Colours(source.Colour), Depth: source.Depth, Unit: m.Target.Unit}
	// A depth map keeps the units of the targets, or of a sparse source, so it keeps their bits.
	if m.Recipe.Sparse {
		source.Unit = 1
		format.Unit = float32(source.Peak())
	} else if m.Recipe.Output() == recipe.Depth {
		format.Depth = m.Target.Bits
	} else if m.Target.Bits > m.Source.Bits {
		format.Depth = max(source.Depth, m.Target.Bits)
	}
	return format
}

// keepsAlpha reports whether a result is as transparent as its source.
func (f *Filter) keepsAlpha() bool { return f.model.Recipe.Output() == recipe.Picture }
