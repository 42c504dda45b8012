package train

import (
	"context"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

var luma = pixels.Channels["y"]

// inspectPairs warns of examples that look misaligned, and says in s what else it finds.
func (t *trainer) inspectPairs(ctx context.Context, s *setting, report *Report) error {
	const unrelated, odd, related = 0.1, 0.25, 0.5 // correlations of edges
	type finding struct {
		name           string
		levels         map[float32]bool
		shift          image.Point
		match, dropped float64
	}
	var found []finding
	var dropped float64
	levels, matching := map[float32]bool{}, 0
	err := pass(ctx, t.set, "checking the pairs", slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.training, t.held)))), func(x *sample) (finding, error) {
		shift, match := x.alignment()
		return finding{x.Name, x.levels(), shift, match, x.dropped()}, nil
	}, func(_ int, f finding) {
		maps.Copy(levels, f.levels)
		dropped += f.dropped
		if found = append(found, f); f.match > related {
			matching++
		}
	})
	twoLevels := len(levels) == 2 && !t.target.Colour
	if values := slices.Sorted(maps.Keys(levels)); twoLevels {
		s.gap = float64(values[1] - values[0])
	}
	s.dropouts = dropped > 0.001*float64(len(found))
	for _, f := range found {
		switch {
		case f.shift != image.Point{}:
			report.Warnings = append(report.Warnings, fmt.Sprintf("%s looks misaligned: the target is shifted by about (%d, %d) pixels from the source", f.name, f.shift.X, f.shift.Y))
		// A mask's outline need not follow the strongest edges, unless it does in most pairs.
		case f.match < unrelated && !twoLevels, f.match < odd && 2*matching > len(found):
			report.Warnings = append(report.Warnings, f.name+" looks misaligned or mismatched: the target's edges are not where the source's are")
		}
	}
	return err
}

// levels returns the target's known values, but no more than three.
func (x *sample) levels() map[float32]bool {
	levels := map[float32]bool{}
	for y := 0; y < x.truth.H && len(levels) < 3; y++ {
		l := x.labels("y", 0, y, x.truth.W, 1)
		last := float32(math.NaN())
		for i, v := range l.target.Row(0) {
			if v != last && len(levels) < 3 && (l.weights.Pix == nil || l.weights.Pix[i] > 0) {
				levels[v], last = true, v
			}
		}
		l.release()
	}
	return levels
}

// dropped returns the share of the source's green that is black or white where the target's is far from that.
func (x *sample) dropped() float64 {
	var count, all int
	source, scratch := kernels.NewPlane(x.truth.W, 1), new(kernels.Buffer)
	for y := 0; y < x.truth.H; y += 1 + x.truth.H/128*2 {
		l := x.labels("g", 0, y, source.W, 1)
		x.job.Source().ReadChannel(source, pixels.Channels["g"], 0, y, scratch)
		for i, v := range source.Row(0) {
			if all++; (v == 0 || v == 1) && math.Abs(float64(v-l.target.Pix[i])) > 0.25 {
				count++
			}
		}
		l.release()
	}
	return float64(count) / float64(all)
}

// alignment compares the edges of source and target in the middle of the image, at small shifts.
// It returns the target's shift if that is clear, and the highest correlation, or NaN if it cannot tell.
func (x *sample) alignment() (best image.Point, highest float64) {
	const reach, side, leastSide = 8, 320, 64
	w, h := min(x.truth.W, side), min(x.truth.H, side)
	if min(w, h) < leastSide {
		return best, math.NaN()
	}
	middle := image.Rect(0, 0, w, h).Add(image.Pt(x.truth.W-w, x.truth.H-h).Div(2))
	l := (&sample{truth: x.truth}).labels("y", middle.Min.X, middle.Min.Y, w, h)
	defer l.release()
	if l.weight() < 0.999*float64(w*h) { // the rims of unknown parts would count as edges
		return best, math.NaN()
	}
	source := kernels.NewPlane(w, h)
	x.job.Source().ReadChannel(source, luma, middle.Min.X, middle.Min.Y, new(kernels.Buffer))
	from, to := edgesOf(source), edgesOf(l.target).Inset(reach)
	match := func(shift image.Point) float64 {
		return correlation(from.View(reach-shift.X, reach-shift.Y, to.W, to.H), to)
	}
	// Edges are a few pixels wide, so every other shift finds their hill.
	aligned := match(best)
	highest = aligned
	for _, step := range []int{2, 1} {
		around, span := best, 1+(step-1)*(reach-1)
		for dy := -span; dy <= span; dy += step {
			for dx := -span; dx <= span; dx += step {
				if shift := around.Add(image.Pt(dx, dy)); max(shift.X, -shift.X, shift.Y, -shift.Y) <= reach {
					if m := match(shift); m > highest {
						best, highest = shift, m
					}
				}
			}
		}
	}
	// A filter that moves edges outwards matches nearly as well at the opposite shift, or its tones match best at none.
	tones := func(shift image.Point) float64 {
		inner := l.target.Inset(reach)
		return math.Abs(correlation(source.View(reach-shift.X, reach-shift.Y, inner.W, inner.H), inner))
	}
	if highest > 0.3 && max(tones(best), 0.5) > tones(image.Point{}) && 1-highest < 0.8*(1-aligned) && 1-highest < 0.6*(1-match(image.Point{}.Sub(best))) {
		return best, highest
	}
	return image.Point{}, highest
}

// edgesOf returns the gradient's length after a blur, without the border.
func edgesOf(p engine.Plane) engine.Plane {
	for _, name := range []string{"blur", "gradient"} {
		m, _ := feature.New(name, nil) // built in
		local := m.(feature.Local)
		next := kernels.NewPlane(p.W-2*local.Radius(), p.H-2*local.Radius())
		local.Fill(next, []engine.Plane{p}, new(kernels.Buffer))
		p = next
	}
	return p
}

// correlation is Pearson's, on every other row. It is NaN if either plane is flat.
func correlation(a, b engine.Plane) float64 {
	var g [6]float64
	ones := slices.Repeat([]float32{1}, a.W)
	for y := 0; y < a.H; y += 2 {
		kernels.AddGram(g[:], [][]float32{ones, a.Row(y), b.Row(y)})
	}
	n, sumA, sumB := g[0], g[1], g[3]
	spreadA, spreadB := g[2]-sumA*sumA/n, g[5]-sumB*sumB/n
	if min(spreadA, spreadB) < n*leastError*leastError {
		return math.NaN()
	}
	return (g[4] - sumA*sumB/n) / math.Sqrt(spreadA*spreadB)
}
