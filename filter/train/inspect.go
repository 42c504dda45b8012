package train

import (
	"context"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

var luma = pixels.Channels["y"]

// inspectPairs warns of examples that look misaligned, and says in s what else it finds.
func (t *trainer) inspectPairs(ctx context.Context, s *setting, report *Report) error {
	const unrelated, odd, related = 0.1, 0.25, 0.5 // correlations of edges
	type verdict struct {
		name           string
		levels         map[float32]bool
		shift          image.Point
		match, dropped float64
	}
	var found []verdict
	var dropped float64
	levels, matching := map[float32]bool{}, 0
	err := pass(ctx, t.set, "checking the pairs", slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.training, t.held)))), func(x *sample) (verdict, error) {
		shift, match := x.alignment()
		return verdict{x.Name, x.levels(), shift, match, x.dropped()}, nil
	}, func(_ int, f verdict) {
		maps.Copy(levels, f.levels)
		dropped += f.dropped
		if found = append(found, f); f.match > related {
			matching++
		}
	})
	if err != nil {
		return err
	}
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
	return nil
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
