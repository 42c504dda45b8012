package bundle

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// solveSimplex minimises ½αᵀQα + cᵀα over α ≥ 0, Σα = 1, for a positive semidefinite Q.
// It improves a feasible α in place, by an active-set method.
func solveSimplex(q [][]float64, c, alpha []float64) {
	var support []int
	for i, a := range alpha {
		if a > 0 {
			support = append(support, i)
		}
	}
	gradient := make([]float64, len(c))
	for range 50 + 10*len(c) {
		var blocked bool
		if support, blocked = descend(q, c, alpha, support); blocked {
			continue
		}
		// At the optimum, no cut's gradient is below the support's common one.
		level, size := 0.0, 0.0
		for i := range gradient {
			gradient[i] = c[i] + floats.Dot(q[i], alpha)
			level, size = level+alpha[i]*gradient[i], size+alpha[i]*(math.Abs(c[i])+1e-3*q[i][i])
		}
		enter := floats.MinIdx(gradient)
		if gradient[enter] >= level-1e-12*size || slices.Contains(support, enter) {
			return
		}
		support = append(support, enter)
	}
}

// descend moves α towards the minimum over its support. If a component reaches 0 on the
// way, that one leaves the support, and the move is reported as blocked.
func descend(q [][]float64, c, alpha []float64, support []int) (_ []int, blocked bool) {
	n := len(support)
	// Cuts differ in length by orders of magnitude, so each is scaled to 1. The ridge
	// turns dependent cuts into a long step, which some component then blocks.
	kkt, rhs, scale := mat.NewDense(n+1, n+1, nil), mat.NewVecDense(n+1, nil), make([]float64, n)
	for a, i := range support {
		scale[a] = 1 / math.Sqrt(q[i][i]+1e-12*math.Abs(c[i])+1e-100)
	}
	for a, i := range support {
		for b, j := range support {
			kkt.Set(a, b, scale[a]*q[i][j]*scale[b])
		}
		kkt.Set(a, a, kkt.At(a, a)+1e-14)
		kkt.Set(a, n, scale[a]/slices.Max(scale))
		kkt.Set(n, a, kkt.At(a, n))
		rhs.SetVec(a, -scale[a]*(c[i]+floats.Dot(q[i], alpha)))
	}
	var solution mat.VecDense
	_ = solution.SolveVec(kkt, rhs) // it warns of the ill-conditioning that the ridge allows
	step := solution.RawVector().Data[:n]
	floats.Mul(step, scale)
	if sum := floats.Sum(step); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return support, false
	}
	length, blocker := 1.0, -1
	for a, i := range support {
		if n > 1 && alpha[i]+length*step[a] < 0 {
			length, blocker = -alpha[i]/step[a], a
		}
	}
	for a, i := range support {
		alpha[i] = max(alpha[i]+length*step[a], 0)
	}
	if blocker >= 0 {
		alpha[support[blocker]] = 0
		support = slices.Delete(support, blocker, blocker+1)
	}
	floats.Scale(1/floats.Sum(alpha), alpha)
	return support, blocker >= 0
}
