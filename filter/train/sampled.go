package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train/internal/bundle"
	"example.com/ssvr.git/filter/train/internal/greedy"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// A sampled problem trains a stage without edges on a sample of pixels, held in memory.
type sampled struct {
	*problem
	spec    recipe.Stage
	designs []design // by group
}

// These bound a sample's rows: by the floats of its design, and by the pixels expanded.
const floatsPerPixel, pixelsPerRow = 40, 2

// share is each channel's part of Pixels.
func (t *trainer) share() int {
	return ceil(min(t.Pixels, math.MaxInt/floatsPerPixel), len(t.engine.Space().Names))
}

// fitSample is fitStage on a sample.
func (t *trainer) fitSample(ctx context.Context, stage, channel int) ([]float32, StageReport, error) {
	name := t.engine.Space().Names[channel]
	p := &problem{trainer: t, name: t.stageName(stage, name), channel: name, linear: t.engine.Linear(stage, channel)}
	s, n := sampled{problem: p, spec: t.engine.Recipe.Stages[stage]}, p.linear.Size
	total := t.share()
	// Without bands or earlier stages, patches cost little, and more of them show more colours.
	patches := total
	if stage == 0 && !slices.ContainsFunc(s.spec.Terms, func(t recipe.Term) bool { return t.Bands > 0 }) {
		patches *= 3
	}
	groups := groupsThatFit(n)
	err := t.sample(ctx, p.name+": sampling", p.linear, p.channel, quota{patches, min(total/pixelsPerRow, total*floatsPerPixel/n) + 1, uint64(2 * stage)}, func(position int, d design) {
		if position < groups {
			s.designs = append(s.designs, d)
		} else {
			s.designs[position%groups].append(d)
		}
	})
	if err == nil {
		err = s.gather(ctx, nil)
	}
	if err != nil {
		return nil, StageReport{}, err
	}
	report := StageReport{Name: p.name, Stage: stage, Channel: channel, Eta: p.eta()}
	result, err := s.solve(ctx, report.Eta)
	if err == nil && s.spec.Clamp && p.violation != nil && !t.NoRefine {
		result, err = s.release(ctx, result, report.Eta)
	}
	report.Bounds, report.Converged = result.Bounds, result.Converged
	return narrow(result.W), report, err
}

// stageName names a stage in a channel, when the number of stages may not be known.
func (t *trainer) stageName(stage int, channel string) string {
	if t.target.Colour {
		return fmt.Sprintf("stage %d, channel %s", stage+1, channel)
	}
	return fmt.Sprint("stage ", stage+1)
}

// output returns the stage's output at a design's rows.
func (d design) output(w []float64) []float32 {
	output := slices.Clone(d.base())
	greedy.AddColumns(output, d.columns(), w, 1)
	return output
}

// saturated reports whether clamping an output puts it on its target.
func saturated(output, target float32) bool {
	return output < 0 && target <= 0 || output > 1 && target >= 1
}

// gather takes each group's statistics. Given the outputs of an earlier fit, it holds those that
// are saturated lightly where they are, in place of pulling them back to their targets.
func (s sampled) gather(ctx context.Context, outputs [][]float32) error {
	const run, lightly = 2048, 0.02
	n := s.linear.Size
	s.groups = make([]*statistics, len(s.designs))
	return parallel.Each(ctx, s.threads, len(s.designs), func(i int) error {
		var memory kernels.Buffer
		sum, part := newStatistics(n), newStatistics(n)
		for start, all := 0, s.designs[i]; start < all.rows(); start += run {
			d := all.slice(start, min(start+run, all.rows()))
			planes := pixels.Layers(&memory, n+2, d.rows(), 1)
			for c := range planes {
				planes[c].Pix = planes[c].Row(0)
			}
			residual, weights, l := planes[n].Pix, planes[n+1].Pix, d.labels()
			part.weight, part.penalties = l.weight(), s.penalise(line(d.base()), l, planes[n])
			l.release()
			for c, column := range d.columns() {
				copy(planes[c].Pix, column)
			}
			for row, target := range d.target() {
				if weights[row] = d.weights()[row]; outputs != nil && saturated(outputs[i][start+row], target) {
					target, weights[row] = outputs[i][start+row], lightly*weights[row]
				}
				residual[row] = target - d.base()[row]
			}
			part.setGram(planes[:n+1], planes[n+1])
			sum.add(part)
		}
		s.groups[i] = sum
		return nil
	})
}

// smooth adds a prior to the lower triangle of the Gram matrix of some terms, over pixels of a
// total weight. It ties each entry of a table to the next, as a fraction of a pixel would, so
// that entries which the sample missed follow their neighbours.
func smooth(terms []recipe.Term, weight float64, diagonal func(i int) float64, row func(i int) []float64) {
	const pixelsWorth = 0.2
	first := 0
	for _, t := range terms {
		for range t.Tables() {
			tie := 0.0
			for i := range t.Entries() {
				tie += pixelsWorth * diagonal(first+i) / max(weight, 1)
			}
			stride := 1
			for _, g := range t.Gates {
				for i := range t.Entries() {
					if at := first + i; i/stride%g.Size() > 0 {
						row(at)[at] += tie
						row(at)[at-stride] -= tie
						row(at - stride)[at-stride] += tie
					}
				}
				stride *= g.Size()
			}
			first += t.Entries()
		}
	}
}

// solve runs Algorithm 1, after sharing the prior out among the groups.
func (s sampled) solve(ctx context.Context, eta float64) (bundle.Result, error) {
	n := s.linear.Size
	sum, risk := s.pool(everything)
	prior := newStatistics(n)
	smooth(s.spec.Terms, sum.weight, func(i int) float64 { return sum.row(i)[i] }, prior.row)
	for _, group := range s.groups {
		floats.AddScaled(group.gram, group.weight/sum.weight, prior.gram)
	}
	if s.violation != nil || risk == 0 {
		return s.minimise(ctx, "bundle method", everything, eta)
	}
	sum.add(prior)
	start, metric, err := sum.leastSquares(eta * risk)
	if err != nil {
		return bundle.Result{}, err
	}
	perSquare := sum.penalties / max(sum.row(n)[n], leastError*leastError*sum.weight)
	return bundle.Minimise(func(w, slope []float64) (float64, error) {
		total := perSquare * prior.squares(w, slope)
		floats.Scale(2*perSquare, slope)
		err := parallel.Ordered(ctx, s.threads, len(s.designs), func(i int) (gradient, error) { return s.gradient(s.designs[i], w), nil }, func(_ int, g gradient) {
			total += g.total
			floats.Add(slope, g.slope)
		})
		floats.Scale(1/sum.weight, slope)
		return total / sum.weight, err
	}, bundle.Settings{Eta: eta, Start: start, Metric: metric, Tolerance: s.Tolerance, MaxIterations: s.MaxIterations})
}

// gradient is a per-pixel loss on one design.
func (s sampled) gradient(d design, w []float64) gradient {
	output, l := d.output(w), d.labels()
	defer l.release()
	g := gradient{total: s.penalise(line(output), l, line(output)), slope: make([]float64, len(w))}
	kernels.AddProducts(g.slope, d.columns(), [][]float32{output})
	return g
}

// release refits a clamped stage so that overshoot which the clamp removes costs nothing. That
// frees a mask's tables to be steep.
func (s sampled) release(ctx context.Context, next bundle.Result, eta float64) (best bundle.Result, err error) {
	const rounds, leastGain = 5, 0.02
	least := math.Inf(1)
	for round := 0; err == nil; round++ {
		var squares, overshoot float64
		outputs := make([][]float32, len(s.designs))
		for i, d := range s.designs {
			outputs[i] = d.output(next.W)
			for row, v := range outputs[i] {
				target := d.target()[row]
				if square := float64(d.weights()[row] * (v - target) * (v - target)); saturated(v, target) {
					overshoot += square
				} else {
					squares += square
				}
			}
		}
		gained := squares < (1-leastGain)*least
		if squares < least || round == 0 {
			best, least = next, squares
		}
		if !gained || round == rounds || overshoot < leastGain*squares {
			break
		}
		if err = s.gather(ctx, outputs); err == nil {
			next, err = s.solve(ctx, eta)
		}
	}
	return best, err
}
