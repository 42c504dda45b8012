package feature

import (
	"math"
	"slices"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(jpegGrid{}, "survey: the size of the errors that JPEG left in a picture's luma, with its block grid and quantisers; 0 without a grid")
}

const jpegSide = 8

// The places of a jpegGrid's numbers, after the size of the errors.
const (
	atColumn = 1 // where a block starts
	atRow    = 2
	atSteps  = 3 // 64 quantisers on the 0..1 scale, by horizontal and vertical frequency
)

// usualSteps is the luminance table of the JPEG standard (T.81, table K.1), which most
// encoders scale.
var usualSteps = [jpegSide][jpegSide]float64{
	{16, 11, 10, 16, 24, 40, 51, 61},
	{12, 12, 14, 19, 26, 58, 60, 55},
	{14, 13, 16, 24, 40, 57, 69, 56},
	{14, 17, 22, 29, 51, 87, 80, 62},
	{18, 22, 37, 56, 68, 109, 103, 77},
	{24, 35, 55, 64, 81, 104, 113, 92},
	{49, 64, 78, 87, 103, 121, 120, 101},
	{72, 92, 95, 98, 112, 100, 103, 99},
}

type jpegGrid struct{}

func (jpegGrid) Name() string { return "jpeg-grid" }
func (jpegGrid) Inputs() int  { return 1 }

func (jpegGrid) Survey(w, h int, read Reader) []float32 {
	numbers := make([]float32, atSteps+jpegSide*jpegSide)
	if min(w, h) < 3*jpegSide {
		return numbers
	}
	// Most pictures were never cropped, and at a high quality their seams hardly show.
	var steps [jpegSide * jpegSide]float64
	column, row := findSeams(w, h, read)
	scale := findSteps(&steps, gridCoefficients(w, h, column, row, read))
	if scale == 0 && column+row > 0 {
		column, row = 0, 0
		scale = findSteps(&steps, gridCoefficients(w, h, 0, 0, read))
	}
	// Coarse steps drop what was small anyway, so the error grows more slowly than they do.
	numbers[0], numbers[atColumn], numbers[atRow] = float32(5*math.Pow(scale, Knob["gamma"])/255), float32(column), float32(row)
	for i, step := range steps {
		numbers[atSteps+i] = float32(step / 255)
	}
	return numbers
}

// findSeams returns the column and the row, modulo 8, before which steps stand out most.
func findSeams(w, h int, read Reader) (column, row int) {
	const margin = 3
	var memory kernels.Buffer
	var across, down [jpegSide]float64
	samplePieces(w, h, jpegSide, margin, 48, read, func(_, _ int, in []Plane) {
		steps := memory.Plane(in[0].W-margin, jpegSide)
		// A third difference peaks where its middle two pixels straddle a seam.
		measure := func(along func(dst, base, src Plane, taps []float32, step int), add func(x, y int, v float64)) {
			along(steps, Plane{}, in[0], []float32{1, -3, 3, -1}, 1)
			for y := range steps.H {
				for x, v := range steps.Row(y) {
					add(x, y, min(math.Abs(float64(v)), 16.0/255)) // or a few true edges would decide
				}
			}
		}
		measure(kernels.Across, func(x, _ int, v float64) { across[(x+2)%jpegSide] += v })
		measure(kernels.Down, func(_, y int, v float64) { down[(y+2)%jpegSide] += v })
	})
	return slices.Index(across[:], slices.Max(across[:])), slices.Index(down[:], slices.Max(down[:]))
}

// gridCoefficients returns, by frequency, the sizes in 8-bit levels of the coefficients that
// are not 0, for a sample of a grid's blocks.
func gridCoefficients(w, h, column, row int, read Reader) (sizes [jpegSide * jpegSide][]float64) {
	var memory kernels.Buffer
	onGrid := func(x, y, w, h int) []Plane { return read(x+column, y+row, w, h) }
	samplePieces(w-column, h-row, jpegSide, 0, 24, onGrid, func(_, _ int, in []Plane) {
		blocks := newBlockDCT(&memory, in[0].W, jpegSide).forward(in[0])
		for y := range blocks.H {
			for vertical, v := range blocks.Row(y) {
				i, size := y%jpegSide*jpegSide+vertical, 255*float64(v)
				if i == 0 {
					size -= 128 * jpegSide // JPEG centres its samples
				}
				if size = math.Abs(size); size >= 1.5 && size < 4096 {
					sizes[i] = append(sizes[i], size)
				}
			}
		}
	})
	return sizes
}

// findSteps finds each frequency's quantiser, and returns their ratio to the usual table, or 0
// if too few show. Those that do not show follow the usual table.
func findSteps(steps *[jpegSide * jpegSide]float64, sizes [jpegSide * jpegSide][]float64) (scale float64) {
	var ratios []float64
	usual := func(i int) float64 { return usualSteps[i%jpegSide][i/jpegSide] }
	for i := range steps {
		// The lowest frequencies show at every quality, and hold most of the error.
		if steps[i] = findStep(sizes[i]); steps[i] > 0 && (i/jpegSide+i%jpegSide <= 4 || len(ratios) < 3) {
			ratios = append(ratios, steps[i]/usual(i))
		}
	}
	if len(ratios) < 3 {
		clear(steps[:])
		return 0
	}
	slices.Sort(ratios)
	scale = ratios[len(ratios)/2]
	for i, step := range steps {
		if step == 0 {
			steps[i] = min(scale*usual(i), 255)
		}
	}
	return scale
}

// findStep returns the whole number whose multiples best explain some sizes, or 0 if none
// does clearly better than a smooth distribution.
func findStep(sizes []float64) (best float64) {
	const (
		tolerance = 0.9 // for the rounding of the pixels
		strays    = 0.2 // the share that clipping may have moved
	)
	sizes = sizes[:min(len(sizes), 512)]
	var counts [4097]uint16
	candidates := make([]float64, 0, 32)
	for _, size := range sizes {
		counts[int(size+0.5)]++
	}
	// The step is near one of the commonest sizes, or half of it.
	for range min(3, len(sizes)) {
		peak := math.Round(slices.MaxFunc(sizes, func(a, b float64) int { return int(counts[int(a+0.5)]) - int(counts[int(b+0.5)]) }))
		counts[int(peak)] = 0
		candidates = append(candidates, peak, peak-1, peak+1, math.Round(peak/2))
	}
	slices.Sort(candidates)
	most := 8.0 // nats
	for _, step := range slices.Compact(candidates) {
		if step < 3 {
			continue
		}
		var hits, misses float64
		for _, size := range sizes {
			if off := size - step*float64(int(size/step+0.5)); off*off <= tolerance*tolerance {
				hits++
			} else if size > step/4 {
				misses++
			}
		}
		if gain := hits*math.Log((1-strays)*step/(2*tolerance)) + misses*math.Log(strays) - float64(len(sizes))/20; gain > most && hits > 2*misses {
			best, most = step, gain
		}
	}
	return best
}
