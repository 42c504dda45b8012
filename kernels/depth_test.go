package kernels

import (
	"math"
	"testing"
)

func (r *rig) positive(w, h int) Plane {
	p := r.sized(w, h)
	Mix(p, 0.3, Scaled{1, p})
	return p
}

func (r *rig) lines() Lines {
	l := Lines{r.positive(r.w, r.h), r.positive(r.w, r.h), r.positive(r.w, r.h), r.positive(r.w, r.h+1), r.plane()}
	l.Factor(r.list(r.w))
	return l
}

// block returns random bytes below a bound.
func (r *rig) block(w, h, below int) Bytes {
	stride := w + r.IntN(5)
	b := Bytes{guarded(r, (h-1)*stride+w), stride, w, h}
	for i := range b.Pix {
		b.Pix[i] = byte(r.IntN(below))
	}
	r.bytes = append(r.bytes, b.Pix)
	return b
}

func (r *rig) run(n, below int) []byte { return r.block(n, 1, below).Pix }

// spoilt returns a plane whose first values are not finite.
func (r *rig) spoilt() Plane {
	p := r.plane()
	copy(p.Row(0), []float32{float32(math.NaN()), float32(math.Inf(1)), 0.5, float32(math.Inf(-1))})
	return p
}

func init() {
	for name, trial := range map[string]func(r *rig){
		"SolveLines":    func(r *rig) { r.lines().Solve(r.sized(r.w, r.h+2), r.plane(), r.sized(r.w+1, r.h)) },
		"SolveAlone":    func(r *rig) { r.lines().Solve(r.sized(r.w, r.h+2), r.plane(), Plane{}) },
		"MultiplyLines": func(r *rig) { r.mean(r.lines().Product(r.plane(), r.sized(r.w, r.h+2), r.sized(r.w+1, r.h))) },
		"Inflow": func(r *rig) {
			Lines{Left: r.sized(2*r.w, r.h), Right: r.sized(2*r.w, r.h)}.Inflow(r.plane(), r.plane(), r.sized(2*r.w+1, r.h))
		},
		"Split":       func(r *rig) { Split(r.plane(), r.plane(), r.sized(2*r.w-r.IntN(2), r.h)) },
		"Merge":       func(r *rig) { Merge(r.sized(2*r.w-r.IntN(2), r.h), r.sized(2*r.w, r.h), r.plane(), r.plane()) },
		"MultiplyAdd": func(r *rig) { MultiplyAdd(r.plane(), r.plane(), r.plane(), r.plane(), r.plane(), r.plane()) },
		"AddLesser":   func(r *rig) { AddLesser(r.plane(), r.plane(), r.plane(), r.plane(), r.plane()) },
		"Mean":        func(r *rig) { Mean(r.plane(), r.plane(), r.plane(), r.plane(), 0.5) },
		"Power":       func(r *rig) { Power(r.plane(), r.plane(), r.plane(), -0.1, 1.1) },
		"Octaves":     func(r *rig) { Octaves(r.plane(), r.plane(), r.plane(), r.plane(), r.positive(r.w, r.h), 9) },
		"Weigh": func(r *rig) {
			for _, weights := range []Plane{r.plane(), {}} {
				Sums{r.plane(), weights}.Weigh(0.7, Sums{r.plane(), r.positive(r.w, r.h)}, r.plane(), r.positive(r.w, r.h), r.plane(), -0.1, 1.1)
			}
		},
		"Contrast": func(r *rig) {
			pairs := [][2]Plane{{r.plane(), r.plane()}, {r.plane(), r.plane()}, {r.plane(), r.plane()}}
			for n := range pairs {
				Contrast(r.plane(), Plane{}, 9, pairs[:n+1]...)
				Contrast(r.plane(), r.positive(r.w, r.h), 9, pairs[:n+1]...)
			}
		},
		"Inner": func(r *rig) { r.mean(Inner(r.plane(), r.plane())) },
		"Extremes": func(r *rig) {
			values := r.spoilt()
			lo, hi := Extremes(values, r.plane())
			clear(values.Pix)
			r.results = append(r.results, float64(min(lo, 9)), float64(max(hi, -9)))
		},
		"Sift": func(r *rig) { Sift(r.spoilt(), r.plane(), 0.5) },
		"GuidedMedian": func(r *rig) {
			// Weights that add up exactly keep rounding from tipping a median.
			var p [5]Plane
			for i := range p {
				p[i] = r.sized(r.w+8, r.h+8)
				for j := range p[i].Pix {
					p[i].Pix[j] = float32(1+r.IntN([]int{64, 2, 2, 2, 2}[i])) / 2
				}
			}
			GuidedMedian{2, 0.5, 0.5, 0.8, r.w%2 == 0}.Apply(r.plane(), p[0], p[1], [3]Plane(p[2:]), new(Buffer))
		},
		"Census": func(r *rig) {
			Census(r.block(2*Block, r.h, 256), r.block(2*Block, r.h, 256), r.block(2*Block, r.h, 256))
		},
		"Quantise": func(r *rig) {
			Quantise(r.block(2*Block, r.h, 256), 0.25, Scaled{2, r.sized(2*Block, r.h)}, Scaled{-1, r.sized(2*Block, r.h)})
		},
		"Penalties": func(r *rig) {
			var pairs [3][2]Plane
			for i := range 6 {
				pairs[i/2][i%2] = r.sized(2*Block, r.h)
			}
			Penalties([2]Bytes{r.block(2*Block, r.h, 256), r.block(2*Block, r.h, 256)}, pairs, 1.5, [2]float32{11, 250}, [2]float32{7, 2})
		},
		"TransposeBytes": func(r *rig) { TransposeBytes(r.block(Block, 2*Block, 256), r.block(2*Block, Block, 256)) },
		"Mismatch": func(r *rig) {
			for _, caps := range [][Levels]byte{{9, 250, 0, 70}, {9, 150, 0, 70}, {0, 7, 200}, {30, 9}, {7}} {
				Mismatch(r.block(Block, r.h, 256), r.run(Signature, 256), r.run(r.h*Signature, 256), [Levels]byte{0, 3, 40, 9}, caps)
			}
		},
		"Path": func(r *rig) {
			labels := 1 + r.w%40
			p := Path(r.run(PathSize(labels), 256))
			p.Start()
			for shift := range 3 {
				costs := r.block(Block, labels, 256)
				p.Step(costs, r.block(Block, labels, 256), costs, r.run(Block, 30), r.run(Block, 200), shift)
			}
		},
		"Winners": func(r *rig) {
			costs, row := r.block(2*Block, min(r.w, 256), 256), r.run(2*Block, 256)
			Winners(r.run(2*Block, 256), row, costs)
			Rivals(r.run(2*Block, 256), row, costs)
		},
	} {
		trials[name] = trial
	}
}

func TestPowerAndOctavesFollowTheirFunctions(t *testing.T) {
	in, power, octaves := NewPlane(400, 1), NewPlane(400, 1), NewPlane(400, 1)
	for x := range in.W {
		in.Pix[x] = float32(x-200) / 9
	}
	Power(power, Plane{}, in, -30, 30)
	Octaves(octaves, in, Plane{}, Plane{}, Plane{}, 3)
	for x, v := range in.Row(0) {
		if got, want := float64(power.Pix[x]), math.Exp2(float64(v)); math.Abs(got/want-1) > 2e-4 {
			t.Errorf("2^%g is %g, not %g", v, want, got)
		}
		if got, want := float64(octaves.Pix[x]), math.Log2(1+3*math.Abs(float64(v))); math.Abs(got-want) > 0.087 {
			t.Errorf("%g is %g octaves, not %g", v, want, got)
		}
	}
}
