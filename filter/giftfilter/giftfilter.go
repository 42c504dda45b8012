// Package giftfilter lets a learned filter take its place in a chain of
// github.com/disintegration/gift.
package giftfilter

import (
	"context"
	"image"
	"image/draw"
	"sync"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/internal/pixels"
)

// An Adapter is a gift.Filter. It is safe for concurrent use.
type Adapter struct {
	filter *filter.Filter
	mu     sync.Mutex
	err    error
}

// New adapts a filter that needs no input but the source.
func New(f *filter.Filter) *Adapter { return &Adapter{filter: f} }

// Bounds returns the size of src at the origin, as gift's own filters do.
func (a *Adapter) Bounds(src image.Rectangle) image.Rectangle { return src.Sub(src.Min) }

// Draw filters src into dst. gift has no way to report an error, so after one Draw
// passes src on unchanged, and [Adapter.Err] says why.
func (a *Adapter) Draw(dst draw.Image, src image.Image, options *gift.Options) {
	if src.Bounds().Empty() {
		return
	}
	var o filter.Options
	if options != nil && !options.Parallelization {
		o.Threads = 1
	}
	out, _, err := a.filter.Run(context.Background(), src, &o)
	if err != nil {
		a.mu.Lock()
		a.err, out = err, src
		a.mu.Unlock()
	}
	pixels.Draw(dst, out, o.Threads)
}

// Err returns the latest error that Draw met, or nil.
func (a *Adapter) Err() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.err
}
