// Package htmlreport writes a training run as one web page that needs no other file.
package htmlreport

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"io"
	"math"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/train"
)

//go:embed page.html
var page string

type stage struct {
	train.StageReport
	Progress, Tables []chart
}

// Write writes the page for a model and the report that train.Fit gave with it.
func Write(w io.Writer, m *filter.Model, r *train.Report) error {
	t, err := template.New("").Funcs(template.FuncMap{"embed": dataURL, "ordinal": func(i int) int { return i + 1 }}).Parse(page)
	if err != nil {
		return err
	}
	var stages []stage
	for _, s := range r.Stages {
		stages = append(stages, stage{s, progress(s), tables(m.Recipe.Stages[s.Stage], m.Weights[s.Stage][s.Channel])})
	}
	return t.Execute(w, map[string]any{"Model": m, "Report": r, "Stages": stages})
}

func dataURL(img image.Image) (template.URL, error) {
	var data bytes.Buffer
	err := png.Encode(&data, img)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data.Bytes())), err
}

func progress(s train.StageReport) []chart {
	var upper, lower, validation []float64
	for _, b := range s.Bounds {
		upper, lower = append(upper, b.Upper), append(lower, b.Lower)
	}
	count := func(n int) axis { return axis{"iteration", 1, float64(n)} }
	var charts []chart
	if len(upper) > 0 { // a diffusion stage does not use the bundle method
		charts = append(charts, newChart("Bundle method: upper and lower bound", count(len(upper)), series{"upper bound", upper}, series{"lower bound", lower}))
	}
	if s.Refinement != nil {
		charts = append(charts, newChart("Refinement: loss through the solve", count(len(s.Refinement)), series{"least loss", s.Refinement}))
	}
	for _, v := range s.Validation {
		validation = append(validation, v.Loss)
	}
	if n := len(validation); n > 0 {
		x := axis{"log₁₀ η", math.Log10(s.Validation[0].Eta), math.Log10(s.Validation[n-1].Eta)}
		charts = append(charts, newChart(fmt.Sprintf("Cross-validation: chose η = %.3g", s.Eta), x, series{"loss", validation}))
	}
	return charts
}
