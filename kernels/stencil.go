package kernels

// A Stencil is the matrix D − K of a symmetric five-point system on W×H pixels.
type Stencil struct {
	Diagonal Plane // D: W×H
	Across   Plane // K on each pixel's left edge, and the last one's right: (W+1)×H
	Down     Plane // K on each pixel's upper edge, and the last one's lower: W×(H+1)
}

// Rows returns the stencil of h rows, starting at row y.
func (s Stencil) Rows(y, h int) Stencil {
	w := s.Diagonal.W
	return Stencil{s.Diagonal.View(0, y, w, h), s.Across.View(0, y, w+1, h), s.Down.View(0, y, w, h+1)}
}

// Jacobi sets dst to (b + K y)/D, and returns the sum of (dst − y)². y has a
// border of one pixel. A zero Plane as b stands for 0.
func (s Stencil) Jacobi(dst, y, b Plane) float64 { return s.apply(opJacobi, dst, y, b.or(zeros, dst)) }

// Product sets dst to (D − K) p / D, and returns pᵀ(D − K)p. p has a border of
// one pixel.
func (s Stencil) Product(dst, p Plane) float64 { return s.apply(opProduct, dst, p, s.Diagonal) }

func (s Stencil) apply(o op, dst, y, b Plane) (sum float64) {
	w, h := dst.W, dst.H
	if w <= 0 || h <= 0 {
		return 0
	}
	if !plain() {
		refer(y.Pix, y.Stride, w+2, h+2)
		refer(s.Across.Pix, s.Across.Stride, w+1, h)
		var c call
		c.over(o, dst, y.View(1, 0, w, h), y.View(1, 1, w, h), y.View(1, 2, w, h),
			s.Across, s.Down, s.Down.View(0, 1, w, h), s.Diagonal, b)
		return float64(c.sums[0])
	}
	for row := range h {
		out, above, centre, below := dst.Row(row), y.Row(row), y.Row(row+1), y.Row(row+2)
		across, up, down, d, b := s.Across.Row(row), s.Down.Row(row), s.Down.Row(row+1), s.Diagonal.Row(row), b.Row(row)
		for x := range out {
			own := centre[x+1]
			around := across[x]*centre[x] + across[x+1]*centre[x+2] + up[x]*above[x+1] + down[x]*below[x+1]
			if o == opJacobi {
				out[x] = (around + b[x]) / d[x]
				sum += float64((out[x] - own) * (out[x] - own))
			} else {
				q := d[x]*own - around
				out[x] = q / d[x]
				sum += float64(own * q)
			}
		}
	}
	return sum
}

// Step moves conjugate gradients along p: y += alpha×p and z −= alpha×q, where z
// is the residual over D and q comes from [Stencil.Product]. It returns the sums
// of D z² and of z².
func (s Stencil) Step(y, z, p, q Plane, alpha float32) (weighted, squares float64) {
	if !plain() {
		c := call{scalars: [8]float32{alpha, -alpha}}
		c.over(opStep, y, z, p, q, s.Diagonal)
		return float64(c.sums[0]), float64(c.sums[1])
	}
	for row := range y.H {
		y, z, p, q, d := y.Row(row), z.Row(row), p.Row(row), q.Row(row), s.Diagonal.Row(row)
		for x := range y {
			y[x] += alpha * p[x]
			z[x] -= alpha * q[x]
			weighted += float64(d[x] * z[x] * z[x])
			squares += float64(z[x] * z[x])
		}
	}
	return weighted, squares
}
