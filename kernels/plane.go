package kernels

import (
	"cmp"
	"slices"
	"unsafe"
)

// A Plane is a W×H rectangle of float32, whose pixel (x, y) is Pix[y*Stride+x].
// With a Stride of 0, one row stands for all.
type Plane struct {
	Pix          []float32
	Stride, W, H int
}

// widest is the number of lanes in the widest vector, which is also a cache line.
const widest = 16

func roundUp(n, to int) int { return (n + to - 1) / to * to }

// NewPlane returns a zeroed plane whose rows are aligned and padded.
func NewPlane(w, h int) Plane { return new(Buffer).Plane(w, h) }

// A Buffer is reusable memory for one plane. The zero value is ready to use.
type Buffer struct{ pix []float32 }

// Plane returns a plane like [NewPlane]'s, with arbitrary contents, that lasts
// until the next call.
func (b *Buffer) Plane(w, h int) Plane {
	// An odd number of cache lines spreads a column over all cache sets.
	stride := roundUp(w, widest) | widest
	// A Shrinker reads up to eight rows and two vectors past the end.
	return Plane{b.Floats(stride*(h+8) + 2*widest), stride, w, h}
}

// Floats returns n aligned floats, with arbitrary contents, that last until the
// next call.
func (b *Buffer) Floats(n int) []float32 {
	if len(b.pix) < n {
		b.pix = make([]float32, n+widest)
		b.pix = b.pix[-uintptr(unsafe.Pointer(&b.pix[0]))/4%widest:]
	}
	return b.pix[:n]
}

// Row returns row y.
func (p Plane) Row(y int) []float32 { return p.Pix[y*p.Stride:][:p.W] }

// View returns the w×h part of p that starts at (x, y), sharing its memory.
func (p Plane) View(x, y, w, h int) Plane {
	if w == 0 || h == 0 {
		return Plane{W: w, H: h}
	}
	return Plane{p.Pix[y*p.Stride+x:], p.Stride, w, h}
}

// Inset returns p without n pixels on each side.
func (p Plane) Inset(n int) Plane { return p.View(n, n, p.W-2*n, p.H-2*n) }

// Fill sets every pixel to v.
func (p Plane) Fill(v float32) { Mix(p, v) }

// Copy sets dst to src.
func Copy(dst, src Plane) {
	for y := range dst.H {
		copy(dst.Row(y), src.Row(y))
	}
}

var zeros, ones = make([]float32, 2048), slices.Repeat([]float32{1}, 2048)

// or returns p, or for the zero Plane one like shape that repeats fill's value.
func (p Plane) or(fill []float32, shape Plane) Plane {
	if p.Pix != nil {
		return p
	}
	if n := shape.W + widest; n > len(fill) {
		fill = slices.Repeat(fill[:1], n)
	}
	return Plane{fill, 0, shape.W, shape.H}
}

// A ref is a plane as the assembly sees it: its stride is in bytes.
type ref struct {
	first  unsafe.Pointer
	stride int
}

// refer checks that w×h elements lie within pix, and refers to them.
func refer[T any](pix []T, stride, w, h int) ref {
	if stride < 0 {
		panic("kernels: negative stride")
	}
	_ = pix[(h-1)*stride+w-1]
	return ref{unsafe.Pointer(&pix[0]), stride * int(unsafe.Sizeof(pix[0]))}
}

// over runs an assembly kernel on planes, all taken to be the size of the first.
func (c *call) over(o op, planes ...Plane) {
	if c.w, c.h = planes[0].W, planes[0].H; c.w <= 0 || c.h <= 0 {
		return
	}
	for i, p := range planes {
		c.planes[i] = refer(p.Pix, p.Stride, c.w, c.h)
	}
	c.run(o)
}

// run calls the assembly. If the tier has just been switched to Go, the fastest serves.
func (c *call) run(o op) { c.dispatch(cmp.Or(Current(), fastest()), o) }

// Transpose sets dst's (x, y) to src's (y, x).
func Transpose(dst, src Plane) {
	y := 0
	// Four rows at a time use more of each cache line of src.
	for ; y+4 <= dst.H; y += 4 {
		a, b, c, d := dst.Row(y), dst.Row(y+1), dst.Row(y+2), dst.Row(y+3)
		for x := range a {
			in := src.Pix[x*src.Stride+y:][:4]
			a[x], b[x], c[x], d[x] = in[0], in[1], in[2], in[3]
		}
	}
	for ; y < dst.H; y++ {
		for x := range dst.W {
			dst.Row(y)[x] = src.Pix[x*src.Stride+y]
		}
	}
}
