// Package testimages draws seeded pictures and degrades them, for tests, benchmarks and
// training without pairs. The same arguments give the same image.
package testimages

import (
	"image"
	"math"
	"math/rand/v2"
)

// random returns a generator that differs for each use of one seed.
func random(seed uint64, use byte) *rand.Rand {
	return rand.New(rand.NewPCG(seed*0x9e3779b97f4a7c15+1, uint64(use)))
}

func between(r *rand.Rand, lo, hi float64) float64 { return lo + (hi-lo)*r.Float64() }

func toByte(v float64) uint8 { return uint8(min(max(v, 0), 1)*255 + 0.5) }

// An ellipse has a centre, two semi-axes and a direction.
type ellipse struct{ x, y, long, short, cos, sin float64 }

func newEllipse(r *rand.Rand, x, y, long, short float64) ellipse {
	sin, cos := math.Sincos(between(r, 0, math.Pi))
	return ellipse{x, y, long, short, cos, sin}
}

// paint calls visit for each pixel of bounds that the ellipse touches, with the share
// that it covers and the pixel's place along the two axes.
func (e ellipse) paint(bounds image.Rectangle, visit func(x, y int, cover, along, across float64)) {
	reach := max(e.long, e.short) + 2
	bounds = bounds.Intersect(image.Rect(int(e.x-reach), int(e.y-reach), int(e.x+reach), int(e.y+reach)))
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			dx, dy := float64(x)-e.x, float64(y)-e.y
			along, across := dx*e.cos+dy*e.sin, dy*e.cos-dx*e.sin
			u, v := along/e.long, across/e.short
			// The level over the length of its gradient is the distance from the rim.
			inside := (1 - u*u - v*v) / (2*math.Sqrt(u*u/(e.long*e.long)+v*v/(e.short*e.short)) + 1e-9)
			if inside > -0.5 {
				visit(x, y, min(inside+0.5, 1), along, across)
			}
		}
	}
}
