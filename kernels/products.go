package kernels

// AddProducts adds the dot product of left[i] and right[j] to sums[i*len(right)+j]. It
// is a rectangular part of [AddGram].
func AddProducts(sums []float64, left, right [][]float32) {
	const run = 1024
	if len(left) == 0 {
		return
	}
	for start := 0; start < len(left[0]); start += run {
		var block [7][]float32
		take := func(to, from [][]float32) {
			for k := range to {
				to[k] = from[min(k, len(from)-1)][start:min(start+run, len(left[0]))]
			}
		}
		for i := 0; i < len(left); i += 4 {
			take(block[:4], left[i:])
			for j := 0; j < len(right); j += 3 {
				take(block[4:], right[j:])
				for k, sum := range dots(&block) {
					if a, b := i+k/3, j+k%3; a < len(left) && b < len(right) {
						sums[a*len(right)+b] += float64(sum)
					}
				}
			}
		}
	}
}
