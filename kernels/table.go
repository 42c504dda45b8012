package kernels

import (
	"math"
	"unsafe"
)

// A Gate turns a map into positions along one axis of a table. A value v, or
// |v| if Abs is set, lies at v×Scale + Offset, held within 0..Knots−1.
type Gate struct {
	Map           Plane
	Abs           bool
	Scale, Offset float32
	Knots         int
	// Vanishes gives the last knot no [Gate.Share].
	Vanishes bool
}

// segments is how many pieces of a table one permutation looks up on every tier.
const segments = 8

// pieces is the number of runs of segments along an axis.
func pieces(knots int) int { return (knots - 2 + segments) / segments }

// piece returns the gate of the ith run of segments.
func (g Gate) piece(i int) Gate {
	g.Offset -= float32(i * segments)
	g.Knots = min(g.Knots-i*segments, segments+1)
	return g
}

// limit stops just short of the last knot, so that a position names a segment.
func limit(knots int) float32 { return math.Nextafter32(float32(knots-1), 0) }

func (g Gate) sign() uint32 {
	if g.Abs {
		return math.MaxUint32 >> 1
	}
	return math.MaxUint32
}

func (g Gate) arguments(to []float32) {
	to[0], to[1], to[2], to[3] = math.Float32frombits(g.sign()), g.Scale, g.Offset, limit(g.Knots)
}

// positions calls visit with the position of each pixel in row y.
func (g Gate) positions(y int, visit func(x int, t float32)) {
	sign, last := g.sign(), limit(g.Knots)
	for x, v := range g.Map.Row(y) {
		visit(x, position(v, sign, g.Scale, g.Offset, last))
	}
}

// Share returns how much a knot counts at the map's first pixel.
func (g Gate) Share(knot int) float32 {
	if g.Vanishes && knot == g.Knots-1 {
		return 0
	}
	t := position(g.Map.Pix[0], g.sign(), g.Scale, g.Offset, float32(g.Knots-1))
	return max(0, 1-abs(t-float32(knot)))
}

func position(v float32, sign uint32, scale, offset, last float32) float32 {
	return clamp(math.Float32frombits(math.Float32bits(v)&sign)*scale+offset, 0, last)
}

// A line is up to 8 segments, each an intercept and a slope, laid out as the
// assembly loads them.
type line struct{ intercepts, slopes [widest]float32 }

func newLine(values []float32, less float32) (l line) {
	for i := range min(len(values)-1, segments) {
		l.slopes[i] = values[i+1] - values[i]
		l.intercepts[i] = values[i] - less - float32(i)*l.slopes[i]
	}
	return l
}

func (l *line) at(t float32) float32 {
	i := int(t) & (segments - 1)
	return l.intercepts[i] + l.slopes[i]*t
}

// A Table is a piecewise linear function of one to three gates, ready for
// [Table.Lookup]. It is safe for concurrent use.
type Table struct{ lines []line }

// NewTable prepares a table from its values at the knots. The first gate, which
// has the given number of knots, varies fastest.
func NewTable(values []float32, knots int) Table { return new(Buffer).Table(values, knots) }

// Table is [NewTable] in a buffer's memory. It lasts until the buffer's next use.
func (b *Buffer) Table(values []float32, knots int) Table {
	n := pieces(knots) * len(values) / knots
	t := Table{unsafe.Slice((*line)(unsafe.Pointer(&b.Floats(n * 2 * widest)[0])), n)[:0]}
	// The first piece gives the value so far, and each later one what it adds.
	for piece := range pieces(knots) {
		for row := 0; row < len(values); row += knots {
			run, less := values[row+piece*segments:row+knots], float32(0)
			if piece > 0 {
				less = run[0]
			}
			t.lines = append(t.lines, newLine(run, less))
		}
	}
	return t
}

// Lookup sets dst to base + carrier×table(gates). A zero Plane stands for 0 as
// base and for 1 as carrier. base may be dst. Only three gates need scratch.
func (t Table) Lookup(dst, base, carrier Plane, scratch *Buffer, gates ...Gate) {
	base, carrier = base.or(zeros, dst), carrier.or(ones, dst)
	lines, rows, layers := t.lines, 1, 1
	if len(gates) > 1 {
		rows = gates[1].Knots
	}
	if len(gates) > 2 {
		layers = gates[2].Knots
	}
	for piece := range pieces(gates[0].Knots) {
		for layer := range layers {
			weighted := carrier
			if len(gates) > 2 {
				weighted = scratch.Plane(dst.W, dst.H)
				Hat(weighted, carrier, gates[2], layer)
			}
			if len(gates) == 1 {
				lookup1(dst, base, weighted, gates[0].piece(piece), &lines[0])
			} else {
				lookup2(dst, base, weighted, gates[0].piece(piece), gates[1], lines[:rows])
			}
			base, lines = dst, lines[rows:]
		}
	}
}

func lookup1(dst, base, carrier Plane, g Gate, l *line) {
	if !plain() {
		c := call{table: &l.intercepts[0]}
		g.arguments(c.scalars[:])
		c.over(opLookup1, dst, base, carrier, g.Map)
		return
	}
	sign, last := g.sign(), limit(g.Knots)
	for y := range dst.H {
		out, base, carrier, gate := dst.Row(y), base.Row(y), carrier.Row(y), g.Map.Row(y)
		for x := range out {
			out[x] = base[x] + carrier[x]*l.at(position(gate[x], sign, g.Scale, g.Offset, last))
		}
	}
}

func lookup2(dst, base, carrier Plane, g, h Gate, lines []line) {
	if !plain() {
		c := call{table: &lines[0].intercepts[0], n: len(lines)}
		g.arguments(c.scalars[:])
		h.arguments(c.scalars[4:])
		c.over(opLookup2, dst, base, carrier, g.Map, h.Map)
		return
	}
	sign, last := g.sign(), limit(g.Knots)
	for y := range dst.H {
		out, base, carrier, gate := dst.Row(y), base.Row(y), carrier.Row(y), g.Map.Row(y)
		h.positions(y, func(x int, u float32) {
			t, row := position(gate[x], sign, g.Scale, g.Offset, last), int(u)
			below, above := lines[row].at(t), lines[row+1].at(t)
			out[x] = base[x] + carrier[x]*(below+(u-float32(row))*(above-below))
		})
	}
}

// Hat sets dst to carrier times the function that is 1 at one knot of a gate and
// falls to 0 at the next on each side: the feature of one table entry. A zero
// Plane as carrier stands for 1.
func Hat(dst, carrier Plane, g Gate, knot int) {
	carrier = carrier.or(ones, dst)
	if !plain() {
		var c call
		g.arguments(c.scalars[:])
		c.scalars[4] = float32(knot)
		c.over(opHat, dst, carrier, g.Map)
		return
	}
	for y := range dst.H {
		out, carrier := dst.Row(y), carrier.Row(y)
		g.positions(y, func(x int, t float32) { out[x] = carrier[x] * max(0, 1-abs(t-float32(knot))) })
	}
}

// AddMoments is the adjoint of a lookup in one gate: it adds to sums[k] the total
// of values×carrier×hat k. A zero Plane as carrier stands for 1.
func AddMoments(sums []float64, values, carrier Plane, g Gate) {
	carrier = carrier.or(ones, values)
	if plain() {
		for y := range values.H {
			values, carrier := values.Row(y), carrier.Row(y)
			g.positions(y, func(x int, t float32) {
				v, k := float64(values[x]*carrier[x]), int(t)
				upper := v * float64(t-float32(k))
				sums[k] += v - upper
				sums[k+1] += upper
			})
		}
		return
	}
	// The assembly sums v and v×min(t, k), which take two instructions each. Their
	// differences are the sums over steps, and the differences of those are hats.
	for piece := range pieces(g.Knots) {
		var c call
		part := g.piece(piece)
		part.arguments(c.scalars[:])
		c.over(opRamps, values, carrier, g.Map)
		if piece == 0 {
			sums[0] += float64(c.sums[0])
		}
		below := 0.0
		for k := 1; k < part.Knots; k++ {
			step := float64(c.sums[k]) - below
			sums[piece*segments+k-1] -= step
			sums[piece*segments+k] += step
			below = float64(c.sums[k])
		}
	}
}
