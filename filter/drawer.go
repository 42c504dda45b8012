package filter

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/draw"
	"log"

	"example.com/ssvr.git/filter/internal/pixels"
)

// A Drawer is a draw.Drawer that filters what it draws. It is safe for concurrent use while
// its fields stay as they are.
type Drawer struct {
	Chain   Chain
	Options Options
	// Context cancels drawing. Nil means that nothing does.
	Context context.Context
	// OnError is told why a call failed, which the interface has no way to return. Nil means
	// the standard logger.
	OnError func(error)
}

// NewDrawer returns a drawer that runs filters as a [Chain], with the default options.
func NewDrawer(filters ...*Filter) *Drawer { return &Drawer{Chain: filters} }

// Draw aligns r.Min in dst with sp in src, and replaces r in dst with the filtered src, as far as
// both reach. The filters see all of src, so a picture drawn in parts has no seams.
//
// If filtering fails, Draw draws src unfiltered and calls OnError. If it is cancelled, it only calls OnError.
func (d *Drawer) Draw(dst draw.Image, r image.Rectangle, src image.Image, sp image.Point) {
	err := d.draw(dst, r, src, sp)
	if err == nil {
		return
	}
	if d.context().Err() == nil && pixels.Sound(dst) && pixels.Sound(src) {
		draw.Draw(dst, r, src, sp, draw.Src)
	}
	if d.OnError == nil {
		log.Print("ssvr: ", err)
		return
	}
	d.OnError(err)
}

func (d *Drawer) context() context.Context { return cmp.Or(d.Context, context.Background()) }

func (d *Drawer) draw(dst draw.Image, r image.Rectangle, src image.Image, sp image.Point) error {
	if _, err := pixels.Bounds(dst); err != nil {
		return fmt.Errorf("dst: %w", err)
	}
	run, err := d.Chain.open(d.context(), src, &d.Options)
	if err != nil {
		return err
	}
	defer run.close()
	return run.draw(d.context(), dst, r, sp)
}
