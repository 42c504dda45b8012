package main

import "github.com/mmcloughlin/avo/reg"

func (m *machine) zeros(n int) []reg.VecVirtual {
	sums := make([]reg.VecVirtual, n)
	for i := range sums {
		sums[i] = m.zero()
	}
	return sums
}

func (m *machine) totals(sums []reg.VecVirtual) {
	for i, sum := range sums {
		m.total(i, sum)
	}
}

// The planes of a five-point kernel.
const (
	planeDst = iota
	planeAbove
	planeCentre
	planeBelow
	planeAcross
	planeUp
	planeDown
	planeDiagonal
	planeRight
)

// neighbours returns the sum of K_ij y_j over a pixel's four neighbours.
func (m *machine) neighbours(s spot) reg.VecVirtual {
	sum := m.mul(m.load(s.at(planeAcross)), m.load(s.at(planeCentre).Offset(-4)))
	m.accumulate(sum, m.load(s.at(planeAcross).Offset(4)), m.load(s.at(planeCentre).Offset(4)))
	m.accumulate(sum, m.load(s.at(planeUp)), m.load(s.at(planeAbove)))
	return m.accumulate(sum, m.load(s.at(planeDown)), m.load(s.at(planeBelow)))
}

func init() {
	kernels["Jacobi"] = func(m *machine) {
		sum := m.zero()
		m.sweep(planeRight+1, func(s spot) {
			next := m.div(m.add(m.neighbours(s), m.load(s.at(planeRight))), m.load(s.at(planeDiagonal)))
			change := m.inside(m.sub(next, m.load(s.at(planeCentre))))
			m.accumulate(sum, change, change)
			m.store(s.at(planeDst), next)
		})
		m.total(0, sum)
	}
	kernels["Product"] = func(m *machine) {
		sum := m.zero()
		m.sweep(planeDiagonal+1, func(s spot) {
			p, d := m.register(m.load(s.at(planeCentre))), m.register(m.load(s.at(planeDiagonal)))
			q := m.sub(m.mul(d, p), m.neighbours(s))
			m.accumulate(sum, p, q)
			m.store(s.at(planeDst), m.div(q, d))
		})
		m.total(0, sum)
	}
	kernels["Step"] = func(m *machine) {
		forward, back, sums := m.scalar(0), m.scalar(1), m.zeros(2)
		m.sweep(5, func(s spot) {
			m.store(s.at(0), m.accumulate(m.register(m.load(s.at(0))), forward, m.load(s.at(2))))
			z := m.accumulate(m.register(m.load(s.at(1))), back, m.load(s.at(3)))
			m.store(s.at(1), z)
			square := m.mul(z, z)
			m.accumulate(sums[0], square, m.load(s.at(4)))
			m.VADDPS(square, sums[1], sums[1])
		})
		m.totals(sums)
	}
	// Dots takes the products of planes 0 to 3 with planes 4 to 6. Its 12 sums
	// and 4 operands fill the registers of AVX2, which leaves none for a mask.
	kernels["Dots"] = func(m *machine) {
		sums := m.zeros(12)
		m.sweep(7, func(s spot) {
			right := []vec{m.copy(s.at(4)), m.copy(s.at(5)), m.copy(s.at(6))}
			for i := range 4 {
				left := m.copy(s.at(i))
				for j := range right {
					m.accumulate(sums[3*i+j], left, right[j])
				}
			}
		}, wholeVectors)
		m.totals(sums)
	}
}
