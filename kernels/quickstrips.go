package kernels

import (
	"math"
	"unsafe"
)

func saturated(v int32) int16 { return int16(min(max(v, math.MinInt16), math.MaxInt16)) }
func plus(a, b int16) int16   { return saturated(int32(a) + int32(b)) }
func minus(a, b int16) int16  { return saturated(int32(a) - int32(b)) }

// times returns a×b/2¹⁵, rounded.
func times(a, b int16) int16 { return int16((int32(a)*int32(b) + 1<<14) >> 15) }

func (w words) refer(width, h int) ref { return refer(w.pix, w.stride, width, h) }

// toWords sets dst to src×scale + offset, rounded and held within 0..most.
func (q *quickRun) toWords(dst words, src Plane, scale, offset, most float32) {
	if q.tier != Go {
		c := call{w: roundUp(src.W, q.tier.lanes()), h: src.H, scalars: [8]float32{scale, offset + 0.5, most}}
		c.planes[0], c.planes[1] = dst.refer(c.w, c.h), refer(src.Pix, src.Stride, c.w, c.h)
		c.dispatch(q.tier, opToWords)
		return
	}
	for y := range src.H {
		out := dst.from(0, y).pix
		for x, v := range src.Row(y) {
			out[x] = int16(clamp(float32(v*scale)+(offset+0.5), 0, most))
		}
	}
}

// addWords sets dst to base plus the worth of some sums, which are stored 2¹⁵ too high.
func (q *quickRun) addWords(dst, base Plane, sums words) {
	if q.tier != Go {
		c := call{w: roundUp(dst.W, q.tier.lanes()), h: dst.H, scalars: [8]float32{q.worth}}
		c.planes[0], c.planes[1], c.planes[2] = refer(dst.Pix, dst.Stride, c.w, c.h), refer(base.Pix, base.Stride, c.w, c.h), sums.refer(c.w, c.h)
		c.dispatch(q.tier, opAddWords)
		return
	}
	for y := range dst.H {
		out, sums := dst.Row(y), sums.from(0, y).pix
		for x, v := range base.Row(y) {
			out[x] = v + float32(float32(sums[x]^math.MinInt16)*q.worth)
		}
	}
}

// strips shrinks w×h blocks of the pixels into the total, a vector's width at a time. It transforms
// along the rows, then walks down each horizontal frequency's column, and then inverts the rows.
func (q *quickRun) strips(w, h int) {
	n, lanes := q.Size, q.lanes
	if q.tier == Go {
		for x := 0; x < w; x += lanes {
			q.analyseRows(x, h+n-1)
			q.gateColumns(x, h)
			q.synthesiseRows(x, h)
		}
		return
	}
	analyse, synthesise := call{h: h + n - 1, step: 2 * q.Dilation}, call{h: h, step: 2 * (2*lanes - q.Dilation)}
	gate, gateOp := call{h: h, table: (*float32)(unsafe.Pointer(&q.bands[0]))}, q.gates[q.Sources-1][0]
	if q.Uneven {
		gateOp = q.gates[q.Sources-1][1]
	}
	gate.planes[0] = q.coefficients.refer(q.coefficients.stride, analyse.h)
	synthesise.planes[0] = gate.planes[0]
	for x := 0; x < w; x += lanes {
		for i, pixels := range q.pixels[:q.Sources] {
			analyse.planes[0], analyse.planes[1] = q.coefficients.from(i*n*lanes, 0).refer(n*lanes, analyse.h), pixels.from(x, 0).refer(lanes+q.Span(), analyse.h)
			analyse.dispatch(q.tier, q.analyse)
		}
		gate.planes[1], gate.planes[2] = refer(q.pending[x*n*(n-1):], 0, lanes*n*(n-1), 1), q.local.from(x, 0).refer(lanes, h)
		gate.dispatch(q.tier, gateOp)
		synthesise.planes[1], synthesise.planes[2] = q.samples.from(x, 0).refer(q.samples.stride, h), q.total.from(x, 0).refer(lanes, h)
		synthesise.dispatch(q.tier, q.synthesise)
	}
}

func (q *quickRun) analyseRows(x, h int) {
	v := &q.work[0]
	for source, pixels := range q.pixels[:q.Sources] {
		for y := range h {
			in, out := pixels.from(x, y).pix, q.coefficients.from(source*q.Size*q.lanes, y).pix
			for lane := range q.lanes {
				for i := range q.Size {
					v[i] = in[lane+i*q.Dilation]
				}
				q.forward(v)
				for k, c := range v[:q.Size] {
					out[k*q.lanes+lane] = c
				}
			}
		}
	}
}

// gateColumns puts each finished row in the place of the first source's.
func (q *quickRun) gateColumns(x, h int) {
	n, stride := q.Size, q.coefficients.stride
	for at := range n * q.lanes {
		k, lane := at/q.lanes, at%q.lanes
		bands, pending := q.bands[k*n:][:n], q.pending[(x*n+at)*(n-1):][:n-1]
		for y := range h {
			column, v := q.coefficients.from(at, y).pix, &q.work[0]
			for source := range q.Sources {
				for i := range n {
					q.work[source][i] = column[source*n*q.lanes+i*stride]
				}
				q.forward(&q.work[source])
			}
			for j := range bands {
				c, scale := q.work[q.Sources-1][j], bands[j].scale[0]
				if q.Uneven {
					scale = times(scale, q.local.pix[y*q.local.stride+x+lane])
				}
				bin, sum := max(quickBins-1-times(max(c, -c), scale), 0)&(quickBins-1), int16(0)
				for source := range q.Sources {
					sum += int16(int32(q.work[source][j]) * int32(bands[j].gains[source][bin]) >> 8)
				}
				v[j] = sum >> q.shifts[j]
			}
			q.backward(v)
			column[0] = plus(pending[0], v[0])
			for i := 1; i < n-1; i++ {
				pending[i-1] = plus(pending[i], v[i])
			}
			pending[n-2] = v[n-1]
		}
	}
}

func (q *quickRun) synthesiseRows(x, h int) {
	var shares [8]int16
	for k, square := range q.squares {
		shares[k] = int16((1<<15)/square + 0.5)
	}
	v := &q.work[0]
	for y := range h {
		in, samples, out := q.coefficients.from(0, y).pix, q.samples.from(x, y).pix, q.total.from(x, y).pix
		for lane := range q.lanes {
			for k := range q.Size {
				v[k] = times(in[k*q.lanes+lane], shares[k])
			}
			q.backward(v)
			// A pixel is the ith of the block that starts i steps before it.
			var sum int16
			for i, sample := range v[:q.Size] {
				samples[2*i*q.lanes+lane] = sample
				sum = plus(sum, samples[i*(2*q.lanes-q.Dilation)+lane])
			}
			out[lane] = sum ^ math.MinInt16
		}
	}
}
