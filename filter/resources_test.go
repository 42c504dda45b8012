package filter_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/testimages"
)

// A tripwire counts the pixels that are read or set, and cancels at the first.
type tripwire struct {
	draw.Image
	cancel  func()
	touched int
}

func (w *tripwire) At(int, int) color.Color { w.Set(0, 0, nil); return color.Black }

func (w *tripwire) Set(int, int, color.Color) { w.cancel(); w.touched++ }

func TestCancellingStopsAtTheNextRowOrTile(t *testing.T) {
	large := image.NewGray(image.Rect(0, 0, 3000, 3000))
	for _, reading := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		wire := &tripwire{Image: large, cancel: cancel}
		var dst, src draw.Image = wire, large
		if reading {
			dst, src = src, dst
		}
		if err := blurs[0].Draw(ctx, dst, src, &filter.Options{Threads: 2}); !errors.Is(err, context.Canceled) || wire.touched > len(large.Pix)/20 {
			t.Errorf("got %v after %d pixels", err, wire.touched)
		}
	}
}

// leastAllocated is the fewest bytes that a call allocates once the pools are filled.
func leastAllocated(call func()) uint64 {
	least := uint64(math.MaxUint64)
	for range 4 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		call()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	return least
}

func TestDrawAllocatesNoMoreForALargerImage(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); testing.Short() || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("it is slow, and the race detector empties pools at random")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // a pool keeps some of its items per processor
	sources := func(r image.Rectangle) map[string]image.Image {
		all := map[string]image.Image{"YCbCr": image.NewYCbCr(r, image.YCbCrSubsampleRatio420), "NYCbCrA": image.NewNYCbCrA(r, image.YCbCrSubsampleRatio444)}
		for _, name := range []string{"Gray", "RGBA", "NRGBA64", "CMYK", "Paletted", "float colour", "foreign RGBA"} {
			img := canvases[name](r)
			draw.Draw(img, image.Rect(0, 0, r.Dx()-40, 20), image.NewUniform(color.NRGBA{200, 10, 60, 130}), image.Point{}, draw.Src)
			all[name] = img
		}
		return all
	}
	small, large := sources(image.Rect(0, 0, 64, 64)), sources(image.Rect(0, 0, 1100, 300))
	for name := range small {
		for _, inPlace := range []bool{false, true} {
			cost := func(src image.Image) uint64 {
				dst, drawable := src.(draw.Image)
				chain := filter.Chain{blurs[0], blurs[1]}
				if !inPlace || !drawable {
					dst, chain = image.NewNRGBA(src.Bounds()), chain[1:]
				}
				return leastAllocated(func() {
					if err := chain.Draw(t.Context(), dst, src, nil); err != nil {
						t.Fatal(err)
					}
				})
			}
			if inPlace && name != "RGBA" && name != "float colour" {
				continue
			}
			if few, many := cost(small[name]), cost(large[name]); many > few+128 {
				t.Errorf("%s, in place %v: %d bytes for a small image and %d for a large one", name, inPlace, few, many)
			}
		}
	}
}

func TestManyCallsLeaveTheHeapAndTheGoroutinesFlat(t *testing.T) {
	calls := 10_000
	if testing.Short() {
		calls = 400
	}
	photo := testimages.Photo(8, 66, 1) // tall enough for two tiles
	sources := []image.Image{photo, foreign{photo}, cutOut(photo, image.Black, func(x, y int) bool { return x < y })}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	after := func(calls int) (heap uint64) {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				dst := image.NewNRGBA(photo.Rect)
				for i := range calls / 4 {
					ctx, chain := t.Context(), filter.Chain(blurs[i%2:])
					if i%50 == 0 {
						chain = filter.Chain{denoise}
					} else if i%50 == 1 {
						ctx = cancelled
					}
					if err := chain.Draw(ctx, dst, sources[i%3], &filter.Options{Threads: 2}); err != ctx.Err() {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return stats.HeapObjects
	}
	goroutines := runtime.NumGoroutine()
	if first, last := after(400), after(calls); last > first+500 {
		t.Errorf("the heap grew from %d objects to %d", first, last)
	}
	// A goroutine is still counted for a moment after it has said that it is done.
	for wait := 0; runtime.NumGoroutine() > goroutines; wait++ {
		if time.Sleep(10 * time.Millisecond); wait == 500 {
			t.Fatalf("there were %d goroutines, and now %d", goroutines, runtime.NumGoroutine())
		}
	}
}

func TestBuiltinParsesOnceAndSharesNoWeights(t *testing.T) {
	parsing := leastAllocated(func() { must(filter.Load(bytes.NewReader(must(os.ReadFile("builtin/denoise.ssvr"))))) })
	if again := leastAllocated(func() { must(filter.Builtin("denoise")) }); again > parsing/4 {
		t.Errorf("parsing allocates %d bytes, and asking again %d", parsing, again)
	}
	must(filter.Builtin("denoise")).Model().Weights[0][0][0]++
	if must(filter.Builtin("denoise")).Model().Weights[0][0][0] != must(filter.ReadModel(bytes.NewReader(must(os.ReadFile("builtin/denoise.ssvr"))))).Weights[0][0][0] {
		t.Error("one caller changed another's model")
	}
}
