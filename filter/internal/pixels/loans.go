package pixels

import (
	"math/bits"
	"slices"
	"sync"
	"weak"

	"example.com/ssvr.git/kernels"
)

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
