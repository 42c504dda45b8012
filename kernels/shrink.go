package kernels

import "math"

// ShrinkKnots is the most knots in a [Shrinker]'s tables.
const ShrinkKnots = segments + 1

// A Shape is the transform of a [Shrinker]: blocks of Size×Size pixels, Dilation apart,
// of one or two Sources. It is Uneven if its scales vary, which costs a little more.
type Shape struct {
	Size, Dilation, Sources int
	Uneven                  bool
}

// Gains say how a [Shrinker] weighs each coefficient c.
type Gains struct {
	// Tables holds the values at the knots, by horizontal frequency, vertical frequency
	// and source.
	Tables []float32
	// c lies at position |c| × Bands × Local. Unless the shape is uneven, the first
	// band's scale serves for all, and Local is not read.
	Bands [8][8]float32
	// Local lies over the sources, and is read at each block's middle. The zero Plane
	// stands for 1.
	Local Plane
	// Rounding, if not 0, is the step to which the result will be rounded, and allows a quick
	// run where that or the tables' own step is coarse enough. A quick run rounds the sources to
	// between 1/765 and 1/3060 and holds them within −1/8..9/8, holds Local within 0..8, takes the
	// nearest of 16 samples of each table, and leaves out the table of the mean.
	Rounding float32
}

// Fused reports whether a [Shrinker] takes the shape: sizes 3 to 6 and 8, up to 5 at
// dilation 2, and 3 at dilation 4.
func (s Shape) Fused() bool { return shrinkOps[s] != 0 }

// Span is how far a block extends past its first pixel.
func (s Shape) Span() int { return (s.Size - 1) * s.Dilation }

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
	shape Shape
	op    op
	knots int
	basis [][]float32

	butterfly *butterfly
}

// NewShrinker prepares a Shrinker for tables of so many knots.
func NewShrinker(shape Shape, knots int) *Shrinker {
	if !shape.Fused() || knots > ShrinkKnots {
		panic("kernels: no Shrinker has this shape or so many knots")
	}
	s := &Shrinker{shape: shape, op: shrinkOps[shape], knots: knots, butterfly: butterflies[shape.Size]}
	for k := range shape.Size {
		s.basis = append(s.basis, DCT(shape.Size, k, 1))
	}
	return s
}

// line returns the ith of some gains' tables.
func (s *Shrinker) line(g *Gains, i int) line { return newLine(g.Tables[i*s.knots:][:s.knots], 0) }

// Add sets dst to base plus the shrunk sources, which are the shape's Span larger than
// dst on every side. A zero Plane as base stands for 0, and base may be dst.
//
// Whole vectors are read and written, so dst must be an entire plane from
// [NewPlane] or a [Buffer], and the others must be views of such planes.
func (s *Shrinker) Add(dst, base Plane, g *Gains, scratch *Buffer, sources ...Plane) {
	// Rows a dilation apart form an image of their own.
	step, middle := s.shape.Dilation, s.shape.Span()/2
	local := g.Local.or(ones, sources[0])
	local.Pix = local.Pix[middle*local.Stride+middle:]
	var quick quickRun
	if s.suits(g) && dst.W > 0 {
		if s.startQuick(&quick, g, dst.W, scratch); quick.worth == 0 {
			Copy(dst, base.or(zeros, dst))
			return
		}
	}
	for first := range min(step, dst.H) {
		rows := func(p Plane) Plane {
			return Plane{p.Pix[first*p.Stride:], step * p.Stride, p.W, (p.H - first + step - 1) / step}
		}
		var in [2]Plane
		for i := range s.shape.Sources {
			in[i] = rows(sources[i])
		}
		if tier := Current(); quick.worth != 0 {
			quick.add(rows(dst), rows(base.or(zeros, dst)), rows(local), in[:s.shape.Sources])
		} else if tier == Go || dst.W <= 0 {
			s.addPlain(rows(dst), rows(base.or(zeros, dst)), g, rows(local), scratch, in[:s.shape.Sources])
		} else {
			s.addStrips(tier, rows(dst), rows(base.or(zeros, dst)), g, rows(local), scratch, in[:s.shape.Sources])
		}
	}
}

func (s *Shrinker) addStrips(tier Tier, dst, base Plane, g *Gains, local Plane, scratch *Buffer, sources []Plane) {
	n, span, lanes := s.shape.Size, s.shape.Span(), tier.lanes()
	carried := roundUp(span, lanes)
	if dst.Stride < s.shape.Dilation*roundUp(dst.W, lanes) {
		panic("kernels: the output of a Shrinker needs padded rows")
	}
	tableSize := n*3*n*widest + n*n*len(sources)*2*widest
	memory := scratch.Floats(tableSize + (n*dst.H+2)*widest)
	table, spare, carry := memory[:tableSize], memory[tableSize:][:widest], memory[tableSize+widest:]
	s.fill(table, g)

	strip := func(dst, base Plane, carry []float32, x int) {
		c := call{h: dst.H, table: &table[0], scalars: [8]float32{limit(s.knots)}}
		c.planes[0] = refer(dst.Pix, dst.Stride, lanes, c.h)
		c.planes[1] = refer(carry, carried, carried, n*c.h)
		c.planes[2] = refer(base.Pix, base.Stride, lanes, c.h)
		for i, p := range sources {
			c.planes[3+i] = refer(p.Pix[x:], p.Stride, lanes+span, c.h+2*n)
		}
		if s.shape.Uneven {
			c.planes[3+len(sources)] = refer(local.Pix[x:], local.Stride, lanes, c.h+n)
		}
		c.dispatch(tier, s.op)
	}
	// The first blocks lie left of every output. They go into the carry's last lanes, as
	// if whole strips had come before.
	nowhere := Plane{spare, 0, lanes, dst.H}
	strip(nowhere, nowhere, carry[carried-span:], 0)
	for x := span - carried + lanes; x < span; x += lanes {
		strip(nowhere, nowhere, carry, x)
	}
	for x := 0; x < dst.W; x += lanes {
		strip(dst.View(x, 0, lanes, dst.H), base.View(x, 0, lanes, dst.H), carry, x+span)
	}
}

// fill lays out the assembly's table. The horizontal taps take over an even scale and
// the normalisation, since the assembly's vertical transform is √n too large.
func (s *Shrinker) fill(table []float32, g *Gains) {
	n, root, scale := float32(s.shape.Size), float32(math.Sqrt(float64(s.shape.Size))), g.Bands[0][0]
	if s.shape.Uneven {
		scale = 1
	}
	vectors := func(values []float32, gain float32) {
		for _, v := range values {
			for lane := range widest {
				table[lane] = v * gain
			}
			table = table[widest:]
		}
	}
	perFrequency := s.shape.Size * s.shape.Sources
	for k, taps := range s.basis {
		vectors(taps, scale/root)
		vectors(taps, 1/(scale*root*n*n))
		vectors(g.Bands[k][:len(taps)], 1)
		for i := range perFrequency {
			l := s.line(g, k*perFrequency+i)
			copy(table, l.intercepts[:])
			table = table[widest+copy(table[widest:], l.slopes[:]):]
		}
	}
}

func (s *Shrinker) addPlain(dst, base Plane, g *Gains, local Plane, scratch *Buffer, sources []Plane) {
	n, w, h := s.shape.Size, dst.W+s.shape.Span(), sources[0].H
	all := scratch.Plane(w, 3*h+4)
	filtered := [2]Plane{all.View(0, 0, w, h), all.View(0, h, w, h)}
	sum, shrunk := all.View(0, 2*h, w, h), all.View(0, 3*h, w, 1)
	bands := [2]Plane{all.View(0, 3*h+1, w, 1), all.View(0, 3*h+2, w, 1)}
	for k, horizontal := range s.basis {
		for i, source := range sources {
			Across(filtered[i], Plane{}, source, horizontal, s.shape.Dilation)
		}
		sum.Fill(0)
		for y := range h - (n - 1) {
			for j, vertical := range s.basis {
				for i := range sources {
					Down(bands[i], Plane{}, filtered[i].View(0, y, w, n), vertical, 1)
				}
				gate, before := Gate{Map: bands[len(sources)-1], Abs: true, Scale: g.Bands[0][0], Knots: s.knots}, Plane{}
				if s.shape.Uneven {
					gate.Map, gate.Scale = all.View(0, 3*h+3, w, 1), g.Bands[k][j]
					Multiply(gate.Map, bands[len(sources)-1], local.View(0, y, w, 1))
				}
				for i := range sources {
					l := s.line(g, (k*n+j)*len(sources)+i)
					lookup1(shrunk, before.or(zeros, shrunk), bands[i], gate, &l)
					before = shrunk
				}
				for i := range vertical {
					row := sum.View(0, y+i, w, 1)
					Across(row, row, shrunk, vertical[i:i+1], 1)
				}
			}
		}
		var inverse [8]float32
		for i, tap := range horizontal {
			inverse[n-1-i] = tap / float32(n*n)
		}
		Across(dst, base, sum.View(0, n-1, w, dst.H), inverse[:n], s.shape.Dilation)
		base = dst
	}
}
