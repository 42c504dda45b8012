package feature

import (
	"cmp"
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

func init() {
	Register(jpegGrid{}, "survey: the size of the errors that JPEG left in a picture's luma, with its block grid and quantisers; 0 without a grid")
}

const jpegSide = 8

// The places of a jpegGrid's numbers, after the size of the errors.
const (
	atFineness = 1 // from 0 for coarse steps to 1 for fine ones, or 2 if no grid was found
	atColumn   = 2 // where a block starts
	atRow      = 3
	atSteps    = 4 // 64 quantisers on the 0..1 scale, by horizontal and vertical frequency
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
	if numbers[atFineness] = 2; min(w, h) < 3*jpegSide {
		return numbers
	}
	// At a high quality the seams hardly show, so the likeliest grids are tried in turn, and
	// that of a picture which was never cropped.
	columns, rows := findSeams(w, h, read)
	for _, grid := range slices.Compact([][2]int{
		{columns[0], rows[0]}, {0, 0}, {columns[0], rows[1]}, {columns[1], rows[0]}, {columns[1], rows[1]},
	}) {
		steps, scale := findSteps(gridCoefficients(w, h, grid[0], grid[1], read))
		if scale == 0 {
			continue
		}
		// Coarse steps drop what was small anyway, so the error grows more slowly than they do.
		numbers[0], numbers[atColumn], numbers[atRow] = float32(5*math.Pow(scale, 0.6)/255), float32(grid[0]), float32(grid[1])
		for i, step := range steps {
			numbers[atSteps+i] = float32(step / 255)
		}
		numbers[atFineness] = float32(ramp(255*float64(numbers[0]), 14, 4))
		break
	}
	return numbers
}

// findSeams ranks the columns and the rows, modulo 8, by how much the steps before them stand out.
func findSeams(w, h int, read Reader) (columns, rows []int) {
	const margin = 3
	var memory kernels.Buffer
	var across, down [jpegSide]float64
	ones := slices.Repeat([]float32{1}, jpegSide)
	samplePieces(w, h, jpegSide, margin, 48, read, func(in []Plane) {
		width := in[0].W - margin
		work := pixels.Layers(&memory, 2, in[0].W, in[0].H)
		// standOut returns by how much the step after each pixel's neighbour in a direction
		// exceeds the two steps beside it.
		standOut := func(dx, dy int) Plane {
			steps, out := work[0].View(0, 0, width+2*dx, jpegSide+2*dy), work[1].View(0, 0, width, jpegSide)
			kernels.AbsDiff(steps, Plane{}, in[0], in[0].View(dx, dy, steps.W, steps.H))
			kernels.Across(out, Plane{}, steps, []float32{-1, 1, -1}, dx+dy*steps.Stride)
			kernels.Clamp(out, out, 0, 6.0/255) // or a few true edges would decide
			return out
		}
		sums := work[0].View(0, 0, width, 1)
		kernels.Down(sums, Plane{}, standOut(1, 0), ones, 1)
		for x, v := range sums.Row(0) {
			across[(x+2)%jpegSide] += float64(v)
		}
		seams := standOut(0, 1)
		for y := range jpegSide {
			for _, v := range seams.Row(y) {
				down[(y+2)%jpegSide] += float64(v)
			}
		}
	})
	ranked := func(by [jpegSide]float64) []int {
		return slices.SortedStableFunc(slices.Values([]int{0, 1, 2, 3, 4, 5, 6, 7}), func(a, b int) int { return cmp.Compare(by[b], by[a]) })
	}
	return ranked(across), ranked(down)
}

// gridCoefficients returns, by frequency, the sizes in 8-bit levels of the coefficients that
// are not 0, for a sample of a grid's blocks.
func gridCoefficients(w, h, column, row int, read Reader) (sizes [jpegSide * jpegSide][]float64) {
	var memory kernels.Buffer
	onGrid := func(x, y, w, h int) []Plane { return read(x+column, y+row, w, h) }
	samplePieces(w-column, h-row, jpegSide, 0, 24, onGrid, func(in []Plane) {
		blocks := newBlockDCT(&memory, in[0].W, jpegSide).forward(0, in[0])
		for y := range blocks.H {
			for vertical, v := range blocks.Row(y) {
				// A flat block's pixels all round one way, which blurs the means too much to use.
				if i, size := y%jpegSide*jpegSide+vertical, math.Abs(255*float64(v)); i > 0 && size >= 1.5 && size < 4096 {
					sizes[i] = append(sizes[i], size)
				}
			}
		}
	})
	return sizes
}

// findSteps finds each frequency's quantiser, and returns their ratio to the usual table, or 0
// if too few show. Those that do not show follow the usual table.
func findSteps(sizes [jpegSide * jpegSide][]float64) (steps [jpegSide * jpegSide]float64, scale float64) {
	var ratios []float64
	usual := func(i int) float64 { return usualSteps[i%jpegSide][i/jpegSide] }
	for i := range steps {
		steps[i] = findStep(sizes[i])
	}
	frequency := func(i int) int { return i/jpegSide + i%jpegSide }
	for i := range steps {
		// No encoder is much coarser at a low frequency than at a high one.
		for j, higher := range steps {
			if frequency(j) > frequency(i) && higher > 0 && steps[i] > 4*higher && len(sizes[j]) >= 16 {
				steps[i] = 0
			}
		}
		// The lowest frequencies show at every quality, and hold most of the error.
		if steps[i] > 0 && (frequency(i) <= 4 || len(ratios) < 3) {
			ratios = append(ratios, steps[i]/usual(i))
		}
	}
	if len(ratios) < 2 {
		return steps, 0
	}
	slices.Sort(ratios)
	scale = ratios[len(ratios)/2]
	// A straight edge repeats its coefficients too. A true grid explains most of the others.
	explained := 0
	for i, step := range steps {
		if step > 0 {
			explained += len(sizes[i])
			continue
		}
		steps[i] = min(scale*usual(i), 255)
		for _, size := range sizes[i] {
			if steps[i] >= 6 && size > 2+steps[i]/40 && size < 0.8*steps[i] {
				explained--
			}
		}
	}
	if explained <= 0 {
		return steps, 0
	}
	return steps, scale
}

// findStep returns the whole number whose multiples best explain some sizes, or 0 if none
// does clearly better than a smooth distribution.
func findStep(sizes []float64) (best float64) {
	const strays = 0.2 // the share that clipping may have moved
	sizes = sizes[:min(len(sizes), 512)]
	var counts [4097]uint16
	candidates := make([]float64, 0, 32)
	for _, size := range sizes {
		// What rounding and clipping add to a 0 would outnumber a coarse step.
		counts[int(size+0.5)] += 1 + uint16(min(size/8, 16))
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
		var hits, misses, smalls float64
		tolerance := 0.9 + step/40 // for the rounding of the pixels
		for _, size := range sizes {
			if off := size - step*float64(int(size/step+0.5)); off*off <= tolerance*tolerance {
				hits++
			} else if size > step/4 {
				misses++
			} else {
				smalls++
			}
		}
		if gain := hits*math.Log((1-strays)*step/(2*tolerance)) + misses*math.Log(strays); gain > most && hits > 2*misses+smalls/2 {
			best, most = step, gain
		}
	}
	return best
}
