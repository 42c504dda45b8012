package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

func newRig(t testing.TB, w, h int) *rig {
	return &rig{TB: t, Rand: rand.New(rand.NewPCG(1, 2)), w: w, h: h}
}

func TestShrinkerMatchesBlockByBlockTransform(t *testing.T) {
	const n, knots, scale = 5, 7, 9
	r := newRig(t, 21, 6)
	sources := []Plane{r.padded(r.w+2*(n-1), r.h+2*(n-1)), r.padded(r.w+2*(n-1), r.h+2*(n-1))}
	values := r.list(2 * n * n * knots)
	table := func(source, k, j int) []float32 { return values[((k*n+j)*2+source)*knots:][:knots] }
	got := NewPlane(r.w, r.h)
	NewShrinker(Shape{n, 1, 2, false}, knots).Add(got, Plane{}, &Gains{Tables: values, Bands: [8][8]float32{{scale}}}, new(Buffer), sources...)

	want := map[[2]int]float64{}
	for block := range (r.w + n - 1) * (r.h + n - 1) {
		left, top := block%(r.w+n-1), block/(r.w+n-1)
		for band := range n * n {
			k, j := band%n, band/n
			basis := func(i int) float64 { return float64(DCT(n, k, 1)[i%n] * DCT(n, j, 1)[i/n]) }
			var c [2]float64
			for i := range n * n {
				for s := range c {
					c[s] += basis(i) * float64(sources[s].Row(top + i/n)[left+i%n])
				}
			}
			at, shrunk := min(math.Abs(c[1])*scale, knots-1), 0.0
			for s := range c {
				for knot, v := range table(s, k, j) {
					shrunk += c[s] * float64(v) * max(0, 1-math.Abs(at-float64(knot)))
				}
			}
			for i := range n * n {
				want[[2]int{left + i%n - (n - 1), top + i/n - (n - 1)}] += shrunk * basis(i) / (n * n)
			}
		}
	}
	for y := range r.h {
		for x, v := range got.Row(y) {
			if w := want[[2]int{x, y}]; math.Abs(float64(v)-w) > 1e-5 {
				t.Fatalf("pixel (%d, %d) is %v, want %v", x, y, v, w)
			}
		}
	}
}

func TestGramMatchesDotProducts(t *testing.T) {
	const n, length = 103, 2500 // more than one panel and one run
	r := newRig(t, length, 1)
	columns, gram := make([][]float32, n), make([]float64, n*(n+1)/2)
	for i := range columns {
		columns[i] = r.list(length)
	}
	AddGram(gram, columns)
	for i := range n {
		for j := range i + 1 {
			want := 0.0
			for x, v := range columns[i] {
				want += float64(v) * float64(columns[j][x])
			}
			if math.Abs(gram[0]-want) > 1e-6*want {
				t.Fatalf("entry (%d, %d) is %v, want %v", i, j, gram[0], want)
			}
			gram = gram[1:]
		}
	}
}

func TestEverySampleSurvivesConversion(t *testing.T) {
	const w = 1 << 16
	in, planes := make([]byte, 2*w), []Plane{NewPlane(w, 1)}
	for i := range w {
		in[2*i], in[2*i+1] = byte(i>>8), byte(i)
	}
	for _, bits := range []int{8, 16} {
		out := make([]byte, w*bits/8)
		Pixels{in, 0, bits}.Read(planes)
		Pixels{out, 0, bits}.Write(planes)
		if string(out) != string(in[:len(out)]) {
			t.Errorf("%d-bit samples changed", bits)
		}
	}
}
