package pixels

import (
	"context"
	"image"
	"math/bits"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"example.com/ssvr.git/kernels"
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

// spare holds image-sized buffers between calls, by the logarithm of their size. A sync.Pool alone would
// hide a buffer on one core from the others, which for the largest doubles the memory. So it only keeps
// them alive, until the garbage collector finds them unused.
var spare struct {
	sync.Mutex
	classes [bits.UintSize + 1][]offer
	alive   sync.Pool
}

type loan struct {
	kernels.Buffer
	class, floats int
}

type offer struct {
	weak.Pointer[loan]
	floats int
}

// Loans are the buffers that one user has taken from spare.
type Loans []*loan

// borrow returns a buffer that is likely to have room for so many floats.
func (l *Loans) borrow(floats int) *kernels.Buffer {
	class := bits.Len(uint(floats))
	var b *loan
	spare.Lock()
	offers := &spare.classes[class]
	for i := len(*offers) - 1; i >= 0 && b == nil; i-- {
		if o := (*offers)[i]; o.floats >= floats {
			b, *offers = o.Value(), slices.Delete(*offers, i, i+1)
		}
	}
	spare.Unlock()
	if b == nil {
		b = &loan{class: class, floats: floats + min(floats/8, 1<<20)} // so that it also serves a slightly larger image
		b.Floats(b.floats)
	}
	*l = append(*l, b)
	return &b.Buffer
}

// Buffer borrows a buffer that has room for a plane of some size.
func (l *Loans) Buffer(w, h int) *kernels.Buffer { return l.borrow((w + 32) * (h + 5)) }

// Plane borrows a plane, with arbitrary contents.
func (l *Loans) Plane(w, h int) Plane { return l.Buffer(w, h).Plane(w, h) }

// Floats borrows n aligned floats, with arbitrary contents.
func (l *Loans) Floats(n int) []float32 { return l.borrow(n).Floats(n) }

// Bytes borrows n aligned bytes, with arbitrary contents.
func (l *Loans) Bytes(n int) []byte { return asBytes(l.borrow(n/4 + 1).Floats(n/4 + 1))[:n] }

// Repay gives back all that was borrowed.
func (l *Loans) Repay() {
	spare.Lock()
	defer spare.Unlock()
	for _, b := range *l {
		spare.classes[b.class] = append(spare.classes[b.class], offer{weak.Make(b), b.floats})
		spare.alive.Put(b)
	}
	*l = nil
}

// rgba is planes of red, green, blue and alpha. One plane may stand for all three colours.
type rgba [4]Plane

// spread returns one plane of grey, or three of colour, as colours without alpha.
func spread(layers []Plane) rgba {
	return rgba{layers[0], layers[1%len(layers)], layers[2%len(layers)]}
}

// A scratch is one worker's memory for a tile or a row.
type scratch struct {
	buffers [2]kernels.Buffer
	lists   [4][]int32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newScratch() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) release() { scratches.Put(s) }

// planes returns the ith set of planes, with arbitrary contents.
func (s *scratch) planes(i, w, h int) (p rgba) {
	cut(p[:], &s.buffers[i], w, h)
	return p
}

// list returns the ith list, with arbitrary contents.
func (s *scratch) list(i, n int) []int32 {
	s.lists[i] = slices.Grow(s.lists[i][:0], n)
	return s.lists[i][:n]
}

// read returns the ith set of planes, with the colours of a rectangle of a source.
func (s *scratch) read(i int, from *Source, r image.Rectangle) rgba {
	p := s.planes(i, r.Dx(), r.Dy())
	from.Read(p[:from.Layers()], r.Min.X, r.Min.Y)
	return spread(p[:from.Layers()])
}
