package main

import (
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/testimages"
)

func init() {
	models["denoise"] = func(data string) (train.Examples, train.Options, error) {
		var pairs train.Pairs
		photos, err := readFolder(data, "colour")
		for _, photo := range photos {
			pairs = append(pairs, train.Example{Target: photo})
		}
		noise, _ := testimages.ParseDegradation("noise:0-70")
		return train.Degrade(pairs, noise), train.Options{}, err
	}
}
