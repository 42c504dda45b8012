package feature

import (
	"math"
	"slices"
	"sync"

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
	key      float64 // for sorting
}

const (
	noiseSide   = 16 // of a block
	noiseMargin = 8  // that its widest band needs

	widestPiece             = 512
	leastPieces, mostPieces = 8, 96 // of a noiseSample
)

// samplePieces calls visit with up to the given number of pieces, spread evenly over an image.
// Each is a row of whole blocks, with a margin to the right and below.
func samplePieces(w, h, side, margin, most int, read Reader, visit func(in []Plane)) {
	blocks, down := (w-margin)/side, (h-margin)/side
	across := (blocks*side + widestPiece - 1) / widestPiece
	count := min(across*down, most)
	for i := range count {
		row, column := i*down/count, i%across
		x, y := column*blocks/across*side, row*side
		visit(read(x, y, (column+1)*blocks/across*side-x+margin, side+margin))
	}
}

// A noiseSample is up to 3072 blocks of a picture's luma, and those of its chroma where it has any.
type noiseSample struct {
	luma, chroma []noiseBlock
	memory       kernels.Buffer
}

var noiseSamples = sync.Pool{New: func() any { return new(noiseSample) }}

var levelTaps, curveTaps, blockTaps = kernels.DCT(3, 0, 1), kernels.DCT(3, 2, 1), slices.Repeat([]float32{1}, noiseSide)

// coloured reports whether a plane of chroma is other than neutral, by its middle row.
func coloured(chroma Plane) bool {
	return slices.ContainsFunc(chroma.Row(chroma.H/2), func(v float32) bool { return math.Abs(float64(v)-0.5) > 1e-6 })
}

func (s *noiseSample) take(w, h int, share float64, read Reader) {
	s.luma, s.chroma = s.luma[:0], s.chroma[:0]
	all := (w + widestPiece - 1) / widestPiece * (h / noiseSide)
	samplePieces(w, h, noiseSide, noiseMargin, min(max(int(share*float64(all)), leastPieces), mostPieces), read, func(in []Plane) {
		if s.luma = s.measure(s.luma, in[0], in[0]); coloured(in[1]) {
			s.chroma = s.measure(s.chroma, in[1], in[0])
		}
	})
}

// measure appends the blocks of one piece.
func (s *noiseSample) measure(blocks []noiseBlock, src, brightness Plane) []noiseBlock {
	width, first := src.W-noiseMargin, len(blocks)
	blocks = append(blocks, make([]noiseBlock, width/noiseSide)...)
	work := s.memory.Plane(src.W, 2*noiseSide+2)
	// means calls keep with each block's mean of a plane, or of its squares.
	means := func(p Plane, squares bool, keep func(b *noiseBlock, mean float64)) {
		columns, sums := work.View(0, 2*noiseSide, width, 1), work.View(0, 2*noiseSide+1, width-noiseSide+1, 1)
		if squares {
			kernels.SumSquares(columns, p, p.H, p.Stride)
		} else {
			kernels.Down(columns, Plane{}, p, blockTaps[:p.H], 1)
		}
		kernels.Across(sums, Plane{}, columns, blockTaps, 1)
		for i := range blocks[first:] {
			keep(&blocks[first+i], float64(sums.Pix[i*noiseSide])/float64(noiseSide*p.H))
		}
	}
	band := func(across, down []float32, dilation int) Plane {
		// Wide bands vary slowly, so every other row will do.
		skip, inset := min(dilation, 2), noiseMargin/2-dilation
		rows := src.View(inset, inset, width+2*dilation, noiseSide/skip)
		rows.Stride *= skip
		columns, out := work.View(0, 0, rows.W, rows.H), work.View(0, noiseSide, width, rows.H)
		kernels.Down(columns, Plane{}, rows, down, dilation/skip)
		kernels.Across(out, Plane{}, columns, across, dilation)
		return out
	}
	means(band(curveTaps, curveTaps, 1), true, func(b *noiseBlock, v float64) { b.energies[0] = v })
	for i, dilation := range []int{1, 2, 4} {
		// Noise has no direction, so the lesser of the two is nearer to it. That of pure
		// noise falls short by about this much.
		const shortfall = 0.9
		means(band(curveTaps, levelTaps, dilation), true, func(b *noiseBlock, v float64) { b.energies[i+1] = v })
		means(band(levelTaps, curveTaps, dilation), true, func(b *noiseBlock, v float64) { b.energies[i+1] = min(b.energies[i+1], v) / shortfall })
	}
	middle := func(p Plane, dx int) Plane { return p.View(noiseMargin/2+dx, noiseMargin/2, width, noiseSide) }
	steps := work.View(0, 0, width, noiseSide)
	kernels.AbsDiff(steps, Plane{}, middle(src, 0), middle(src, 1))
	means(steps, false, func(b *noiseBlock, v float64) { b.evenness = v })
	means(steps, true, func(b *noiseBlock, v float64) { b.evenness /= math.Sqrt(v) + 1e-20 })
	means(middle(brightness, 0), false, func(b *noiseBlock, v float64) { b.brightness = v })
	return blocks
}
