// Command speed prints the time and the quality of the built-in models and of their peers, for
// every combination of the lists that it is given.
//
//	go run -C bench ./speed -models denoise-fast -sizes 64x64,1000x1000 -ways apply,gift,command,peers
//
// The peers outside Go are ffmpeg and a Python with OpenCV. It leaves out those that it cannot find.
package main

import (
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/kernels"
)

var (
	photos  = flag.String("photos", "", "a `folder` of clean photos of one size or its transpose, in place of generated ones")
	python  = flag.String("python", "python3", "a Python that has OpenCV")
	least   = flag.Duration("time", 300*time.Millisecond, "repeat each case for this long, and keep its best time")
	plotTo  = flag.String("plot", "", "also draw PSNR against time into this PNG `file`")
	onlyHot = flag.Bool("kernels", false, "print each hot kernel's share of the core's peak instead")

	models  = list("models", strings.Join(filter.Builtins(), ","))
	sizes   = list("sizes", "64x64,1000x1000,6000x4000")
	types   = list("types", "colour8,colour16,ycbcr,grey8,grey16")
	threads = list("threads", fmt.Sprint("1,", runtime.NumCPU()))
	tiers   = list("tiers", strings.ReplaceAll(strings.Trim(fmt.Sprint(kernels.Tiers()), "[]"), " ", ","))
	ways    = list("ways", "apply,gift,command,train,peers")
)

func list(name, all string) func() []string {
	value := flag.String(name, all, "a `list` with commas")
	return func() []string { return strings.Split(*value, ",") }
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// A contender does a scene's job once. It returns the result, and the time that counts.
type contender struct {
	name string
	run  func() (image.Image, time.Duration)
}

// clocked is a contender all of whose time counts.
func clocked(name string, run func() image.Image) contender {
	return contender{name, func() (image.Image, time.Duration) {
		start := time.Now()
		return run(), time.Since(start)
	}}
}

func (c contender) best() (result image.Image, best time.Duration) {
	result, best = c.run()
	for spent := best; spent < *least; {
		_, took := c.run()
		best, spent = min(best, took), spent+took
	}
	return result, best
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *onlyHot {
		eachTier(printKernels)
		return
	}
	work := must(os.MkdirTemp("", "ssvr-speed"))
	defer os.RemoveAll(work)
	var marks []mark
	fmt.Println("| Filter | Size | Type | Threads | Tier | ms per megapixel | Quality |\n|---|---|---|---|---|---|---|")
	for _, size := range sizes() {
		for _, kind := range types() {
			var s *scene
			for _, model := range models() {
				// The peers run once for all the models of a task.
				fresh := s == nil || s.task != taskOf(model)
				if fresh {
					s = newScene(taskOf(model), size, kind, work)
				}
				marks = append(marks, s.measure(model, fresh)...)
			}
		}
	}
	if *plotTo != "" {
		must(0, drawPlot(*plotTo, marks))
	}
}

func eachTier(visit func(kernels.Tier)) {
	for _, tier := range kernels.Tiers() {
		if slices.Contains(tiers(), tier.String()) {
			must(0, kernels.Use(tier))
			visit(tier)
		}
	}
}

func (s *scene) measure(model string, withPeers bool) (marks []mark) {
	for _, count := range threads() {
		runtime.GOMAXPROCS(must(strconv.Atoi(count)))
		report := func(all []contender, tier string) {
			for _, c := range all {
				result, took := c.best()
				m := mark{name: c.name, ours: tier != "", cost: float64(took.Nanoseconds()) / float64(s.size.X*s.size.Y)}
				m.quality, m.unit = s.judge(result)
				fmt.Printf("| %s | %d×%d | %s | %s | %s | %.1f | %.2f %s |\n", m.name, s.size.X, s.size.Y, s.kind, count, tier, m.cost, m.quality, m.unit)
				marks = append(marks, m)
			}
		}
		if withPeers && slices.Contains(ways(), "peers") {
			report(s.peers(), "")
		}
		eachTier(func(tier kernels.Tier) { report(s.ours(model), tier.String()) })
	}
	return marks
}
