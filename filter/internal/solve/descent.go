package solve

import (
	"context"
	"fmt"
	"math"
)

// A search is a system in the course of preconditioned conjugate gradients, with a solution y, a
// direction p, and the residual r and its preconditioned form z.
type search interface {
	// curvature returns pᵀAp.
	curvature() float64
	// advance adds alpha×p to y, and returns rᵀz and zᵀz.
	advance(alpha float32) (rz, squares float64)
	// turn sets p to z + beta×p.
	turn(beta float32)
}

// A descent decides when a solve ends. It judges zᵀz, as a share of scale.
type descent struct {
	ctx               context.Context
	scale, goal       float64
	iterations, limit int
}

func (d *descent) aim(tolerance float64) { d.goal = tolerance * tolerance * d.scale }

func (d *descent) unfinished(squares float64) bool {
	return squares > d.goal && d.iterations < d.limit && d.ctx.Err() == nil
}

// conjugateGradients goes on from p = z, and returns the last zᵀz.
func (d *descent) conjugateGradients(s search, rz, squares float64) float64 {
	for d.unfinished(squares) {
		d.iterations++
		curvature := s.curvature()
		if !(curvature > 0) {
			break
		}
		previous := rz
		if rz, squares = s.advance(float32(rz / curvature)); d.unfinished(squares) {
			s.turn(float32(rz / previous))
		}
	}
	return squares
}

// roundingLevel is the largest residual that is put down to float32.
const roundingLevel = 1e-4

func (d *descent) result(squares float64) (Result, error) {
	r := Result{d.iterations, math.Sqrt(squares / d.scale), squares <= d.goal}
	if err := d.ctx.Err(); err != nil || r.Converged || r.Residual <= roundingLevel {
		return r, err
	}
	return r, fmt.Errorf("a solve did not converge: its residual was %.2g after %d iterations", r.Residual, r.Iterations)
}
