package feature

import (
	"math"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// An energies holds the variances of four bands of the 3×3 DCT, on each of which white noise
// has its own variance: the finest diagonal band, and the second difference along an axis
// at dilations of 1, 2 and 4.
type energies [4]float64

// coarse is the mean of the three that edges and textures show in most.
func (e energies) coarse() float64 { return (e[1] + e[2] + e[3]) / 3 }

// A noiseBlock is what a square of the image says of the noise.
type noiseBlock struct {
	energies
	brightness float64
	// evenness is the mean size of the steps between neighbours over their root mean square:
	// 0.8 for noise, less for text and edges, and more for regular patterns.
	evenness float64
}

const (
	noiseSide   = 16 // of a block
	noiseMargin = 8  // that its widest band needs
)

// samplePieces calls visit with up to the given number of pieces, spread evenly over an image.
// Each is a row of whole blocks, with a margin to the right and below.
func samplePieces(w, h, side, margin, most int, read Reader, visit func(x, y int, in []Plane)) {
	const widest = 512
	blocks, down := (w-margin)/side, (h-margin)/side
	across := (blocks*side + widest - 1) / widest
	count := min(across*down, most)
	for i := range count {
		row, column := i*down/count, i%across
		x, y := column*blocks/across*side, row*side
		visit(x, y, read(x, y, (column+1)*blocks/across*side-x+margin, side+margin))
	}
}

// noiseBlocks measures up to 3072 blocks of a map, given beside its brightness.
func noiseBlocks(w, h int, read Reader) (blocks []noiseBlock) {
	var memory kernels.Buffer
	level, curve := kernels.DCT(3, 0, 1), kernels.DCT(3, 2, 1)
	var ones [noiseSide]float32
	for i := range ones {
		ones[i] = 1
	}
	samplePieces(w, h, noiseSide, noiseMargin, 96, read, func(_, _ int, in []Plane) {
		src, width, first := in[0], in[0].W-noiseMargin, len(blocks)
		blocks = append(blocks, make([]noiseBlock, width/noiseSide)...)
		work := pixels.Layers(&memory, 3, src.W, noiseSide)
		// means calls keep with each block's mean of a plane, or of its squares.
		means := func(p Plane, squares bool, keep func(b *noiseBlock, mean float64)) {
			columns, sums := work[2].View(0, 0, width, 1), work[2].View(0, 1, width-noiseSide+1, 1)
			if squares {
				kernels.SumSquares(columns, p, p.H, p.Stride)
			} else {
				kernels.Down(columns, Plane{}, p, ones[:p.H], 1)
			}
			kernels.Across(sums, Plane{}, columns, ones[:], 1)
			for i := range blocks[first:] {
				keep(&blocks[first+i], float64(sums.Pix[i*noiseSide])/float64(noiseSide*p.H))
			}
		}
		band := func(across, down []float32, dilation int) Plane {
			// Wide bands vary slowly, so every other row will do.
			skip, inset := min(dilation, 2), noiseMargin/2-dilation
			rows := src.View(inset, inset, width+2*dilation, noiseSide/skip)
			rows.Stride *= skip
			columns, out := work[0].View(0, 0, rows.W, rows.H), work[1].View(0, 0, width, rows.H)
			kernels.Down(columns, Plane{}, rows, down, dilation/skip)
			kernels.Across(out, Plane{}, columns, across, dilation)
			return out
		}
		means(band(curve, curve, 1), true, func(b *noiseBlock, v float64) { b.energies[0] = v })
		for i, dilation := range []int{1, 2, 4} {
			// Noise has no direction, so the lesser of the two is nearer to it. That of pure
			// noise falls short by about this much.
			const shortfall = 0.9
			means(band(curve, level, dilation), true, func(b *noiseBlock, v float64) { b.energies[i+1] = v })
			means(band(level, curve, dilation), true, func(b *noiseBlock, v float64) { b.energies[i+1] = min(b.energies[i+1], v) / shortfall })
		}
		middle := func(p Plane, dx int) Plane { return p.View(noiseMargin/2+dx, noiseMargin/2, width, noiseSide) }
		steps := work[0].View(0, 0, width, noiseSide)
		kernels.AbsDiff(steps, Plane{}, middle(src, 0), middle(src, 1))
		means(steps, false, func(b *noiseBlock, v float64) { b.evenness = v })
		means(steps, true, func(b *noiseBlock, v float64) { b.evenness /= math.Sqrt(v) + 1e-20 })
		means(middle(in[1], 0), false, func(b *noiseBlock, v float64) { b.brightness = v })
	})
	return blocks
}
