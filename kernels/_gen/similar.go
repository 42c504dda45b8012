package main

func init() {
	kernels["Divide"] = func(m *machine) {
		m.elementwise(2, func(in []vec) vec { return m.div(in[0], in[1]) })
	}
	kernels["DivideDamped"] = func(m *machine) {
		weight, least := m.scalar(0), m.scalar(1)
		m.elementwise(3, func(in []vec) vec {
			level := m.register(in[2])
			return m.div(in[0], m.accumulate(m.add(in[1], least), m.mul(level, level), weight))
		})
	}
	kernels["Affinity"] = func(m *machine) {
		step := m.word(offsetStep)
		m.sweep(3, func(s spot) {
			sums := m.zeros(s.vectors)
			m.taps(s.at(1), step, func(at func(vector int) vec) {
				for i, sum := range sums {
					m.VADDPS(at(i), sum, sum)
				}
			})
			for i, sum := range sums {
				t := m.max(m.sub(m.constant(1), m.mul(sum, m.load(s.at(2).Offset(i*m.bytes())))), m.constant(0))
				t = m.mul(t, t)
				m.store(s.at(0).Offset(i*m.bytes()), m.mul(t, t))
			}
		}, 4, 2)
	}
	kernels["Gather"] = func(m *machine) {
		m.sweep(6, func(s spot) {
			sum, total := m.register(m.load(s.at(0))), m.load(s.at(1))
			for i := range 2 {
				weight := m.register(m.load(s.at(2 + i)))
				m.accumulate(sum, weight, m.load(s.at(4+i)))
				total = m.add(total, weight)
			}
			m.store(s.at(0), sum)
			m.store(s.at(1), total)
		})
	}
}
