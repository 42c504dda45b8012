package main

import (
	"fmt"
	"image"
	"path/filepath"

	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/train"
)

// testViews are our choice: the paper does not say which three it tested on.
var testViews = map[string]int{"Art": 1, "Dolls": 5, "Moebius": 1}

// stereoExperiment matches views 1 and 5, the two with ground truth, against each other.
func stereoExperiment(folder string) (experiment, error) {
	e := experiment{
		title: "Table 2: disparity, on a scale of 0 to 255", recipe: "paper-stereo", epsilon: 0.1 / 255,
		paper: map[string][2]string{svr: {"n/a", "over 200 h"}, cube: {"5802.9", "1.65 h"}, algorithm1: {"478.7", "1.29 h"}},
	}
	for _, scene := range []string{"Art", "Books", "Dolls", "Laundry", "Moebius", "Reindeer"} {
		for _, v := range []struct {
			view, other int
			side        string
		}{{1, 5, "right"}, {5, 1, "left"}} {
			var images []image.Image
			for _, name := range []string{fmt.Sprint("view", v.view), fmt.Sprint("disp", v.view), fmt.Sprint("view", v.other)} {
				picture, err := imagefile.Open(filepath.Join(folder, scene, name+".png"))
				if err != nil {
					return e, err
				}
				images = append(images, picture.Image)
			}
			set := &e.training
			if testViews[scene] == v.view {
				set = &e.test
			}
			*set = append(*set, train.Example{Name: fmt.Sprint(scene, v.view), Source: images[0], Target: images[1], With: map[string]image.Image{v.side: images[2]}})
		}
	}
	return e, nil
}
