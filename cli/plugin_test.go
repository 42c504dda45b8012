package cli_test

import (
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/testimages"
)

// buildCustom builds testdata/plugin, which is a module of its own, from the module cache alone.
// A copy of our go.mod and go.sum gives it our versions of everything else.
func buildCustom(t *testing.T) string {
	folder, root := t.TempDir(), must(filepath.Abs(".."))
	modFile, binary := filepath.Join(folder, "go.mod"), filepath.Join(folder, "custom.exe")
	_, ours, _ := strings.Cut(string(must(os.ReadFile("../go.mod"))), "require")
	put(t, modFile, string(must(os.ReadFile("testdata/plugin/go.mod")))+"\nrequire"+ours)
	put(t, filepath.Join(folder, "go.sum"), string(must(os.ReadFile("../go.sum"))))
	for _, args := range [][]string{
		{"mod", "edit", "-replace", "example.com/ssvr.git=" + root, modFile},
		{"test", "-modfile", modFile, "./bright"},
		{"build", "-modfile", modFile, "-o", binary, "./custom"},
	} {
		command := exec.Command("go", args...)
		command.Dir = "testdata/plugin"
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
	}
	return binary
}

func TestASeparateModuleBringsALossAndAFeature(t *testing.T) {
	binary := buildCustom(t)
	custom := func(args string) {
		if out, err := exec.Command(binary, strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
	}
	writePairs(t, 6)
	unseen := testimages.GreyPhoto(96, 96, 99)
	save(t, "unseen.png", unseen)
	save(t, "noisy.png", testimages.Noise(25)(unseen, 99))

	// The loss promises a lighter result. The stock program runs the model without it.
	custom("train --recipe photo-fast --loss expectile:dark=20 -o light.ssvr before after")
	run(t, "apply --model light.ssvr noisy.png light.png")
	lighter := 0
	for i, v := range open("light.png").(*image.Gray).Pix {
		if v > unseen.Pix[i] {
			lighter++
		}
	}
	if share := float64(lighter) / float64(len(unseen.Pix)); share < 0.75 {
		t.Errorf("%.0f%% of the pixels are lighter", 100*share)
	}
	contains(t, run(t, "info light.ssvr"), "expectile:dark=20")

	// The feature promises a dilation.
	dilated := func(img *image.Gray) image.Image {
		out := image.NewGray(img.Rect)
		gift.New(gift.Maximum(3, false)).Draw(out, img)
		return out
	}
	save(t, "dilated.png", dilated(open("after/0.png").(*image.Gray)))
	put(t, "dilate.json", `{"maps": {"m": {"feature": "dilate", "of": ["source"]}}, "stages": [{"terms": [{"carrier": "m"}, {"carrier": "source"}]}]}`)
	custom("train --recipe dilate.json -o dilate.ssvr after/0.png dilated.png")
	custom("apply --model dilate.ssvr unseen.png out.png")
	if got := psnr(open("out.png"), dilated(unseen)); got < 60 {
		t.Errorf("the dilation is learned to %.1f dB", got)
	}
	fails(t, "apply --model dilate.ssvr unseen.png stock.png", "dilate.ssvr", `unknown feature "dilate"`)
	fails(t, "info dilate.ssvr", "cannot run it", `unknown feature "dilate"`)
}
