package kernels

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// A rig hands out seeded planes with awkward strides and alignments, and gathers
// all that a kernel could have written, padding included.
type rig struct {
	testing.TB
	*rand.Rand
	w, h    int
	floats  [][]float32
	bytes   [][]byte
	results []float64
}

func (r *rig) sized(w, h int) Plane {
	stride := w + r.IntN(5)
	n := (h-1)*stride + w
	pix := unsafe.Slice((*float32)(unsafe.Pointer(&guarded(r, 4*n)[0])), n)
	for i := range pix {
		pix[i] = 1.4*r.Float32() - 0.2
	}
	r.floats = append(r.floats, pix)
	return Plane{pix, stride, w, h}
}

func (r *rig) plane() Plane { return r.sized(r.w, r.h) }

func (r *rig) list(n int) []float32 { return r.sized(n, 1).Pix }

func (r *rig) pixels(layers, bits int) (p Pixels, planes []Plane) {
	p.Bits = bits
	p.Stride = p.size(layers)*r.w + r.IntN(5)
	p.Pix = guarded(r, (r.h-1)*p.Stride+p.size(layers)*r.w)
	for i := range p.Pix {
		p.Pix[i] = byte(r.Uint32())
	}
	r.bytes = append(r.bytes, p.Pix)
	for range layers {
		planes = append(planes, r.plane())
	}
	return p, planes
}

func (r *rig) gate(knots int) Gate {
	return Gate{r.plane(), r.IntN(2) == 0, float32(knots), r.Float32() - 0.5, knots, false}
}

func (r *rig) stencil() Stencil {
	s := Stencil{r.plane(), r.sized(r.w+1, r.h), r.sized(r.w, r.h+1)}
	Mix(s.Diagonal, 4, Scaled{1, s.Diagonal})
	return s
}

// mean keeps a sum over the rig's pixels, scaled to the size of one.
func (r *rig) mean(sums ...float64) {
	for _, sum := range sums {
		r.results = append(r.results, sum/float64(r.w*r.h))
	}
}

func (r *rig) outcome() []float64 {
	all := r.results
	for _, pix := range r.floats {
		for _, v := range pix {
			all = append(all, float64(v))
		}
	}
	for _, pix := range r.bytes {
		for _, v := range pix {
			all = append(all, float64(v))
		}
	}
	return all
}

func (r *rig) lookup(knots ...int) {
	var gates []Gate
	size := 1
	for _, k := range knots {
		gates, size = append(gates, r.gate(k)), size*k
	}
	NewTable(r.list(size), knots[0]).Lookup(r.plane(), r.plane(), r.plane(), new(Buffer), gates...)
}

func (r *rig) padded(w, h int) Plane {
	p := NewPlane(w, h)
	Copy(p, r.sized(w, h))
	return p
}

var trials = map[string]func(r *rig){
	"Mix":      func(r *rig) { Mix(r.plane(), 0.3, Scaled{2, r.plane()}, Scaled{-1, r.plane()}, Scaled{0.5, r.plane()}) },
	"Fill":     func(r *rig) { r.plane().Fill(7) },
	"Multiply": func(r *rig) { Multiply(r.plane(), r.plane(), r.plane()) },
	"AbsDiff":  func(r *rig) { AbsDiff(r.plane(), r.plane(), r.plane(), r.plane()) },
	"Clamp": func(r *rig) {
		p := r.plane()
		p.Pix[0] = float32(math.NaN())
		p.Row(p.H - 1)[p.W/2] = math.Float32frombits(0x7f800001) // signalling
		Clamp(p, p, 0.1, 0.8)
	},
	"KeepTwoLeast": func(r *rig) {
		least := r.plane()
		KeepTwoLeast(least, r.plane(), r.plane(), 77)
		r.results = append(r.results, float64(Label(least.Pix[0])))
	},
	"Across": func(r *rig) { Across(r.plane(), r.plane(), r.sized(r.w+8, r.h), r.list(5), 2) },
	"Down":   func(r *rig) { Down(r.plane(), Plane{}, r.sized(r.w, r.h+2), r.list(3), 1) },
	"RMS":    func(r *rig) { RMS(r.plane(), r.sized(r.w, r.h+4), r.sized(r.w+4, r.h+4), 5) },
	"Divide": func(r *rig) {
		b := r.plane()
		Mix(b, 1, Scaled{1, b})
		Divide(r.plane(), r.plane(), b)
	},
	"DivideDamped": func(r *rig) { DivideDamped(r.plane(), r.plane(), r.plane(), r.plane(), 0.3, 1) },
	"Tensor": func(r *rig) {
		Tensor(r.plane(), r.plane(), r.sized(r.w+2, r.h+2), false)
		Tensor(r.plane(), r.plane(), r.sized(r.w+2, r.h+2), true)
	},
	"Steer": func(r *rig) {
		g, h := r.gate(2+r.IntN(4)), r.gate(2+r.IntN(4))
		Steer(r.plane(), r.plane(), r.sized(r.w+4, r.h+4), []Bend{{1, 0}, {-2, 1}, {2, 2}}, r.list(3*g.Knots*h.Knots), g, h, new(Buffer))
	},
	"Affinity": func(r *rig) {
		for patch := 1; patch <= MaxPatch; patch += 2 {
			dst, sharpness := NewPlane(r.w, r.h), r.padded(r.w, r.h)
			Mix(sharpness, 0.5/float32(patch*patch), Scaled{2 / float32(patch*patch), sharpness})
			Affinity(dst, r.padded(r.w+patch, r.h+patch), r.padded(r.w+patch, r.h+patch), sharpness, patch)
			Copy(r.plane(), dst)
		}
	},
	"Gather": func(r *rig) {
		weights, values := r.sized(r.w+2, r.h+1), r.sized(r.w+3, r.h)
		Gather(r.plane(), r.plane(), weights, values, []Pick{{0, 3}, {weights.Stride + 2, 0}, {1, 1}})
	},
	"Lookup1": func(r *rig) { r.lookup(2 + r.IntN(20)) },
	"Lookup2": func(r *rig) { r.lookup(2+r.IntN(12), 2+r.IntN(8)) },
	"Lookup3": func(r *rig) { r.lookup(2+r.IntN(12), 3, 4) },
	"Hat":     func(r *rig) { Hat(r.plane(), r.plane(), r.gate(6), r.IntN(6)) },
	"AddMoments": func(r *rig) {
		sums := make([]float64, 2+r.IntN(20))
		AddMoments(sums, r.plane(), r.plane(), r.gate(len(sums)))
		r.mean(sums...)
	},
	"AddGram": func(r *rig) {
		columns := make([][]float32, 1+r.IntN(11))
		for i := range columns {
			columns[i] = r.list(r.w * r.h)
		}
		gram := make([]float64, len(columns)*len(columns))
		AddGram(gram, columns)
		r.mean(gram...)
	},
	"Jacobi":  func(r *rig) { r.mean(r.stencil().Jacobi(r.plane(), r.sized(r.w+2, r.h+2), r.plane())) },
	"Product": func(r *rig) { r.mean(r.stencil().Product(r.plane(), r.sized(r.w+2, r.h+2))) },
	"Step":    func(r *rig) { r.mean(r.stencil().Step(r.plane(), r.plane(), r.plane(), r.plane(), 0.7)) },
}

func init() {
	for _, f := range [][2]int{{1, 8}, {1, 16}, {3, 8}, {3, 16}} {
		trials[fmt.Sprint("Read", f)] = func(r *rig) { Pixels.Read(r.pixels(f[0], f[1])) }
		trials[fmt.Sprint("Write", f)] = func(r *rig) { Pixels.Write(r.pixels(f[0], f[1])) }
	}
	for shape := range shrinkOps {
		trials[fmt.Sprint("Shrink", shape)] = func(r *rig) {
			knots, dst, grown := 2+r.IntN(8), NewPlane(r.w, r.h), 2*shape.Span()
			s := NewShrinker(shape, knots)
			gains := Gains{Tables: r.list(shape.Size * shape.Size * shape.Sources * knots), Local: r.padded(r.w+grown, r.h+grown)}
			for k := range gains.Bands {
				for j := range gains.Bands[k] {
					gains.Bands[k][j] = 4 + 8*r.Float32()
				}
			}
			s.Add(dst, r.padded(r.w, r.h), &gains, new(Buffer), r.padded(r.w+grown, r.h+grown), r.padded(r.w+grown, r.h+grown))
			Copy(r.plane(), dst)
		}
	}
}

func use(t testing.TB, tier Tier) {
	before := Current()
	t.Cleanup(func() { Use(before) })
	if err := Use(tier); err != nil {
		t.Fatal(err)
	}
}

func TestEveryTierMatchesPlainGo(t *testing.T) {
	for name, trial := range trials {
		t.Run(name, func(t *testing.T) {
			for _, w := range []int{1, 2, 7, 8, 9, 15, 16, 17, 31, 33, 48, 63, 64, 65, 100, 131, 2100} {
				run := func(tier Tier) []float64 {
					use(t, tier)
					r := &rig{TB: t, Rand: rand.New(rand.NewPCG(uint64(w), 1)), w: w, h: 1 + w%4}
					trial(r)
					return r.outcome()
				}
				want := run(Go)
				for _, tier := range Tiers()[1:] {
					for i, got := range run(tier) {
						if !(math.Abs(got-want[i]) <= 2e-5*(1+math.Abs(want[i]))) {
							t.Fatalf("%v, width %d: value %d is %v, want %v", tier, w, i, got, want[i])
						}
					}
				}
			}
		})
	}
}

func TestShortPlanePanicsInsteadOfOverrunning(t *testing.T) {
	for _, tier := range Tiers() {
		t.Run(tier.String(), func(t *testing.T) {
			use(t, tier)
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			Across(NewPlane(40, 2), Plane{}, Plane{make([]float32, 80), 40, 40, 2}, []float32{1, 1}, 1)
		})
	}
}

func TestUseTakesOnlyTheTiersThatAreHere(t *testing.T) {
	use(t, Go)
	for tier := Tier(-1); tier <= NEON+1; tier++ {
		if err := Use(tier); (err == nil) != slices.Contains(Tiers(), tier) {
			t.Errorf("with %v, Use(%v) returns %v", Tiers(), tier, err)
		}
	}
}

var wantTier = flag.String("tier", "", "the tier that this processor should start with")

func TestStartsWithTheProcessorsTier(t *testing.T) {
	if *wantTier == "" {
		t.Skip("no -tier given")
	}
	if Current().String() != *wantTier {
		t.Errorf("started with %v, of %v", Current(), Tiers())
	}
}

// A row that starts a few pixels later has its vectors, and its tail, on other pixels.
func TestResultDoesNotDependOnPlaceInRow(t *testing.T) {
	const w = 5*widest + 3
	r := newRig(t, w, 1)
	src, taps, table := r.padded(w+16, 17), r.list(5), NewTable(r.list(6*4), 6)
	jobs := map[string]func(dst, src Plane){
		"Across": func(dst, src Plane) { Across(dst, Plane{}, src, taps, 2) },
		"Lookup": func(dst, src Plane) {
			table.Lookup(dst, src, src, nil, Gate{Map: src, Scale: 5, Knots: 6}, Gate{Map: src, Abs: true, Scale: 2, Knots: 4})
		},
	}
	for shape := range shrinkOps {
		gains := Gains{Tables: r.list(shape.Size * shape.Size * shape.Sources * 6), Bands: [8][8]float32{{3, 2}, {4}}}
		jobs[fmt.Sprint("Shrink", shape)] = func(dst, src Plane) {
			src = src.View(0, 0, dst.W+2*shape.Span(), 1+2*shape.Span())
			NewShrinker(shape, 6).Add(dst, Plane{}, &gains, new(Buffer), src, src)
		}
	}
	for _, tier := range Tiers()[1:] {
		use(t, tier)
		for name, job := range jobs {
			whole, later := NewPlane(w, 1), NewPlane(w-3, 1)
			job(whole, src.View(0, 0, whole.W, 1))
			job(later, src.View(3, 0, later.W, 1))
			if !slices.Equal(whole.Row(0)[3:], later.Row(0)) {
				t.Errorf("%v, %s: pixels change with the start of the row", tier, name)
			}
		}
	}
}
