package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/cli"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/testimages"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, path string, img image.Image) {
	t.Helper()
	var file strings.Builder
	if err := (imagefile.Encoder{}).Encode(&file, filepath.Ext(path), imagefile.Picture{Image: img}); err != nil {
		t.Fatal(err)
	}
	put(t, path, file.String())
}

func open(path string) image.Image { return must(imagefile.Open(path)).Image }

func psnr(a, b image.Image) float64 { return *must(score.Compare(a, b, score.Options{})).PSNR }

// writePairs moves to a new folder, and fills its before and after.
func writePairs(t *testing.T, n int) {
	t.Chdir(t.TempDir())
	for seed := range uint64(n) {
		clean := testimages.GreyPhoto(64, 64, seed)
		save(t, fmt.Sprintf("before/%d.png", seed), testimages.Noise(25)(clean, seed))
		save(t, fmt.Sprintf("after/%d.png", seed), clean)
	}
}

// run returns the standard output of a command line that must succeed.
func run(t *testing.T, args string, more ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if cli.Run(t.Context(), append(strings.Fields(args), more...), &stdout, &stderr) != 0 {
		t.Fatalf("%s: %s", args, stderr.String())
	}
	return stdout.String()
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, filepath.FromSlash(want)) {
			t.Errorf("no %q in:\n%.2000s", want, text)
		}
	}
}

func snapshot() map[string]string {
	files := map[string]string{}
	filepath.WalkDir(".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return nil
	})
	return files
}

// fails checks that a command line fails, says why, and changes no file.
func fails(t *testing.T, args string, wants ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	before := snapshot()
	if cli.Run(t.Context(), strings.Fields(args), &stdout, &stderr) == 0 {
		t.Errorf("%s: it succeeded", args)
	}
	contains(t, stderr.String(), wants...)
	if !maps.Equal(before, snapshot()) {
		t.Errorf("%s: it changed the files", args)
	}
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

type evaluation struct {
	Mean struct {
		score.Scores
		Before *score.Scores
	}
}

func TestTrainApplyAndEval(t *testing.T) {
	writePairs(t, 6)
	// Partners may differ in extension, and folders hold more than images.
	save(t, "after/0.TIF", open("after/0.png"))
	os.Remove("after/0.png")
	put(t, "before/.DS_Store", "x")
	put(t, "before/._1.png", "x")
	put(t, "after/Thumbs.db", "x")
	contains(t, run(t, "train before after --recipe photo-fast --output models/m.ssvr"), "1 held-out example", "before: MSE", "after:  MSE")
	contains(t, run(t, "info models/m.ssvr"), "photo-fast", "sphere:epsilon=0.0001", "from 5 examples")

	lines := strings.Split(strings.TrimSpace(run(t, "apply --model models/m.ssvr --json --threads 2 before out")), "\n")
	for i, line := range lines {
		if got := decode[map[string]any](t, line); len(lines) != 6 || got["output"] != filepath.Join("out", fmt.Sprint(i, ".png")) || !(got["filter_seconds"].(float64) > 0) {
			t.Errorf("got %s", line)
		}
	}
	written, direct := decode[evaluation](t, run(t, "eval --json out after")).Mean, decode[evaluation](t, run(t, "eval --json -m models/m.ssvr before after")).Mean
	if !reflect.DeepEqual(written.Scores, direct.Scores) || *direct.PSNR < *direct.Before.PSNR+5 {
		t.Errorf("the files score %v, and the model %v from %v", written.Scores, direct.Scores, direct.Before)
	}
}

func TestTheDefaultCommandDenoises(t *testing.T) {
	writePairs(t, 1)
	run(t, "before/0.png out.png")
	run(t, "--strength 0 before/0.png same/")
	if before := open("before/0.png"); psnr(open("out.png"), open("after/0.png")) < psnr(before, open("after/0.png"))+4 || !reflect.DeepEqual(open("same/0.png"), before) {
		t.Error("it did not denoise, or strength 0 changed the picture")
	}
}

func TestDemo(t *testing.T) {
	t.Chdir(t.TempDir())
	_, text, _ := strings.Cut(run(t, "demo"), "a gain of")
	var gain float64
	if _, err := fmt.Sscan(text, &gain); err != nil || gain < 7 || open("ssvr-demo.png").Bounds().Dx() < 1200 {
		t.Errorf("gained %v dB: %v", gain, err)
	}
}

func TestDegradeFoldsAndReport(t *testing.T) {
	writePairs(t, 7)
	got := decode[map[string]any](t, run(t, "train --json --recipe photo-fast --degrade jpeg:10 --folds 3 --report r.html -o m.ssvr after --description", "<script>\x1b"))
	if got["helps"] != true || got["folds"] != 3.0 {
		t.Errorf("got %v", got)
	}
	page := string(must(os.ReadFile("r.html")))
	contains(t, page, "upper bound", "lower bound", "Cross-validation", "4×4 bands", `src="data:image`, "&lt;script&gt;")
	for _, bad := range []string{"<script", "http", "NaN,", "ZgotmplZ"} {
		if strings.Contains(page, bad) {
			t.Errorf("the page has %q", bad)
		}
	}
	if strings.Contains(run(t, "info m.ssvr"), "\x1b") {
		t.Error("info passes an escape on to the terminal")
	}
}

func TestTrainingSaysWhenItDoesNotHelp(t *testing.T) {
	writePairs(t, 5)
	contains(t, run(t, "train --recipe photo-fast -o m.ssvr after before"), "no better than leaving the image alone")
}

func TestStereoFromEitherNeighbour(t *testing.T) {
	t.Chdir(t.TempDir())
	for seed := range uint64(4) {
		view, neighbour, disparity := testimages.Stereo(120, 60, seed)
		images, side := []image.Image{view, neighbour, disparity}, "right"
		if seed%2 == 1 { // in a mirror, the neighbour is to the left
			side = "left"
			for i, img := range images {
				mirrored := image.NewRGBA(img.Bounds())
				gift.New(gift.FlipHorizontal()).Draw(mirrored, img)
				images[i] = mirrored
			}
		}
		for i, folder := range []string{"views", side, "truth"} {
			save(t, fmt.Sprintf("%s/%d.png", folder, seed), images[i])
		}
	}
	const with = " --with left=left --with right=right "
	run(t, "train --recipe paper-stereo --max-disparity 20 -o m.ssvr"+with+"views truth")
	contains(t, run(t, "apply -m m.ssvr --format pfm --json --jacobi"+with+"views out"), `"converged":true`)
	if _, ok := open("out/0.pfm").(*floatimage.Image); !ok {
		t.Error("the result is not in floats")
	}
	near, far := decode[evaluation](t, run(t, "eval --json --kind depth out truth")).Mean, decode[evaluation](t, run(t, "eval --json -m m.ssvr --max-disparity 3"+with+"views truth")).Mean
	if near.MSE > 5 || far.MSE < 3*near.MSE {
		t.Errorf("got %v, and with too short a search %v", near.Scores, far.Scores)
	}
	fails(t, "apply -m m.ssvr views x", "left or right")
	fails(t, "apply -m m.ssvr --with left=left views/0.png x/", "views/0.png has no partner")
	save(t, "small.png", testimages.Photo(8, 8, 1))
	fails(t, "apply -m m.ssvr --with left=small.png views/0.png x/", "views/0.png is 120×60", "small.png is 8×8")
}

func TestListsAndRecipes(t *testing.T) {
	writePairs(t, 1)
	contains(t, run(t, "list"), "denoise", "paper-stereo", "huber", "delta=0.02", "match")
	if got := decode[map[string][]any](t, run(t, "list losses --json")); len(got) != 1 || len(got["losses"]) != 10 {
		t.Errorf("got %v", got)
	}
	put(t, "mine.json", run(t, "recipe photo-fast"))
	run(t, "train --recipe mine.json -o mine.ssvr before after")
	run(t, "train --recipe photo-fast -o stock.ssvr before after")
	if !bytes.Equal(must(os.ReadFile("mine.ssvr")), must(os.ReadFile("stock.ssvr"))) {
		t.Error("the printed recipe trains another model")
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	writePairs(t, 3)
	good := string(must(os.ReadFile("before/0.png")))
	for path, text := range map[string]string{
		"broken/0.png": good, "broken/1.png": good, "broken/2.png": good[:200], "fewer/0.png": good, "fewer/1.png": good,
		"twins/0.png": good, "twins/0.jpg": good, "empty/notes.txt": "", "old.png": "precious",
		"newer.ssvr": `{"format": "ssvr-model", "version": 99}`, "cut.ssvr": `{"format": "ssvr-model", "ver`, "bad.json": `{"stage": []}`,
	} {
		put(t, path, text)
	}
	save(t, "small.png", testimages.Photo(8, 8, 1))
	for args, wants := range map[string][]string{
		"missing.png out.png":                         {"missing.png"},
		"broken/2.png old.png":                        {"broken/2.png", "PNG"},
		"broken/2.png new/out/":                       {"broken/2.png", "cut short"},
		"empty out":                                   {"empty", "no images"},
		"twins out":                                   {"twins/0.jpg", "would share out/0.png"},
		"train -o m twins fewer/0.png":                {"must be one too"},
		"train -o m fewer twins":                      {"twins/0.jpg", "one name"},
		"before before":                               {"also an input"},
		"before old.png":                              {"old.png", "must be a folder"},
		"small.png out.gif":                           {"out.gif", "choose from png, jpeg, tiff, pfm"},
		"small.png out.png --format pfm":              {"does not match"},
		"small.png out.png --strength -1":             {"strength"},
		"small.png out.png --with guide=small.png":    {`unknown input "guide"`},
		"small.png out.png --max-disparity 9":         {"max-disparity"},
		"small.png out.png --threads":                 {"needs an argument"},
		"small.png out.png --fast":                    {"-fast", "--help"},
		"trian before after":                          {"trian"},
		"small.png":                                   {"IN... OUT"},
		"small.png before/0.png old.png":              {"must be a folder"},
		"small.png out.png --quality 80":              {"--quality is for JPEG"},
		"small.png out.jpg --quality 0":               {"from 1 to 100"},
		"small.png out.jpg --bilevel":                 {"--bilevel writes png"},
		"small.png out.png --bilevel":                 {"out.png", "grey"},
		"small.png out.png --max-pixels 63":           {"small.png", "8×8", "--max-pixels"},
		"small.png out.png --max-pixels many":         {"800M"},
		"small.png - --json":                          {"standard output"},
		"--in-place --compare small.png":              {"do not go together"},
		"eval small.png after/0.png":                  {"small.png is 8×8", "after/0.png is 64×64"},
		"eval --noise 5 before after":                 {"--noise needs --model"},
		"completion csh":                              {"bash, zsh, fish"},
		"-m sharpen small.png out.png":                {"sharpen", "denoise"},
		"-m newer.ssvr small.png out.png":             {"newer.ssvr", "newer than"},
		"-m cut.ssvr small.png out.png":               {"cut.ssvr", "damaged"},
		"-m small.png before out":                     {"small.png", "not an ssvr model"},
		"train before after":                          {"--output"},
		"train -o m broken after":                     {"broken/2.png"},
		"train -o m before fewer":                     {"before/2.png has no partner"},
		"train -o m fewer after":                      {"after/2.png has no partner"},
		"train -o m small.png after/0.png":            {"small.png is 8×8", "after/0.png is 64×64"},
		"train -o after/0.png before after":           {"also an input"},
		"train -o after before after":                 {"not an ordinary file"},
		"train -o old.png/m before after":             {"old.png/m", "cannot write"},
		"train -o m --report m before after":          {"two outputs"},
		"train -o m --recipe automatic before after":  {"photo-fast"},
		"train -o m --recipe bad.json before after":   {"bad.json: line 1", "stages"},
		"train -o m --loss l2 before after":           {"choose from", "squared"},
		"train -o m --loss margin:b^2 before after":   {"not proper"},
		"train -o m --loss penalty:-r^2 before after": {"not convex"},
		"train -o m --degrade rain:3 after":           {"noise:SIGMA"},
		"eval --kind photo before after":              {"picture, mask, depth"},
		"list colours":                                {"models, recipes, losses, features"},
	} {
		fails(t, args, wants...)
	}
}

func TestAnInterruptionLeavesNothing(t *testing.T) {
	writePairs(t, 2)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	before := snapshot()
	for _, args := range []string{"before out", "train -o new/m before after", "demo"} {
		var stdout, stderr strings.Builder
		if cli.Run(ctx, strings.Fields(args), &stdout, &stderr) == 0 || !maps.Equal(before, snapshot()) {
			t.Errorf("%s succeeded, or left files", args)
		}
		contains(t, stderr.String(), "interrupted")
	}
}
