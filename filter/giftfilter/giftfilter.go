// Package giftfilter lets learned filters take their place in a chain of
// github.com/disintegration/gift.
package giftfilter

import (
	"image"
	"image/draw"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/internal/pixels"
)

// An Adapter is a gift.Filter with the fields of a [filter.Drawer]: Options for the strength
// and other inputs, a Context, and OnError, since gift has no way to return an error. It is safe
// for concurrent use while they stay as they are.
type Adapter filter.Drawer

// New returns an adapter that runs filters as a [filter.Chain], with the default options.
func New(filters ...*filter.Filter) *Adapter { return &Adapter{Chain: filters} }

// Bounds returns the size of the result at the origin, as gift's own filters do. That is the size of
// src, unless src is a depth map with a larger guide.
func (a *Adapter) Bounds(src image.Rectangle) image.Rectangle {
	return image.Rectangle{Max: a.Chain.Size(src.Size(), a.Options.With)}
}

// Draw filters src into dst, top left to top left, as far as both reach. If that fails, it passes
// src on unfiltered. It uses one thread if gift's parallelization is off.
func (a *Adapter) Draw(dst draw.Image, src image.Image, options *gift.Options) {
	d := filter.Drawer(*a)
	if options != nil && !options.Parallelization {
		d.Options.Threads = 1
	}
	// The drawer reports an image that is nil.
	to, _ := pixels.Bounds(dst)
	from, _ := pixels.Bounds(src)
	d.Draw(dst, to, src, from.Min)
}
