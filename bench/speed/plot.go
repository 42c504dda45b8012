package main

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A mark is one row of the table.
type mark struct {
	name, unit    string
	ours          bool
	cost, quality float64
}

// thirds labels 1, 2 and 5 in each power of ten.
func thirds(lo, hi float64) (ticks []plot.Tick) {
	for power := math.Pow(10, math.Floor(math.Log10(lo))); power <= hi; power *= 10 {
		for _, v := range []float64{power, 2 * power, 5 * power} {
			if lo <= v && v <= hi {
				ticks = append(ticks, plot.Tick{Value: v, Label: fmt.Sprint(v)})
			}
		}
	}
	return ticks
}

func drawPlot(path string, marks []mark) error {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "ms per megapixel", "PSNR, dB"
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.TickerFunc(thirds)
	p.Add(plotter.NewGrid())
	for i, m := range marks {
		if m.unit != "dB" {
			continue
		}
		at := plotter.XYs{{X: m.cost, Y: m.quality}}
		dot, label := must(plotter.NewScatter(at)), must(plotter.NewLabels(plotter.XYLabels{XYs: at, Labels: []string{m.name}}))
		dot.Shape, dot.Radius, dot.Color, label.Offset = draw.CircleGlyph{}, 4, color.Gray{Y: 120}, vg.Point{Y: []vg.Length{-15, 7}[i/2%2]}
		label.TextStyle[0].XAlign = draw.XCenter
		if m.ours {
			dot.Color = color.RGBA{R: 20, G: 90, B: 200, A: 255}
		}
		p.Add(dot, label)
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = p.X.Min/1.5, p.X.Max*1.5, p.Y.Min-0.6, p.Y.Max+0.6
	return p.Save(16*vg.Centimeter, 10*vg.Centimeter, path)
}
