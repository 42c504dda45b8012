package pixels

import (
	"context"
	"slices"
	"unsafe"
)

// A grid is h rows of w bytes.
type grid struct {
	pix          []byte
	stride, w, h int
}

func (g grid) at(x, y int) []byte { return g.pix[y*g.stride+x:] }

func (g grid) row(y int) []byte { return g.at(0, y)[:g.w] }

// short reports whether some row lies outside pix, or a size has overflowed.
func (g grid) short() bool {
	return g.w <= 0 || g.h <= 0 || g.stride < 0 || len(g.pix) < g.w || g.h > 1 && g.stride > (len(g.pix)-g.w)/(g.h-1)
}

// overlaps reports whether two grids may have memory in common.
func (g grid) overlaps(other grid) bool {
	first := func(g grid) uintptr { return uintptr(unsafe.Pointer(&g.pix[0])) }
	last := func(g grid) uintptr { return uintptr(unsafe.Pointer(&g.row(g.h - 1)[g.w-1])) }
	return first(g) <= last(other) && first(other) <= last(g)
}

func asBytes(floats []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), 4*len(floats))
}

// asFloats undoes asBytes.
func asFloats(b []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}

// Detach copies the source's samples if writing to a sink could change them.
func (s *Source) Detach(ctx context.Context, from *Sink) error {
	for i, g := range s.stored.grids {
		// An image of unknown type could keep its pixels anywhere.
		if from.to.grids != nil && !slices.ContainsFunc(from.to.grids, g.overlaps) {
			continue
		}
		own := grid{s.loans.Bytes(g.w * g.h), g.w, g.w, g.h}
		for y := range g.h {
			if err := ctx.Err(); err != nil {
				return err
			}
			copy(own.row(y), g.row(y))
		}
		s.stored.grids[i] = own
	}
	return nil
}
