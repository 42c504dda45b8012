package main

import (
	"math"
	"math/rand/v2"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/testimages"
)

func init() {
	for name, what := range map[string]string{"denoise-fast": " at the least cost", "denoise": "", "denoise-best": " as well as it can"} {
		models[name] = func(data string) (train.Examples, train.Options, error) {
			examples, err := noisyPhotos(data, 169)
			if err != nil {
				return nil, train.Options{}, err
			}
			r, err := recipe.Builtin(name)
			return examples, train.Options{Recipe: r, CacheBytes: 1 << 30, Description: "removes noise from photos" + what + "; trained on crops of BSDS500's training photos, " +
				"with generated noise (white, correlated, brightness-dependent and through JPEG), and on generated charts"}, err
		}
	}
}

func noisyPhotos(data string, count int) (pairs train.Pairs, err error) {
	const side = 184
	photos, err := readFolder(data, "colour")
	if err != nil {
		return nil, err
	}
	for i := range count {
		seed := uint64(i)
		r := rand.New(rand.NewPCG(seed, 1))
		sigma := math.Pow(between(r, math.Sqrt(4), math.Sqrt(56)), 2)
		grey, zoom, quality, noise := false, 1.0, 0, testimages.Noise(sigma)
		switch kind := i % 13; {
		case kind < 6:
			grey = kind%2 == 0
		case kind < 10: // as a camera's own processing leaves it, mostly on a picture that is soft at full size
			luma := math.Exp(between(r, math.Log(2), math.Log(7)))
			zoom, quality = max(between(r, 0.5, 3.2), 1), 75+r.IntN(22)
			noise = testimages.Camera(testimages.Grain{
				Luma: luma, LumaBlur: between(r, 0.3, 0.8), Chroma: luma * between(r, 0.4, 1), ChromaBlur: between(r, 1.2, 3), Slope: between(r, -2, 0.5),
				Patchy: between(r, 0.1, 0.6),
			})
		case kind == 10: // strong and coarse, as from a raw file or after enlarging
			blur := between(r, 0.4, 1.2)
			grey, zoom = i%3 == 0, between(r, 1, 1.5)
			noise = testimages.Camera(testimages.Grain{Luma: sigma * 0.4, LumaBlur: blur, Chroma: sigma * 0.5, ChromaBlur: blur, Slope: between(r, -1, 2)})
		case kind == 11:
			grey, quality = i%3 == 0, 50+r.IntN(45)
			noise = testimages.Camera(testimages.Grain{Luma: sigma * 0.3, Chroma: sigma * 0.6, Slope: between(r, -1, 2)})
		default: // saturated colours and hard edges, which photos lack
			chart := testimages.Chart(side/2, side/2, seed)
			pairs = append(pairs, train.Example{Source: noise(chart, seed), Target: chart})
			continue
		}
		e := train.Example{Target: photoCrop(r, photos[i*len(photos)/count], side, zoom, grey)}
		if e.Source = noise(e.Target, seed); quality > 0 {
			e.Source = testimages.JPEG(quality)(e.Source, seed)
		}
		pairs = append(pairs, e)
	}
	return pairs, nil
}
