package kernels

import (
	"math"
	"unsafe"
)

// The block sizes that a [Shrinker] takes, and the most knots in its tables.
const (
	MinShrink   = 3
	MaxShrink   = 8
	ShrinkKnots = segments + 1
)

var shrinkOps = [2][MaxShrink + 1]op{
	{3: opShrinkOwn3, opShrinkOwn4, opShrinkOwn5, opShrinkOwn6, opShrinkOwn7, opShrinkOwn8},
	{3: opShrinkPair3, opShrinkPair4, opShrinkPair5, opShrinkPair6, opShrinkPair7, opShrinkPair8},
}

// DCT returns one row of the orthonormal n-point DCT-II, times gain.
func DCT(n, frequency int, gain float64) []float32 {
	if frequency > 0 {
		gain *= math.Sqrt2
	}
	taps := make([]float32, n)
	for i := range taps {
		taps[i] = float32(gain * math.Cos(math.Pi*(float64(i)+0.5)*float64(frequency)/float64(n)) / math.Sqrt(float64(n)))
	}
	return taps
}

// A Shrinker runs transform, tables and inverse in one pass. It takes the
// orthonormal DCT of every n×n block of one or two sources, multiplies each
// coefficient by a table of the last source's absolute coefficient, adds the
// sources up, inverts, and averages the n² blocks that cover each pixel.
// It is safe for concurrent use.
type Shrinker struct {
	n, sources int
	limit      float32
	basis      [][]float32
	lines      []line // by horizontal frequency, vertical frequency, source
}

// NewShrinker prepares a Shrinker. table returns a band's values at the knots for
// one source, or nil to leave it out.
func NewShrinker(n, sources, knots int, table func(source, horizontal, vertical int) []float32) *Shrinker {
	s := &Shrinker{n: n, sources: sources, limit: limit(knots)}
	for k := range n {
		s.basis = append(s.basis, DCT(n, k, 1))
		for j := range n {
			for source := range sources {
				s.lines = append(s.lines, newLine(table(source, k, j), 0))
			}
		}
	}
	return s
}

// Add sets dst to base plus the shrunk sources, in which a coefficient c lies at
// position |c|×scale. The sources are n−1 larger than dst on every side. A zero
// Plane as base stands for 0, and base may be dst.
//
// Whole vectors are read and written, so dst must be an entire plane from
// [NewPlane] or a [Buffer], and the others must be views of such planes.
func (s *Shrinker) Add(dst, base Plane, scale float32, scratch *Buffer, sources ...Plane) {
	if dst.W <= 0 || dst.H <= 0 {
		return
	}
	base, sources = base.or(zeros, dst), sources[:s.sources]
	tier := Current()
	if tier == Go {
		s.addPlain(dst, base, scale, scratch, sources)
		return
	}
	n, lanes := s.n, widest
	if tier == AVX2 {
		lanes = 8
	}
	if dst.Stride < roundUp(dst.W, lanes) {
		panic("kernels: the output of a Shrinker needs padded rows")
	}
	tableSize := n*2*n*widest + len(s.lines)*2*widest
	memory := scratch.Floats(tableSize + (n*dst.H+2)*widest)
	table, spare, carry := memory[:tableSize], memory[tableSize:][:widest], memory[tableSize+widest:]
	s.fill(table, scale)

	strip := func(dst, base Plane, carry []float32, x int) {
		c := call{h: dst.H, table: &table[0], scalars: [8]float32{s.limit}}
		c.planes[0] = refer(dst.Pix, dst.Stride, lanes, c.h)
		c.planes[1] = refer(carry, lanes, lanes, n*c.h)
		c.planes[2] = refer(base.Pix, base.Stride, lanes, c.h)
		for i, p := range sources {
			c.planes[3+i] = refer(p.Pix[x:], p.Stride, lanes+n-1, c.h+2*(n-1))
		}
		c.dispatch(tier, shrinkOps[s.sources-1][n])
	}
	// The first n−1 blocks lie left of every output. They go into the carry's last
	// lanes, as if a whole strip had come before.
	nowhere := Plane{spare, 0, lanes, dst.H}
	strip(nowhere, nowhere, carry[lanes-(n-1):], 0)
	for x := 0; x < dst.W; x += lanes {
		strip(dst.View(x, 0, lanes, dst.H), base.View(x, 0, lanes, dst.H), carry, x+n-1)
	}
}

// fill lays out the assembly's table. The horizontal taps take over the scale and
// the normalisation, since the assembly's vertical transform is √n too large.
func (s *Shrinker) fill(table []float32, scale float32) {
	n, root := float32(s.n), float32(math.Sqrt(float64(s.n)))
	perFrequency := s.n * s.sources
	for k, taps := range s.basis {
		for _, gain := range [2]float32{scale / root, 1 / (scale * root * n * n)} {
			for _, tap := range taps {
				for lane := range widest {
					table[lane] = tap * gain
				}
				table = table[widest:]
			}
		}
		table = table[copy(table, unsafe.Slice(&s.lines[k*perFrequency].intercepts[0], perFrequency*2*widest)):]
	}
}

func (s *Shrinker) addPlain(dst, base Plane, scale float32, scratch *Buffer, sources []Plane) {
	n, w, h := s.n, dst.W+s.n-1, dst.H+2*(s.n-1)
	all := scratch.Plane(w, 3*h+3)
	filtered := [2]Plane{all.View(0, 0, w, h), all.View(0, h, w, h)}
	sum, shrunk := all.View(0, 2*h, w, h), all.View(0, 3*h, w, 1)
	bands := [2]Plane{all.View(0, 3*h+1, w, 1), all.View(0, 3*h+2, w, 1)}
	for k, horizontal := range s.basis {
		for i, source := range sources {
			Across(filtered[i], Plane{}, source, horizontal, 1)
		}
		sum.Fill(0)
		for y := range h - (n - 1) {
			for j, vertical := range s.basis {
				for i := range sources {
					Down(bands[i], Plane{}, filtered[i].View(0, y, w, n), vertical, 1)
				}
				gate, before := Gate{Map: bands[len(sources)-1], Abs: true, Scale: scale, Knots: int(s.limit) + 2}, Plane{}
				for i := range sources {
					lookup1(shrunk, before.or(zeros, shrunk), bands[i], gate, &s.lines[(k*n+j)*s.sources+i])
					before = shrunk
				}
				for i := range vertical {
					row := sum.View(0, y+i, w, 1)
					Across(row, row, shrunk, vertical[i:i+1], 1)
				}
			}
		}
		var inverse [MaxShrink]float32
		for i, tap := range horizontal {
			inverse[n-1-i] = tap / float32(n*n)
		}
		Across(dst, base, sum.View(0, n-1, w, dst.H), inverse[:n], 1)
		base = dst
	}
}
