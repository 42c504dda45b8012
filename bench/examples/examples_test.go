// Package examples shows ssvr beside imaging and bild. It is in the module bench so that
// they stay out of the library's go.mod.
package examples

import (
	"context"
	"fmt"
	"log"

	"github.com/anthonynsimon/bild/adjust"
	"github.com/anthonynsimon/bild/clone"
	"github.com/anthonynsimon/bild/effect"
	"github.com/disintegration/imaging"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/testimages"
)

// imaging takes any image.Image, so a result goes straight on.
func Example_imaging() {
	f, err := filter.Builtin("denoise")
	if err != nil {
		log.Fatal(err)
	}
	photo := testimages.Noise(25)(testimages.Photo(320, 240, 1), 1)

	clean, err := f.Apply(context.Background(), imaging.Rotate90(photo))
	if err != nil {
		log.Fatal(err)
	}
	thumbnail := imaging.Sharpen(imaging.Fit(clean, 100, 100, imaging.Lanczos), 0.5)
	fmt.Println(thumbnail.Bounds())
	// Output: (0,0)-(75,100)
}

// bild works in *image.RGBA, which can be filtered in place.
func Example_bild() {
	f, err := filter.Builtin("denoise")
	if err != nil {
		log.Fatal(err)
	}
	img := clone.AsRGBA(testimages.Noise(25)(testimages.Photo(320, 240, 1), 1))

	if err := f.Draw(context.Background(), img, img, nil); err != nil {
		log.Fatal(err)
	}
	img = effect.Sharpen(adjust.Contrast(img, 0.1))
	fmt.Println(img.Bounds())
	// Output: (0,0)-(320,240)
}
