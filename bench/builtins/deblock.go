package main

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"

	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/testimages"
)

func init() {
	models["deblock"] = func(data string) (train.Examples, train.Options, error) {
		examples, err := compressedPhotos(data, 120)
		if err != nil {
			return nil, train.Options{}, err
		}
		r, err := recipe.Builtin("deblock")
		return examples, train.Options{Recipe: r, CacheBytes: 1 << 30, Description: "removes JPEG's blocks and ringing, at any quality; trained on crops of " +
			"BSDS500's training photos and on generated charts, compressed at qualities from 5 to 90"}, err
	}
}

func compressedPhotos(data string, count int) (pairs train.Pairs, err error) {
	const side = 160
	photos, err := readFolder(data, "colour")
	if err != nil {
		return nil, err
	}
	for i := range count {
		r := rand.New(rand.NewPCG(uint64(i), 2))
		// The photos are JPEGs already. Resizing takes their own grid away.
		clean := photoCrop(r, photos[i*len(photos)/count], side, between(r, 0.7, 1.5), i%2 == 0)
		if i%7 == 5 { // hard edges and saturated colours, which photos lack
			clean = testimages.Chart(side/2, side/2, uint64(i))
		}
		var file bytes.Buffer
		if err := jpeg.Encode(&file, clean, &jpeg.Options{Quality: int(math.Exp(between(r, math.Log(5), math.Log(90))))}); err != nil {
			return nil, err
		}
		// Decoders differ in how they enlarge chroma: by interpolating, or by repeating.
		picture, err := imagefile.Decoder{}.Decode(bytes.NewReader(file.Bytes()))
		if err == nil && i%4 == 1 {
			picture.Image, err = jpeg.Decode(&file)
		}
		if err != nil {
			return nil, err
		}
		var decoded draw.Image = image.NewRGBA(clean.Bounds())
		if i%2 == 0 {
			decoded = image.NewGray(clean.Bounds())
		}
		draw.Draw(decoded, decoded.Bounds(), picture.Image, image.Point{}, draw.Src)
		pairs = append(pairs, train.Example{Source: decoded, Target: clean})
	}
	return pairs, nil
}
