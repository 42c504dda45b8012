package kernels

import (
	"fmt"
	"testing"
)

func eachTier(b *testing.B, name string, pixels int, work func()) {
	for _, tier := range Tiers() {
		b.Run(name+"/"+tier.String(), func(b *testing.B) {
			use(b, tier)
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(pixels), "ms/MP")
		})
	}
}

// BenchmarkPhotoStage times the fused stage on one tile.
func BenchmarkPhotoStage(b *testing.B) {
	r := newRig(b, 256, 96)
	for _, size := range [][2]int{{4, 1}, {3, 2}, {4, 2}, {8, 1}, {8, 2}} {
		n, sources := size[0], size[1]
		s := NewShrinker(Shape{n, 1, sources, false}, 9)
		gains := &Gains{Tables: r.list(n * n * sources * 9), Bands: [8][8]float32{{9}}}
		dst, c, p := NewPlane(r.w, r.h), r.padded(r.w+2*n, r.h+2*n), r.padded(r.w+2*n, r.h+2*n)
		var scratch Buffer
		eachTier(b, fmt.Sprintf("%dx%d,sources=%d", n, n, sources), r.w*r.h, func() { s.Add(dst, Plane{}, gains, &scratch, c, p) })
	}
}

// BenchmarkCGIteration times the three passes of one iteration, in cache.
func BenchmarkCGIteration(b *testing.B) {
	r := newRig(b, 128, 128)
	s, y, z, q, p := r.stencil(), r.padded(r.w, r.h), r.padded(r.w, r.h), r.padded(r.w, r.h), r.padded(r.w+2, r.h+2)
	eachTier(b, "128x128", r.w*r.h, func() {
		s.Product(q, p)
		s.Step(y, z, p.Inset(1), q, 0)
		Mix(p.Inset(1), 0, Scaled{1, z}, Scaled{0.5, p.Inset(1)})
	})
}

func BenchmarkGram(b *testing.B) {
	const n, length = 300, 4096
	p, columns, gram := newRig(b, 0, 0).padded(length, n), make([][]float32, n), make([]float64, n*n)
	for i := range columns {
		columns[i] = p.Row(i)
	}
	eachTier(b, "300 columns", length, func() { AddGram(gram, columns) })
}
