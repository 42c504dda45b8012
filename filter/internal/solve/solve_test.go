package solve

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/ssvr.git/kernels"
)

// newSystem returns couplings around a mean, many of them past the clip, and a unary output.
func newSystem(w, h int, mean float32) (kernels.Stencil, Plane) {
	r := rand.New(rand.NewPCG(uint64(w), uint64(h)))
	s, unary := NewStencil(w, h), kernels.NewPlane(w, h)
	for y := range h {
		for x := range w {
			s.Across.Row(y)[x], s.Down.Row(y)[x], unary.Row(y)[x] = mean+4*r.Float32()-2, mean+4*r.Float32()-2, r.Float32()-0.5
		}
	}
	return s, unary
}

// dense writes out I − (1/N) Σ K of eq. 13.
func dense(s kernels.Stencil, w, h int) *mat.Dense {
	a := mat.NewDense(w*h, w*h, nil)
	for i := range w * h {
		x, y, couplings := i%w, i/w, map[int]float32{}
		if x > 0 {
			couplings[i-1] = s.Across.Row(y)[x]
		}
		if x < w-1 {
			couplings[i+1] = s.Across.Row(y)[x+1]
		}
		if y > 0 {
			couplings[i-w] = s.Down.Row(y)[x]
		}
		if y < h-1 {
			couplings[i+w] = s.Down.Row(y + 1)[x]
		}
		a.Set(i, i, 1)
		for j, k := range couplings {
			a.Set(i, j, -min(max(float64(k), -Clip), Clip)/float64(len(couplings)))
		}
	}
	return a
}

func flatten(p Plane) (values []float64) {
	for y := range p.H {
		for _, v := range p.Row(y) {
			values = append(values, float64(v))
		}
	}
	return values
}

func TestBothMethodsMatchADenseSolve(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {1, 9}, {9, 1}, {2, 2}, {19, 13}} {
		for _, mean := range []float32{0, 5, -5} {
			w, h := size[0], size[1]
			s, unary := newSystem(w, h, mean)
			a, b := dense(s, w, h), mat.NewVecDense(w*h, flatten(unary))
			var want mat.VecDense
			if err := want.SolveVec(a, b); err != nil {
				t.Fatal(err)
			}
			Couple(s)
			for _, jacobi := range []bool{false, true} {
				y, result, err := Solve(t.Context(), s, unary, Options{Jacobi: jacobi, Tolerance: 1e-5})
				if err != nil || !result.Converged {
					t.Fatalf("%v, mean %v, Jacobi %v: %+v, %v", size, mean, jacobi, result, err)
				}
				got := mat.NewVecDense(w*h, flatten(y.Inset(1)))
				var miss mat.VecDense
				rms := func() float64 { return miss.Norm(2) / math.Sqrt(float64(w*h)) }
				if miss.SubVec(got, &want); rms() > 1.2e-5/(1-Clip) {
					t.Errorf("%v, mean %v, Jacobi %v: off by %g", size, mean, jacobi, rms())
				}
				miss.MulVec(a, got)
				if miss.SubVec(&miss, b); math.Abs(rms()-result.Residual) > 2e-6 {
					t.Errorf("%v, mean %v, Jacobi %v: the residual is %g, reported as %g", size, mean, jacobi, rms(), result.Residual)
				}
			}
		}
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	s, unary := newSystem(700, 300, 1)
	Couple(s)
	one, _, _ := Solve(t.Context(), s, unary, Options{Threads: 1})
	many, result, _ := Solve(t.Context(), s, unary, Options{Threads: 3})
	if !slices.Equal(one.Pix, many.Pix) || !result.Converged {
		t.Errorf("the results differ, or %+v", result)
	}
}

func TestAToleranceBelowRoundingIsReported(t *testing.T) {
	s, unary := newSystem(30, 30, 5)
	Couple(s)
	if _, result, _ := Solve(t.Context(), s, unary, Options{Tolerance: 1e-12}); result.Converged || !(result.Residual < 1e-5) {
		t.Errorf("got %+v", result)
	}
}
