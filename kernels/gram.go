package kernels

// AddGram adds the dot product of columns i and j to gram[i*(i+1)/2+j], for every
// j ≤ i. The columns have one length. Short runs are summed in float32,
// and the runs in float64.
func AddGram(gram []float64, columns [][]float32) {
	const (
		run   = 1024 // four columns' runs stay in the first cache
		panel = 96   // and this many stay in the second
	)
	n := len(columns)
	if n == 0 {
		return
	}
	for start, length := 0, len(columns[0]); start < length; start += run {
		end := min(start+run, length)
		for first := 0; first < n; first += panel {
			for i := first; i < n; i += 4 {
				for j := first; j < min(first+panel, i+4, n); j += 3 {
					var block [7][]float32
					for k := range 4 {
						block[k] = columns[min(i+k, n-1)][start:end]
					}
					for k := range 3 {
						block[4+k] = columns[min(j+k, n-1)][start:end]
					}
					sums := dots(&block)
					for a := i; a < min(i+4, n); a++ {
						for b := j; b < min(j+3, a+1); b++ {
							gram[a*(a+1)/2+b] += float64(sums[3*(a-i)+b-j])
						}
					}
				}
			}
		}
	}
}

// dots returns the products of the first four runs with the last three.
func dots(block *[7][]float32) [12]float32 {
	c, done := call{h: 1}, 0
	if length := len(block[0]); !plain() && length >= widest {
		done = length / widest * widest
		for i, run := range block {
			c.planes[i] = refer(run, 0, done, 1)
		}
		c.w = done
		if c.run(opDots); done == length {
			return c.sums
		}
	}
	u, v, w := block[4][done:], block[5][done:], block[6][done:]
	for i := range 4 {
		var su, sv, sw float64
		for x, left := range block[i][done:] {
			su, sv, sw = su+float64(left*u[x]), sv+float64(left*v[x]), sw+float64(left*w[x])
		}
		c.sums[3*i] += float32(su)
		c.sums[3*i+1] += float32(sv)
		c.sums[3*i+2] += float32(sw)
	}
	return c.sums
}
