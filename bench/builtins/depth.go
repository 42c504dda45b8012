package main

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
)

func init() {
	models["depth"] = func(data string) (train.Examples, train.Options, error) {
		scenes, err := readScenes(data)
		if err != nil {
			return nil, train.Options{}, err
		}
		r, err := recipe.Builtin("depth")
		return depthExamples(scenes, 400), train.Options{Recipe: r,
			Description: "fills, cleans and enlarges depth maps; trained on Middlebury 2006 scenes under simulated sensors"}, err
	}
}

func depthExamples(scenes []scene, n int) (pairs train.Pairs) {
	const w, h = 160, 128
	for i := range n {
		r := rand.New(rand.NewPCG(uint64(i), 'd'))
		s := anyPart(r, scenes, w, h, 2.5)
		s.cover(r, anyPart(r, scenes, w, h, 1.5), r.IntN(4))
		s.cheapen(r)
		pairs = append(pairs, sense(r, s))
	}
	return pairs
}

// sense simulates a sensor that gives a coarse grid, scattered samples, or a dense map with holes.
func sense(r *rand.Rand, s scene) train.Example {
	truth := s.disparities[0]
	w, h := truth.Rect.Dx(), truth.Rect.Dy()
	source, confidence := floatimage.New(truth.Rect, 1), floatimage.New(truth.Rect, 1)
	e := train.Example{Source: source, Target: truth, With: map[string]image.Image{}}
	if r.IntN(8) > 0 {
		e.With["guide"] = s.views[0]
	}
	var most float32
	for _, d := range truth.Pix {
		if d > most {
			most = d
		}
	}
	noise := float64(most) * 0.03 * math.Pow(r.Float64(), 1.5)
	var sampled func(x, y int) bool
	switch kind := r.IntN(10); {
	case kind < 4:
		step := []int{2, 3, 4, 4, 4, 4, 6, 8}[r.IntN(8)]
		left, top := r.IntN(step), r.IntN(step)
		sampled = func(x, y int) bool { return x%step == left && y%step == top }
		noise = float64(most) * 0.03 * r.Float64()
	case kind < 8:
		share := 0.008 * math.Pow(8, r.Float64())
		sampled, noise = func(_, _ int) bool { return r.Float64() < share }, noise/2
	default:
		holes := make([]image.Rectangle, 2+r.IntN(10))
		for i := range holes {
			holes[i] = image.Rect(0, 0, 3+r.IntN(30), 3+r.IntN(40)).Add(image.Pt(r.IntN(w)-10, r.IntN(h)-10))
		}
		sampled = func(x, y int) bool { return !slices.ContainsFunc(holes, image.Pt(x, y).In) }
	}
	// Another matcher's output has wrong values, of which its confidence warns more often than not.
	doubtful := r.IntN(8) == 0
	if doubtful {
		e.With[recipe.Confidence] = confidence
	}
	for i, d := range truth.Pix {
		source.Pix[i], confidence.Pix[i] = d+float32(noise*r.NormFloat64()), 1-0.5*r.Float32()*r.Float32()
		if doubtful && r.IntN(6) == 0 {
			if confidence.Pix[i] = 0.6 * r.Float32() * r.Float32(); r.Float32() > 2*confidence.Pix[i] {
				source.Pix[i] += most * float32(0.15*r.NormFloat64())
			}
		}
		if !sampled(i%w, i/w) {
			source.Pix[i] = unknown
		}
	}
	return e
}
