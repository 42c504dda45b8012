package kernels

import (
	"math"
	"unsafe"
)

// A quick run of a [Shrinker] works in int16, which doubles the lanes, and its tables are 16
// bytes, which one shuffle looks up. All tiers compute the same integers.
const (
	quickBins = 16
	// The sources are held within this far outside 0..1.
	quickMargin = 0.125
	// quickLocal is the most that [Gains.Local] counts for.
	quickLocal = 8
	// quickRows is how many rows of blocks a strip takes at a time, to stay in the first cache.
	quickRows = 32
)

// A butterfly is the integer DCT of one size, as the generator wrote it.
type butterfly struct {
	// forward wraps around on overflow; backward is its transpose, and saturates.
	forward, backward func(*[8]int16)
	squares           []float32 // the squared length of each frequency's row
	growth            float32   // the most by which forward widens a range
	shifts            []uint    // by vertical frequency, of a coefficient times its gain

	analyse, synthesise op
	gates               [2][2]op // by sources, and even or uneven
}

// unit is the integer that stands for 1: the largest that lets no coefficient overflow and keeps
// 8-bit samples whole.
func (b *butterfly) unit() float32 {
	return 255 * float32(int(math.MaxInt16/(255*(1+2*quickMargin)*b.growth*b.growth/2)))
}

// A quickBand is one band's tables, laid out as the assembly loads them.
type quickBand struct {
	scale [2]int16 // twice the same: |c| × scale/2¹⁵ is the bin
	_     [12]byte
	gains [2][quickBins]int8 // by source, from the last bin to the first
}

// suits reports whether the step of the integers is lost in the rounding of the result, or is
// small beside that of the tables.
func (s *Shrinker) suits(g *Gains) bool {
	step := 1 / s.butterfly.unit()
	return g.Rounding > 0 && (step <= g.Rounding/2 || step*g.Bands[0][0] <= 1.0/12)
}

// quantise samples the tables into bands. It returns what a finished sum's 1 stands for, or 0 if
// every gain is 0.
func (s *Shrinker) quantise(bands []quickBand, g *Gains) (worth float32) {
	b, n, sources := s.butterfly, s.shape.Size, s.shape.Sources
	// perGain is the byte that stands for a gain of 1. It leaves a sum room for all of a source's range.
	perGain := func(vertical int) float32 { return float32(int(128)<<b.shifts[vertical]) / b.squares[vertical] }
	var most, mostInAll float32
	for i := 1; i < n*n; i++ {
		for knot := range s.knots {
			var all float32
			for source := range sources {
				gain := g.Tables[(i*sources+source)*s.knots+knot]
				most, all = max(most, abs(gain)*perGain(i%n)), all+gain
			}
			mostInAll = max(mostInAll, abs(all))
		}
	}
	if !(most >= 0.25) {
		return 0
	}
	room, last := min(126/most, (1+2*quickMargin)/mostInAll, 1), float32(s.knots-1)
	for i := 1; i < n*n; i++ {
		// The position in the table of a coefficient of 1, and the bin of one of 2¹⁵.
		position, headroom := g.Bands[0][0], float32(1)
		if s.shape.Uneven {
			position, headroom = g.Bands[i/n][i%n], quickLocal
		}
		position *= headroom / (b.unit() * float32(math.Sqrt(float64(b.squares[i/n]*b.squares[i%n]))))
		scale := int16(clamp(position*(quickBins-1)/last*(1<<15), 1, math.MaxInt16))
		bands[i].scale = [2]int16{scale, scale}
		width, weight := position*(1<<15)/float32(scale), room*perGain(i%n)
		for bin := range quickBins {
			t := clamp(float32(bin)*width, 0, last)
			knot := min(int(t), s.knots-2)
			// The two gains mostly cancel on a large coefficient, so it is their sum that is rounded.
			var sum float32
			var rounded int
			for source := range sources {
				values := g.Tables[(i*sources+source)*s.knots+knot:][:2]
				sum += weight * (values[0] + (t-float32(knot))*(values[1]-values[0]))
				next := int(sum+256.5) - 256
				bands[i].gains[source][quickBins-1-bin], rounded = int8(next-rounded), next
			}
		}
	}
	return 2 / (room * b.unit() * float32(n*n))
}

// A quickRun is the state of one quick Add.
type quickRun struct {
	*butterfly
	Shape
	tier  Tier
	lanes int
	bands []quickBand
	worth float32

	// The sources, the local scale and the finished sums, of some rows.
	pixels       [2]words
	local, total words
	// A strip's rows, each a vector per source and horizontal frequency.
	coefficients words
	// A strip's rows, each a vector per pixel of a block, with a gap after it. The next strip's
	// start a vector later, and so have these to their left.
	samples words
	// For each strip and horizontal frequency, the sums of the n−1 rows that later blocks cover too.
	pending []int16
	work    *[2][8]int16 // plain Go's, by source
}

// A words is rows of int16.
type words struct {
	pix    []int16
	stride int
}

func (w words) from(x, y int) words { return words{w.pix[y*w.stride+x:], w.stride} }

// startQuick lays out a run on outputs of a width.
func (s *Shrinker) startQuick(q *quickRun, g *Gains, width int, scratch *Buffer) {
	n, tier := s.shape.Size, Current()
	lanes := 2 * max(tier.lanes(), NEON.lanes())
	*q = quickRun{butterfly: s.butterfly, Shape: s.shape, tier: tier, lanes: lanes}
	const line, bandWords = 2 * widest, int(unsafe.Sizeof(quickBand{}) / 2)
	stride, rows := roundUp(width+2*s.shape.Span()+lanes, line)|line, quickRows+n
	sizes := [...]int{n * n * bandWords, rows * 2 * n * lanes, rows*2*n*lanes + stride, n * n * stride, 4 * rows * stride, 16}
	var parts [len(sizes)][]int16
	total := 0
	for _, size := range sizes {
		total += roundUp(size, line)
	}
	memory := unsafe.Slice((*int16)(unsafe.Pointer(&scratch.Floats(total / 2)[0])), total)
	for i, size := range sizes {
		parts[i], memory = memory[:size], memory[roundUp(size, line):]
	}
	q.bands = unsafe.Slice((*quickBand)(unsafe.Pointer(&parts[0][0])), n*n)
	q.bands[0] = quickBand{}
	q.coefficients, q.samples, q.pending = words{parts[1], s.shape.Sources * n * lanes}, words{parts[2], 2 * n * lanes}, parts[3]
	planes := words{parts[4], stride}
	q.pixels, q.local, q.total = [2]words{planes, planes.from(0, rows)}, planes.from(0, 2*rows), planes.from(0, 3*rows)
	q.work = (*[2][8]int16)(unsafe.Pointer(&parts[5][0]))
	q.worth = s.quantise(q.bands, g)
}

// add is [Shrinker.Add] on rows that lie a dilation apart.
func (q *quickRun) add(dst, base, local Plane, sources []Plane) {
	n, span, unit := q.Size, q.Span(), q.unit()
	blocks := dst.H + n - 1
	chunks := (blocks + quickRows - 1) / quickRows
	for chunk := range chunks {
		y := chunk * blocks / chunks
		h := (chunk+1)*blocks/chunks - y
		for i, p := range sources {
			margin := float32(int(quickMargin * unit))
			q.toWords(q.pixels[i], p.View(0, y, dst.W+2*span, h+n-1), unit, margin, unit+2*margin)
		}
		if q.Uneven {
			q.toWords(q.local, local.View(0, y, dst.W+span, h), (1<<15)/quickLocal, 0, math.MaxInt16)
		}
		q.strips(dst.W+span, h)
		// The first rows and columns of sums lack the blocks before them.
		skip := max(n-1-y, 0)
		view := func(p Plane) Plane { return p.View(0, y+skip-(n-1), dst.W, h-skip) }
		q.addWords(view(dst), view(base), q.total.from(span, skip))
	}
}
