package htmlreport

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A chart is what the page needs to draw some lines, or to list weights.
type chart struct {
	Title       string
	X           axis
	Top, Bottom string // the labels of the vertical axis
	Lines       []line
	Plain       []weight
}

type axis struct {
	Name   string
	Lo, Hi float64
}

// A series has evenly spaced values.
type series struct {
	name   string
	values []float64
}

type line struct {
	Name, Points string
	Hue          int
}

type weight struct {
	Name  string
	Value float32
}

// The plot's place in the page's SVG.
const left, top, width, height = 70, 8, 220, 130

func newChart(title string, x axis, all ...series) chart {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, s := range all {
		lo, hi = min(lo, slices.Min(s.values)), max(hi, slices.Max(s.values))
	}
	// The labels take as many digits as it needs to tell them apart.
	digits := 3
	if hi > lo {
		digits = min(max(2+int(math.Log10(max(hi, -lo)/(hi-lo))+0.5), 3), 7)
	}
	c := chart{Title: title, X: x, Top: fmt.Sprintf("%.*g", digits, hi), Bottom: fmt.Sprintf("%.*g", digits, lo)}
	for i, s := range all {
		if len(s.values) == 1 {
			s.values = []float64{s.values[0], s.values[0]}
		}
		var points strings.Builder
		for k, v := range s.values {
			fmt.Fprintf(&points, "%.1f,%.1f ", left+width*float64(k)/float64(len(s.values)-1), top+height*(hi-v)/max(hi-lo, 1e-300))
		}
		c.Lines = append(c.Lines, line{s.name, points.String(), 220 - 200*i/max(len(all)-1, 1)})
	}
	return c
}
