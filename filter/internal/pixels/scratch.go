package pixels

import (
	"image"
	"slices"
	"sync"

	"example.com/ssvr.git/kernels"
)

// Layers returns n planes of one size from a buffer.
func Layers(b *kernels.Buffer, n, w, h int) []Plane { return cut(make([]Plane, n), b, w, h) }

func cut(planes []Plane, b *kernels.Buffer, w, h int) []Plane {
	all := b.Plane(w, len(planes)*h)
	for i := range planes {
		planes[i] = all.View(0, i*h, w, h)
	}
	return planes
}

// rgba is planes of red, green, blue and alpha. One plane may stand for all three colours.
type rgba [4]Plane

// asRGB returns one plane of grey, or three of colour, as colours without alpha.
func asRGB(layers []Plane) rgba {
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
	return asRGB(p[:from.Layers()])
}
