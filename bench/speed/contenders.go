package main

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/anthonynsimon/bild/blur"
	"github.com/disintegration/gift"
	"github.com/disintegration/imaging"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/giftfilter"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/kernels"
)

// ours returns the ways to run a model, and to train its recipe on the scene.
func (s *scene) ours(model string) (all []contender) {
	f, options := must(filter.Builtin(model)), filter.Options{With: s.with}
	apply := func(f *filter.Filter) image.Image {
		out, _, err := f.Run(context.Background(), s.source, &options)
		return must(out, err)
	}
	if slices.Contains(ways(), "apply") {
		all = append(all, clocked(model, func() image.Image { return apply(f) }))
	}
	if slices.Contains(ways(), "gift") {
		adapter := giftfilter.New(f)
		adapter.Options, adapter.OnError = options, func(err error) { log.Fatal(err) }
		all = append(all, s.inGift(model+", gift adapter", adapter))
	}
	if slices.Contains(ways(), "command") {
		args := []string{s.build("example.com/ssvr.git/cli/ssvr-filter"), "apply", "--model", model, s.file(recipe.Source)}
		for name := range s.with {
			args = append(args, "--with", name+"="+s.file(name))
		}
		all = append(all, s.process(model+", command", args...))
	}
	// Training is on one example, and is scored on it.
	if slices.Contains(ways(), "train") && s.size.X*s.size.Y <= 2<<20 {
		all = append(all, contender{model + ", training", func() (image.Image, time.Duration) {
			example := train.Pairs{{Source: s.source, Target: s.truth, With: s.with}}
			m, report, err := train.Fit(context.Background(), example, train.Options{Recipe: must(recipe.Builtin(model)), HoldOut: -1})
			return apply(must(filter.New(must(m, err)))), report.Elapsed
		}})
	}
	return all
}

// peers returns the filters that compete on photos.
func (s *scene) peers() []contender {
	// Each peer has one setting for the task's damage.
	setting, photo := map[string]struct {
		blur, sigma float64
		graphs      []string
	}{
		"denoise": {1, 25, []string{"nlmeans=s=14:p=3:r=11", "spp=quality=6:qp=26"}},
		"deblock": {0.6, 10, []string{"spp=quality=6:qp=18"}},
	}[s.task]
	if !photo {
		return nil
	}
	all := []contender{
		s.inGift("gift blur", gift.GaussianBlur(float32(setting.blur))),
		s.inGift("gift median", gift.Median(3, false)),
		clocked("imaging blur", func() image.Image { return imaging.Blur(s.source, setting.blur) }),
		clocked("bild blur", func() image.Image { return blur.Gaussian(s.source, setting.blur) }),
	}
	count := fmt.Sprint(runtime.GOMAXPROCS(0))
	if exec.Command(*python, "-c", "import cv2").Run() != nil {
		log.Printf("leaving out OpenCV: %s cannot import cv2", *python)
	} else {
		for _, peer := range []string{"bilateral", "nlm"} {
			args := []string{*python, "opencv.py", "once", "--threads", count, "--noise", fmt.Sprint(setting.sigma), peer, s.file(recipe.Source)}
			all = append(all, contender{"OpenCV " + peer, func() (image.Image, time.Duration) {
				result, printed, _ := s.execute(args)
				return result, must(time.ParseDuration(strings.TrimSpace(printed) + "s"))
			}})
		}
	}
	if !slices.Contains(ways(), "command") {
		return all
	}
	all = append(all, s.process("gift blur, command", s.build("./speed/giftblur"), s.file(recipe.Source)))
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		log.Printf("leaving out FFmpeg: %v", err)
		return all
	}
	for _, graph := range setting.graphs {
		all = append(all, s.process("FFmpeg "+strings.Split(graph, "=")[0]+", command",
			"ffmpeg", "-v", "error", "-y", "-threads", count, "-filter_threads", count, "-i", s.file(recipe.Source), "-vf", graph))
	}
	return all
}

func (s *scene) inGift(name string, f gift.Filter) contender {
	return clocked(name, func() image.Image {
		var dst draw.Image = image.NewNRGBA(s.source.Bounds())
		if extension(s.truth) == ".pfm" {
			dst = floatimage.New(dst.Bounds(), 1)
		}
		gift.New(f).Draw(dst, s.source)
		return dst
	})
}

// build compiles a command, once.
func (s *scene) build(pkg string) string {
	path := filepath.Join(s.work, filepath.Base(pkg))
	if _, err := os.Stat(path); err != nil {
		if out, err := exec.Command("go", "build", "-o", path, pkg).CombinedOutput(); err != nil {
			log.Fatalf("%s%v", out, err)
		}
	}
	return path
}

// process is a whole command, from its start to its exit.
func (s *scene) process(name string, args ...string) contender {
	return contender{name, func() (image.Image, time.Duration) {
		result, _, took := s.execute(args)
		return result, took
	}}
}

// execute runs a command with the file to write as its last argument.
func (s *scene) execute(args []string) (result image.Image, printed string, took time.Duration) {
	out := filepath.Join(s.work, "result"+extension(s.truth))
	command := exec.Command(args[0], append(slices.Clone(args[1:]), out)...)
	command.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)), fmt.Sprint(kernels.Variable, "=", kernels.Current()))
	command.Stderr = os.Stderr
	start := time.Now()
	printed, took = string(must(command.Output())), time.Since(start)
	return must(imagefile.Open(out)).Image, printed, took
}
