package cli

import (
	"errors"
	"flag"
	"image"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/urfave/cli/v2"
)

func TestABatchOverlapsFilesWithinItsBounds(t *testing.T) {
	for _, want := range []struct{ threads, megapixels, files, each int }{{1, 1, 1, 1}, {4, 1, 4, 1}, {32, 1, 8, 4}, {8, 24, 4, 2}, {8, 300, 1, 8}} {
		synctest.Test(t, func(t *testing.T) {
			options := flag.NewFlagSet("", flag.ContinueOnError)
			options.Int("threads", want.threads, "")
			var running atomic.Int32
			most, next := 0, 0
			err := runBatch(cli.NewContext(nil, options, nil), 20, func(i int, s *share) int {
				if err := s.admit(image.Pt(1000*want.megapixels, 1000)); err != nil || s.threads != want.each {
					t.Errorf("%+v: a file has %d threads: %v", want, s.threads, err)
				}
				defer running.Add(-1)
				atOnce := running.Add(1)
				time.Sleep(time.Duration(20 - i))
				return int(atOnce)
			}, func(i, atOnce int) error {
				if i != next {
					t.Errorf("%+v: file %d came in place of %d", want, i, next)
				}
				most, next = max(most, atOnce), next+1
				return nil
			})
			if err != nil || most != want.files || next != 20 {
				t.Errorf("%+v: %d files, %d at once: %v", want, next, most, err)
			}
		})
	}
}

func TestAnErrorStopsABatch(t *testing.T) {
	options, broken := flag.NewFlagSet("", flag.ContinueOnError), errors.New("broken")
	options.Int("threads", 2, "")
	var started atomic.Int32
	reported := 0
	err := runBatch(cli.NewContext(nil, options, nil), 20, func(i int, s *share) int {
		if started.Add(1); i > 0 {
			<-s.ctx.Done()
		}
		return i
	}, func(int, int) error {
		reported++
		return broken
	})
	if err != broken || reported != 1 || started.Load() > 2 {
		t.Errorf("started %d files, and reported %d: %v", started.Load(), reported, err)
	}
}
