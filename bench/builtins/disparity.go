package main

import (
	"image"
	"math/rand/v2"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
)

func init() {
	models["disparity"] = func(data string) (train.Examples, train.Options, error) {
		// Blank walls, which no matcher can place, fill much of these and would dominate the loss.
		scenes, err := readScenes(data, "Midd1", "Midd2", "Monopoly", "Plastic")
		if err != nil {
			return nil, train.Options{}, err
		}
		r, err := recipe.Builtin("disparity")
		return disparityExamples(scenes, 200), train.Options{Recipe: r,
			Description: "the disparity of a rectified pair, in pixels; trained on Middlebury 2006 scenes"}, err
	}
}

// disparityExamples cuts strips as wide as a scene, so that borders and occlusions have their true share.
func disparityExamples(scenes []scene, n int) (pairs train.Pairs) {
	for i := range n {
		r := rand.New(rand.NewPCG(uint64(i), 's'))
		s := scenes[r.IntN(len(scenes))]
		size, scale := s.views[0].Rect.Size(), 1+0.5*r.Float64()*r.Float64()
		const h = 128
		rows := int(scale * h)
		s = s.part(image.Rect(0, 0, size.X, rows).Add(image.Pt(0, r.IntN(size.Y-rows+1))), int(float64(size.X)/scale), h)
		s.cover(r, scenes[r.IntN(len(scenes))], r.IntN(12))
		s.cheapen(r)
		pairs = append(pairs, train.Example{Source: s.views[0], Target: s.disparities[0], With: map[string]image.Image{"right": s.views[1]}})
	}
	return pairs
}
