package feature

import (
	"math"
	"slices"
	"sync"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(noise{}, "statistic: the standard deviation of white noise, judged by the flattest blocks")
}

type noise struct{}

type noiseMemory struct {
	work, scratch kernels.Buffer
	energies      []float32
}

var noiseMemories = sync.Pool{New: func() any { return new(noiseMemory) }}

func (noise) Name() string { return "noise" }
func (noise) Inputs() int  { return 1 }

// Measure takes the second difference along both axes, which removes edges that run
// along either and has unit gain on white noise. It samples evenly spaced strips, so
// its time per pixel falls on large images.
func (noise) Measure(w, h int, read Reader) float32 {
	const (
		block    = 16
		strips   = 24
		flattest = 0.2 // the share of blocks that is taken to hold noise alone
		// A block of pure noise at that rank has this share of the true deviation.
		shortfall = 0.93
	)
	taps := func(size int) []float32 {
		if size < 3 {
			return []float32{1}
		}
		k := float32(1 / math.Sqrt(6))
		return []float32{k, -2 * k, k}
	}
	if w < 3 && h < 3 {
		return 0
	}
	across, down := taps(w), taps(h)
	validW, validH := w-len(across)+1, h-len(down)+1
	blockW, blockH := min(block, validW), min(block, validH)
	count := min(strips, validH/blockH)
	m := noiseMemories.Get().(*noiseMemory)
	defer noiseMemories.Put(m)
	work, energies := m.work.Plane(validW, blockH+1), m.energies[:0]
	detail, columns := work.View(0, 0, validW, blockH), work.View(0, blockH, validW, 1)
	sum := slices.Repeat([]float32{1}, blockH)
	for i := range count {
		y := (validH - blockH) * (2*i + 1) / (2 * count)
		separate(detail, read(0, y, w, blockH+len(down)-1)[0], across, down, &m.scratch)
		kernels.Multiply(detail, detail, detail)
		kernels.Down(columns, Plane{}, detail, sum, 1)
		for row := columns.Row(0); len(row) >= blockW; row = row[blockW:] {
			var energy float32
			for _, v := range row[:blockW] {
				energy += v
			}
			energies = append(energies, energy)
		}
	}
	m.energies = energies
	slices.Sort(energies)
	return float32(math.Sqrt(float64(energies[int(flattest*float64(len(energies)))])/float64(blockW*blockH))) / shortfall
}
