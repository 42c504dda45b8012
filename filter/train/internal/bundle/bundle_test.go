package bundle

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func normal(r *rand.Rand, n int, size float64) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = size * r.NormFloat64()
	}
	return v
}

// The conditions are that no cut's gradient is below the weighted mean, and that the cuts
// in use are at it.
func TestQPMeetsTheKKTConditions(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		n, dimension := 1+r.IntN(30), 1+r.IntN(12) // often more cuts than dimensions
		cuts, c, alpha := make([][]float64, n), normal(r, n, math.Pow(10, 4*r.Float64()-2)), make([]float64, n)
		for i := range cuts {
			if cuts[i] = normal(r, dimension, math.Pow(10, 3*r.Float64()-1)); i > 0 && r.IntN(5) == 0 {
				cuts[i] = cuts[i-1]
			}
		}
		if seed%3 == 0 {
			clear(cuts[0])
		}
		q := make([][]float64, n)
		for i := range q {
			for j := range n {
				q[i] = append(q[i], floats.Dot(cuts[i], cuts[j]))
			}
		}
		alpha[r.IntN(n)] = 1
		solveSimplex(q, c, alpha)

		gradient := make([]float64, n)
		for i := range gradient {
			gradient[i] = c[i] + floats.Dot(q[i], alpha)
		}
		level := floats.Dot(alpha, gradient)
		if floats.Min(alpha) < 0 || math.Abs(floats.Sum(alpha)-1) > 1e-12 {
			t.Fatalf("seed %d: α = %v is not feasible", seed, alpha)
		}
		for i, g := range gradient {
			if g < level-1e-7 || alpha[i]*(g-level) > 1e-7 {
				t.Fatalf("seed %d: cut %d has α = %g and gradient %g, against %g", seed, i, alpha[i], g, level)
			}
		}
	}
}

// A regression is ε-SVR on random data, whose risk has a kink for every sample.
type regression struct {
	x   [][]float64
	y   []float64
	eta float64
}

const epsilon = 0.05

func (p regression) risk(w, slope []float64) (risk float64, _ error) {
	clear(slope)
	for i, x := range p.x {
		if r := floats.Dot(w, x) - p.y[i]; math.Abs(r) > epsilon {
			risk += (math.Abs(r) - epsilon) / float64(len(p.x))
			floats.AddScaled(slope, math.Copysign(1/float64(len(p.x)), r), x)
		}
	}
	return risk, nil
}

func (p regression) objective(w []float64) float64 {
	risk, _ := p.risk(w, make([]float64, len(w)))
	return floats.Dot(w, w)/2 + p.eta*risk
}

// dual maximises the dual by coordinate ascent, which bounds the optimum from below.
func (p regression) dual() float64 {
	w, beta, bound := make([]float64, len(p.x[0])), make([]float64, len(p.x)), p.eta/float64(len(p.x))
	for range 60000 {
		for i, x := range p.x {
			norm := floats.Dot(x, x)
			free := beta[i] - (floats.Dot(w, x)-p.y[i])/norm
			next := math.Copysign(min(max(math.Abs(free)-epsilon/norm, 0), bound), free)
			floats.AddScaled(w, next-beta[i], x)
			beta[i] = next
		}
	}
	return floats.Dot(beta, p.y) - epsilon*floats.Norm(beta, 1) - floats.Dot(w, w)/2
}

func TestOptimumMatchesCoordinateAscent(t *testing.T) {
	const n = 8
	for _, eta := range []float64{0.5, 20, 500} {
		r := rand.New(rand.NewPCG(1, 1))
		p, truth, metric := regression{eta: eta}, normal(r, n, 1), mat.NewSymDense(n, nil)
		for range 150 {
			x := normal(r, n, 1)
			p.x, p.y = append(p.x, x), append(p.y, floats.Dot(truth, x)+0.2*r.NormFloat64())
			metric.SymRankOne(metric, eta/150, mat.NewVecDense(n, x))
		}
		optimum := p.dual()
		for _, metric := range []*mat.SymDense{nil, metric} {
			result, err := Minimise(p.risk, Settings{Eta: eta, Start: make([]float64, n), Tolerance: 1e-7, MaxIterations: 2000, Metric: metric})
			if got := p.objective(result.W); err != nil || !result.Converged || math.Abs(got/optimum-1) > 1e-4 {
				t.Errorf("η = %g, proximal %v: %g after %d cuts, want %g: %v", eta, metric != nil, got, len(result.Bounds), optimum, err)
			}
			for _, b := range result.Bounds {
				if b.Upper < optimum*(1-1e-9) || metric == nil && b.Lower > optimum*(1+1e-5) {
					t.Errorf("η = %g: the optimum %g lies outside %+v", eta, optimum, b)
				}
			}
		}
	}
}
