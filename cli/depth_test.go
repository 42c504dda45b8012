package cli_test

import (
	"image"
	"image/color"
	"math"
	"regexp"
	"strings"
	"testing"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/testimages"
)

func TestDisparityInEachFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	left, right, truth := testimages.Stereo(120, 80, 1)
	save(t, "left.png", left)
	save(t, "right.png", right)
	const pair = "apply -m disparity --with right=right.png "
	run(t, pair+"left.png d.pfm")
	type report struct{ Scale float64 }
	if got := decode[report](t, run(t, pair+"--json left.png d.png")); got.Scale != 256 {
		t.Errorf("the scale is %g", got.Scale)
	}
	floats, integers, near := open("d.pfm").(*floatimage.Image), open("d.png").(*image.Gray16), 0
	for i, d := range floats.Pix {
		if stored := float64(integers.Gray16At(i%120, i/120).Y); math.Abs(stored-256*float64(d)) > 1 {
			t.Fatalf("%g pixels are stored as %g", d, stored)
		}
		if math.Abs(float64(d)-float64(truth.Pix[i])) < 1 {
			near++
		}
	}
	if near < 9*len(truth.Pix)/10 {
		t.Errorf("%d of %d pixels are right", near, len(truth.Pix))
	}
	run(t, pair+"--preview left.png p.png")
	if r, _, b, _ := open("p.png").At(119, 0).RGBA(); b <= r {
		t.Error("the wall is not blue")
	}

	const swapped = "apply -m disparity --with right=left.png "
	fails(t, swapped+"right.png e.pfm", "right.png", "swapped")
	fails(t, swapped+"--min-disparity -20 right.png e.png", "write pfm")
	fails(t, pair+"--scale 60000 left.png e.png", "--scale")
	fails(t, pair+"left.png e.jpg", "JPEG")
	fails(t, pair+"--min-disparity 9 --max-disparity 9 left.png e.pfm", "empty")
	fails(t, pair+"--unknown 3 left.png e.pfm", "--unknown")
	fails(t, "apply --preview left.png e.png", "depth maps")
}

func TestDepthFromASmallMapWithANamedUnknown(t *testing.T) {
	t.Chdir(t.TempDir())
	small, truth := image.NewGray16(image.Rect(0, 0, 20, 16)), image.NewGray16(image.Rect(0, 0, 80, 64))
	for i := range 80 * 64 {
		truth.SetGray16(i%80, i/80, color.Gray16{Y: 1234})
		small.SetGray16(i%20, i/20, color.Gray16{Y: []uint16{1234, 0, 9999}[i%3]})
	}
	save(t, "small.png", small)
	save(t, "truth.png", truth)
	save(t, "guide.png", testimages.Photo(80, 64, 1))
	run(t, "apply -m depth --with guide=guide.png --unknown 9999 small.png out.png")
	if got := open("out.png").(*image.Gray16); string(got.Pix) != string(truth.Pix) {
		t.Errorf("got %v of %v", got.At(0, 0), got.Rect)
	}
	put(t, "brief.json", strings.ReplaceAll(regexp.MustCompile(`"steps": \d+,`).ReplaceAllString(run(t, "recipe depth"), ""), `"diffusion": true,`, `"diffusion": true, "steps": 2,`))
	run(t, "train --recipe brief.json --with guide=guide.png --report report.html -o m.ssvr small.png truth.png")
	contains(t, run(t, "info m.ssvr"), "depth")
	put(t, "view.json", `{"kind": "depth", "sparse": true, "inputs": ["left"], "stages": [{"terms": [{"carrier": "left"}]}]}`)
	run(t, "train --recipe view.json --with left=guide.png -o view.ssvr small.png truth.png")
}
