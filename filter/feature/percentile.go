package feature

import (
	"cmp"
	"math"
	"slices"
)

func init() {
	Register(percentile{Share: 0.5}, "statistic: the value below which a share of the pixels lie, each weighted by its size to a power")
}

// With a Power of 2 or more, a percentile describes the large values, however few they
// are: the ink of a page with one line, as of a full one.
type percentile struct {
	Share float64 `json:"share"`
	Power int     `json:"power"`
}

func (percentile) Name() string { return "percentile" }
func (percentile) Inputs() int  { return 1 }

func (p percentile) Validate() error {
	return cmp.Or(within("share", p.Share, 0, 1), within("power", p.Power, 0, 8))
}

// Measure samples evenly spaced strips, which cover a small image and an eighth of a large one.
func (p percentile) Measure(w, h int, read Reader) float32 {
	const rows, columns, wanted = 32, 1024, 8192
	high := min(rows, h)
	strips := max(min(h/high, 6), h/(8*high))
	step := max(strips*high*w/wanted, 1)
	var values []float32
	for i := range strips {
		for left := 0; left < w; left += columns {
			strip := read(left, (h-high)*(2*i+1)/(2*strips), min(columns, w-left), high)[0]
			for y := range strip.H {
				// Rows start at scattered places, so that no pattern is met in one phase only.
				_, phase := math.Modf(float64(i*high+y) * math.Phi)
				for x, row := int(phase*float64(step)), strip.Row(y); x < len(row); x += step {
					values = append(values, row[x])
				}
			}
		}
	}
	slices.Sort(values)
	sums, total := make([]float64, len(values)), 0.0
	for i, v := range values {
		weight := 1.0
		for range p.Power {
			weight *= math.Abs(float64(v))
		}
		total += weight
		sums[i] = total
	}
	i, _ := slices.BinarySearch(sums, p.Share*total)
	return values[min(i, len(values)-1)]
}
