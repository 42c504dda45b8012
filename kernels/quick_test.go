package kernels

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// shrinkJob is a Shrinker on a noisy picture with hard edges.
type shrinkJob struct {
	*Shrinker
	Gains
	sources [2]Plane
	w, h    int
}

// newShrinkJob makes tables like a denoiser's: one that takes small coefficients away, or for two
// sources one that moves large ones from the second towards the first.
func newShrinkJob(r *rig, shape Shape, noise float32) shrinkJob {
	const knots = 7
	grown := 2 * shape.Span()
	j := shrinkJob{Shrinker: NewShrinker(shape, knots), w: r.w, h: r.h}
	j.Local = r.padded(r.w+grown, r.h+grown)
	Mix(j.Local, 0.8, Scaled{0.5, j.Local})
	for i := range j.sources {
		j.sources[i] = NewPlane(r.w+grown, r.h+grown)
		for y := range j.sources[i].H {
			for x := range j.sources[i].W {
				j.sources[i].Row(y)[x] = clamp(float32((x/11+y/7)%2)*0.8+0.1+noise*float32(r.NormFloat64()), 0, 1)
			}
		}
	}
	for band := range shape.Size * shape.Size {
		j.Bands[band/shape.Size][band%shape.Size] = (1 + r.Float32()) / noise
		for source := range shape.Sources {
			for knot := range knots {
				t := float32(knot) / (knots - 1)
				j.Tables = append(j.Tables, float32(min(band, 1))*[]float32{t - 1, t, -t}[shape.Sources-1+source])
			}
		}
	}
	return j
}

func (j shrinkJob) run(rounding float32) Plane {
	dst := NewPlane(j.w, j.h)
	j.Rounding = rounding
	j.Add(dst, Plane{}, &j.Gains, new(Buffer), j.sources[0], j.sources[1])
	return dst
}

func differences(a, b Plane) (rms, most float64) {
	for y := range a.H {
		for x, v := range a.Row(y) {
			d := float64(v - b.Row(y)[x])
			rms, most = rms+d*d/float64(a.W*a.H), max(most, math.Abs(d))
		}
	}
	return math.Sqrt(rms), most
}

func TestQuickRunIsCloseToTheExactOne(t *testing.T) {
	for shape := range shrinkOps {
		for _, noise := range []float32{3.0 / 255, 25.0 / 255} {
			j := newShrinkJob(newRig(t, 45, 75), shape, noise)
			rms, most := differences(j.run(1.0/255), j.run(0))
			if limit := 0.15/255 + 0.02*float64(noise); rms == 0 || rms > limit || most > 6*limit {
				t.Errorf("%v, noise of %.0f levels: off by %.2f levels, and by %.2f at most", shape, 255*noise, 255*rms, 255*most)
			}
		}
	}
}

// With a gain of g in every band, the result is g times the source less the mean of its blocks' means.
func TestQuickRunHoldsFullContrast(t *testing.T) {
	patterns := []func(x, y int) bool{
		func(x, y int) bool { return (x+y)%2 == 0 }, func(x, y int) bool { return x%17 == 3 },
		func(x, y int) bool { return y%17 != 3 }, func(x, y int) bool { return (x/4+y/4)%2 == 0 }, func(x, y int) bool { return (x/2+y/2)%2 == 0 },
	}
	for shape := range shrinkOps {
		for i, white := range patterns {
			j, gain := newShrinkJob(newRig(t, 20, 20), shape, 0.1), []float32{-1, 1, -1, 5, -1}[i]
			for y := range j.sources[0].H {
				for x := range j.sources[0].W {
					j.sources[0].Row(y)[x] = map[bool]float32{true: 1}[white(x, y)]
				}
			}
			j.sources[1] = j.sources[0]
			for i := shape.Sources * j.knots; i < len(j.Tables); i++ {
				j.Tables[i] = gain / float32(shape.Sources)
			}
			if _, most := differences(j.run(1.0/255), j.run(0)); most > 0.02*float64(abs(gain)) {
				t.Errorf("%v, pattern %d: off by %.3f", shape, i, most)
			}
		}
	}
}

func TestQuickRunIsTheSameOnEveryTierAndInEveryPlace(t *testing.T) {
	for shape := range shrinkOps {
		for _, size := range [][2]int{{1, 1}, {9, 70}, {67, 5}} {
			j := newShrinkJob(newRig(t, size[0], size[1]), shape, 0.1)
			j.sources[0].Pix[0], j.sources[1].Pix[1] = float32(math.NaN()), 1e30
			use(t, Go)
			want := j.run(1.0 / 255)
			for _, tier := range Tiers() {
				use(t, tier)
				part, x, y := j, j.w/3, j.h/3
				part.w, part.h = j.w-x, j.h-y
				for _, p := range []*Plane{&part.sources[0], &part.sources[1], &part.Local} {
					*p = p.View(x, y, p.W-x, p.H-y)
				}
				_, whole := differences(j.run(1.0/255), want)
				if _, moved := differences(part.run(1.0/255), want.View(x, y, part.w, part.h)); whole != 0 || moved != 0 {
					t.Errorf("%v, %v, %v: off by %g, and a part by %g", shape, size, tier, whole, moved)
				}
			}
		}
	}
}

func TestQuickRunLeavesFlatPicturesAndFineNoiseAlone(t *testing.T) {
	for shape := range shrinkOps {
		j := newShrinkJob(newRig(t, 20, 3), shape, 1e-4)
		if _, most := differences(j.run(1.0/65535), j.run(0)); most != 0 {
			t.Errorf("%v: faint noise in 16 bits was rounded, by %g", shape, most)
		}
		j.sources[0].Fill(0.97)
		j.sources[1].Fill(0.31)
		if row := j.run(1.0 / 255).Row(1); slices.Min(row) != 0 || slices.Max(row) != 0 {
			t.Errorf("%v: a flat picture changes by %v", shape, row)
		}
	}
}

func BenchmarkQuickStage(b *testing.B) {
	for _, n := range []int{3, 4, 5, 6, 8} {
		for i := range 4 {
			shape := Shape{n, 1, 1 + i/2, i%2 == 1}
			j, dst := newShrinkJob(newRig(b, 256, 96), shape, 0.1), NewPlane(256, 96)
			var scratch Buffer
			j.Rounding = 1.0 / 255
			eachTier(b, fmt.Sprintf("%dx%[1]d,sources=%d,uneven=%t", n, shape.Sources, shape.Uneven), j.w*j.h, func() {
				j.Add(dst, Plane{}, &j.Gains, &scratch, j.sources[0], j.sources[1])
			})
		}
	}
}
