package train

import (
	"image"
	"math"
	"slices"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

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
	blurred := through("blur", source)
	from, to := through("gradient", blurred), through("gradient", through("blur", l.target)).Inset(reach)
	match := func(edges engine.Plane, shift image.Point) float64 {
		return correlation(edges.View(reach-shift.X, reach-shift.Y, to.W, to.H), to)
	}
	// Edges are a few pixels wide, so every other shift finds their hill.
	aligned := match(from, best)
	highest = aligned
	for _, step := range []int{2, 1} {
		around, span := best, 1+(step-1)*(reach-1)
		for dy := -span; dy <= span; dy += step {
			for dx := -span; dx <= span; dx += step {
				if shift := around.Add(image.Pt(dx, dy)); max(shift.X, -shift.X, shift.Y, -shift.Y) <= reach {
					if m := match(from, shift); m > highest {
						best, highest = shift, m
					}
				}
			}
		}
	}
	tones := func(shift image.Point) float64 {
		inner := l.target.Inset(reach)
		return math.Abs(correlation(source.View(reach-shift.X, reach-shift.Y, inner.W, inner.H), inner))
	}
	// A filter such as a dilation moves edges outwards, and in one picture more of them may go one way than
	// the other. Only a shift also moves the tones, and takes rising and falling edges along alike.
	opposite := best.Mul(-1)
	movesAlong := func(edges engine.Plane) bool { return match(edges, best) > match(edges, opposite) }
	distinct := highest > 0.3 && 1-highest < 0.8*(1-aligned) && 1-highest < 0.6*(1-match(from, opposite))
	if distinct && max(tones(best), 0.5) > tones(image.Point{}) && movesAlong(rising(blurred, best)) && movesAlong(rising(blurred, opposite)) {
		return best, highest
	}
	return image.Point{}, highest
}

// through applies a built-in local feature, which takes its radius off each side.
func through(name string, p engine.Plane) engine.Plane {
	m, _ := feature.New(name, nil) // built in
	local := m.(feature.Local)
	out := kernels.NewPlane(p.W-2*local.Radius(), p.H-2*local.Radius())
	local.Fill(out, []engine.Plane{p}, new(kernels.Buffer))
	return out
}

// rising returns how steeply a plane rises in a direction, or 0 where it falls, without the border.
func rising(p engine.Plane, way image.Point) engine.Plane {
	out := kernels.NewPlane(p.W-2, p.H-2)
	at := func(x, y, weight int) kernels.Scaled {
		return kernels.Scaled{Weight: float32(weight), Plane: p.View(1+x, 1+y, out.W, out.H)}
	}
	kernels.Mix(out, 0, at(1, 0, way.X), at(-1, 0, -way.X))
	kernels.Mix(out, 0, kernels.Scaled{Weight: 1, Plane: out}, at(0, 1, way.Y), at(0, -1, -way.Y))
	kernels.Clamp(out, out, 0, pixels.Huge)
	return out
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
