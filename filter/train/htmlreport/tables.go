package htmlreport

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/ssvr.git/filter/recipe"
)

// tables draws each gated term along its first gate, with a line for each band and each knot
// of its other gates. The terms without gates share a list.
func tables(s recipe.Stage, weights []float32) (charts []chart) {
	for i, terms := range [2][]recipe.Term{s.Terms, s.Edges} {
		kind := [2]string{"", "edge: "}[i]
		var plain []weight
		for _, t := range terms {
			own := weights[:t.Tables()*t.Entries()]
			weights = weights[len(own):]
			if len(t.Gates) == 0 {
				for row, w := range own {
					plain = append(plain, weight{strings.TrimSpace(kind + cmp.Or(t.Carrier, "bias") + " " + rowName(t, row)), w})
				}
				continue
			}
			var lines []series
			for knots := t.Gates[0].Size(); len(own) > 0; own = own[knots:] {
				line := series{name: rowName(t, len(lines))}
				for _, w := range own[:knots] {
					line.values = append(line.values, float64(w))
				}
				lines = append(lines, line)
			}
			lo, hi := t.Gates[0].Range()
			charts = append(charts, newChart(kind+t.String(), axis{t.Gates[0].String(), lo, hi}, lines...))
		}
		if plain != nil {
			charts = append(charts, chart{Title: kind + "plain weights", Plain: plain})
		}
	}
	return charts
}

// rowName says which band and which knots of the later gates a row of weights belongs to.
func rowName(t recipe.Term, row int) string {
	var parts []string
	for _, g := range t.Gates[min(1, len(t.Gates)):] {
		lo, hi := g.Range()
		parts = append(parts, fmt.Sprintf("%s = %.3g", g, lo+(hi-lo)*float64(row%g.Size())/float64(g.Size()-1)))
		row /= g.Size()
	}
	for band := range t.Bands * t.Bands {
		if t.Table(band%t.Bands, band/t.Bands) == row {
			parts = append(parts, fmt.Sprintf("band (%d, %d)", band%t.Bands, band/t.Bands))
			break
		}
	}
	return strings.Join(parts, ", ")
}
