package solve

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/ssvr.git/kernels"
)

type diffusionParts struct{ mass, left, top, b Plane }

func newParts(w, h int, at func(x, y int) (mass, left, top, value float64)) diffusionParts {
	p := diffusionParts{kernels.NewPlane(w, h), kernels.NewPlane(w, h), kernels.NewPlane(w, h), kernels.NewPlane(w, h)}
	for y := range h {
		for x := range w {
			mass, left, top, value := at(x, y)
			p.mass.Row(y)[x], p.left.Row(y)[x], p.top.Row(y)[x], p.b.Row(y)[x] = float32(mass), float32(left), float32(top), float32(mass*value)
		}
	}
	return p
}

// rough has couplings that span 10⁵ at random, and a sample in every twentieth pixel.
func rough(w, h int) diffusionParts {
	r := rand.New(rand.NewPCG(uint64(w), uint64(h)))
	return newParts(w, h, func(_, _ int) (mass, left, top, value float64) {
		if mass = 1e-5; r.IntN(20) == 0 {
			mass = 1
		}
		return mass, math.Pow(10, 5*r.Float64()-3), math.Pow(10, 5*r.Float64()-3), r.Float64()
	})
}

// solve sets the system up in two pieces that meet at an odd column, and starts from zero.
func (p diffusionParts) solve(t *testing.T, o Options) (Plane, Result, error) {
	w, h := p.b.W, p.b.H
	d, y, cut := NewDiffusion(w, h), kernels.NewPlane(w, h), min(w/2|1, w)
	defer d.Close()
	for _, span := range [][2]int{{0, cut}, {cut, w - cut}} {
		of := func(p Plane) Plane { return p.View(span[0], 0, span[1], h) }
		d.Couple(span[0], 0, of(p.mass), of(p.left), of(p.top))
		d.Pose(span[0], 0, of(p.b), of(y))
	}
	result, err := d.Solve(t.Context(), y, o)
	return y, result, err
}

func TestDiffusionMatchesADenseSolveAtHighContrast(t *testing.T) {
	defer kernels.Use(kernels.Current())
	for _, tier := range kernels.Tiers() {
		if err := kernels.Use(tier); err != nil {
			t.Fatal(err)
		}
		t.Run(tier.String(), matchDenseDiffusion)
	}
}

func matchDenseDiffusion(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {1, 9}, {9, 1}, {2, 2}, {3, 5}, {19, 13}, {67, 7}} {
		w, h := size[0], size[1]
		p, a := rough(w, h), mat.NewDense(w*h, w*h, nil)
		for i := range w * h {
			x, y := i%w, i/w
			a.Set(i, i, a.At(i, i)+float64(p.mass.Row(y)[x]))
			for _, edge := range []struct {
				inside bool
				j      int
				k      float32
			}{{x > 0, i - 1, p.left.Row(y)[x]}, {y > 0, i - w, p.top.Row(y)[x]}} {
				if j, k := edge.j, float64(edge.k); edge.inside {
					a.Set(i, i, a.At(i, i)+k)
					a.Set(j, j, a.At(j, j)+k)
					a.Set(i, j, -k)
					a.Set(j, i, -k)
				}
			}
		}
		var want mat.VecDense
		if err := want.SolveVec(a, mat.NewVecDense(w*h, flatten(p.b))); err != nil {
			t.Fatal(err)
		}
		y, result, err := p.solve(t, Options{Tolerance: 1e-5})
		if err != nil || !result.Converged {
			t.Fatalf("%v: %+v, %v", size, result, err)
		}
		for i, got := range flatten(y) {
			if math.Abs(got-want.AtVec(i)) > 1e-3 {
				t.Fatalf("%v: pixel %d is %g, want %g", size, i, got, want.AtVec(i))
			}
		}
	}
}

func TestIterationsHardlyGrowWithAHole(t *testing.T) {
	var counts []int
	for _, side := range []int{32, 512} {
		_, result, err := newParts(side, side, func(x, y int) (mass, left, top, value float64) {
			if mass = 1e-7; min(x, y, side-1-x, side-1-y) < 2 {
				mass = 1
			}
			return mass, 10, 10, float64(x) / float64(side)
		}).solve(t, Options{Tolerance: 1e-4})
		if counts = append(counts, result.Iterations); err != nil {
			t.Fatal(err)
		}
	}
	if counts[1] > counts[0]+3 {
		t.Errorf("a hole 16 times as wide took %d iterations, against %d", counts[1], counts[0])
	}
}

func TestThreadsDoNotChangeADiffusion(t *testing.T) {
	p := rough(701, 300)
	one, _, _ := p.solve(t, Options{Threads: 1})
	many, result, err := p.solve(t, Options{Threads: 3})
	if !slices.Equal(one.Pix, many.Pix) || err != nil {
		t.Errorf("the results differ, or %+v, %v", result, err)
	}
}

func TestASolveThatFailsIsAnError(t *testing.T) {
	p := rough(20, 20)
	p.b.Pix[3] = float32(math.NaN())
	if _, result, err := p.solve(t, Options{}); err == nil {
		t.Errorf("a right side with NaN gave %+v", result)
	}
}
