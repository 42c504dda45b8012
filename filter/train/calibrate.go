package train

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// leastLevel is about the error of rounding to 16 bits.
const leastLevel = 1e-5

// calibrate fits each calibrated statistic to the size of the change that the examples
// ask for. Where that size is the same throughout, as for one camera setting, or the
// statistic cannot see it, as with JPEG's blocks, a constant does better and costs nothing.
func (t *trainer) calibrate(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(t.engine.Recipe.Maps)) {
		if !t.engine.Recipe.Maps[name].Calibrate {
			continue
		}
		channels := t.engine.Space().Names
		var measures []func(context.Context, *engine.Job) (float32, error)
		for c := range channels {
			measures = append(measures, t.engine.Measure(name, c))
		}
		changes, ratios := make([][]float64, len(channels)), make([][]float64, len(channels))
		err := pass(ctx, t.set, "calibrating "+name, t.training, func(x *sample) (found [3][2]float64, err error) {
			for c, measure := range measures {
				v, err := measure(ctx, x.job)
				if err != nil {
					return found, err
				}
				found[c] = [2]float64{x.change(channels[c]), max(float64(v), leastLevel)}
			}
			return found, nil
		}, func(_ int, found [3][2]float64) {
			for c := range channels {
				if change := found[c][0]; change > leastLevel {
					changes[c], ratios[c] = append(changes[c], math.Log(change)), append(ratios[c], math.Log(change/found[c][1]))
				}
			}
		})
		if err != nil {
			return err
		}
		if t.engine.Levels == nil {
			t.engine.Levels = map[string][]engine.Level{}
		}
		for c := range channels {
			t.engine.Levels[name] = append(t.engine.Levels[name], fitLevel(changes[c], ratios[c]))
		}
	}
	return nil
}

// fitLevel chooses between a constant and a factor, from the logarithms of the changes and
// of their ratios to the statistic.
func fitLevel(changes, ratios []float64) engine.Level {
	if len(changes) == 0 {
		return engine.Level{Constant: 1.0 / 255}
	}
	constant, spread := stat.PopMeanStdDev(changes, nil)
	if factor, left := stat.PopMeanStdDev(ratios, nil); left < 0.9*spread && spread > 0.1 {
		return engine.Level{Factor: float32(math.Exp(factor))}
	}
	return engine.Level{Constant: float32(math.Exp(constant))}
}

// change returns how far the source is from the target, as a root mean square, leaving out
// what is common to each run of 16 pixels: a change of tone is not detail.
func (x *sample) change(channel string) float64 {
	const run = 16
	var memory, scratch kernels.Buffer
	var squares, freedom float64
	source := memory.Plane(x.truth.W, 1)
	for y := 0; y < x.truth.H; y += 1 + x.truth.H/128 {
		l := x.labels(channel, 0, y, source.W, 1)
		x.job.Source().ReadChannel(source, pixels.Channels[channel], 0, y, &scratch)
		for start := 0; start < source.W; start += run {
			var n, sum float64
			for i := start; i < min(start+run, source.W); i++ {
				if l.weights.Pix == nil || l.weights.Pix[i] > 0 {
					d := float64(source.Pix[i] - l.target.Pix[i])
					n, sum, squares = n+1, sum+d, squares+d*d
				}
			}
			if n > 0 {
				squares, freedom = squares-sum*sum/n, freedom+n-1
			}
		}
		l.release()
	}
	return math.Sqrt(max(squares, 0) / max(freedom, 1))
}
