package testimages

import "image"

// Shapes draws a mask of white blobs and bars, and a copy under two-mode noise: each
// pixel comes from one of two Gaussians for its label, and the labels' brighter and
// darker modes overlap. At 64×64 it reconstructs the binary set of the paper's Table 1,
// whose images and exact noise are not available.
func Shapes(w, h int, seed uint64) (noisy, mask *image.Gray) {
	r, bounds := random(seed, 's'), image.Rect(0, 0, w, h)
	noisy, mask = image.NewGray(bounds), image.NewGray(bounds)
	for range max(1, w*h/1024) {
		long, short := between(r, 4, 16), between(r, 4, 16)
		if r.IntN(2) == 0 {
			long, short = between(r, 8, 30), between(r, 3, 5)
		}
		e := newEllipse(r, between(r, 0.15, 0.85)*float64(w), between(r, 0.15, 0.85)*float64(h), long, short)
		e.paint(bounds, func(x, y int, cover, _, _ float64) {
			if cover >= 0.5 {
				mask.Pix[mask.PixOffset(x, y)] = 255
			}
		})
	}
	modes := [2][2]struct{ mean, spread float64 }{{{0.08, 0.03}, {0.46, 0.03}}, {{0.55, 0.02}, {0.42, 0.10}}}
	for i, label := range mask.Pix {
		mode := modes[label/255][r.IntN(2)]
		noisy.Pix[i] = toByte(mode.mean + mode.spread*r.NormFloat64())
	}
	return noisy, mask
}
