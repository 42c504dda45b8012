package feature

// Cost estimates a map's time per pixel, in taps of a linear filter. A map may say so itself,
// with a method Cost() int. Any other local one is taken to be separable.
func Cost(m Map) int {
	switch m := m.(type) {
	case interface{ Cost() int }:
		return m.Cost()
	case Survey, Statistic:
		return 5
	case interface{ Radius() int }:
		return 3 + 4*m.Radius()
	}
	return 25
}
