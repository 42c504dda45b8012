package cli

import (
	"cmp"
	"context"
	"image"
	"math"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/semaphore"

	"example.com/ssvr.git/internal/parallel"
)

// The most that a batch works on at once. An image with more pixels is worked on alone.
const (
	filesAtOnce  = 8
	pixelsAtOnce = 100e6
)

// A share is one file's part of --threads. Decoding takes one thread, so files run side by side. A large
// image takes more than an even part, which keeps others waiting and so bounds the memory.
type share struct {
	ctx         context.Context
	pool        *semaphore.Weighted
	total, even int
	threads     int // held, once admit has returned
}

// admit waits for the threads that an image of this size is due.
func (s *share) admit(size image.Point) error {
	due := math.Ceil(float64(s.total) * float64(size.X) * float64(size.Y) / pixelsAtOnce)
	threads := max(int(min(due, float64(s.total))), s.even)
	err := s.pool.Acquire(s.ctx, int64(threads))
	if err == nil {
		s.threads = threads
	}
	return err
}

// runBatch calls work for 0 to n−1, and passes each result to done: in order, and one at a time. An
// error from done stops the batch.
func runBatch[T any](c *cli.Context, n int, work func(i int, s *share) T, done func(i int, result T) error) error {
	threads := parallel.Threads(c.Int("threads"))
	atOnce, pool := min(threads, n, filesAtOnce), semaphore.NewWeighted(int64(threads))
	ctx, stop := context.WithCancel(c.Context)
	defer stop()
	var failure error
	err := parallel.Queued(ctx, atOnce, n, func(i int) (T, error) {
		s := &share{ctx: ctx, pool: pool, total: threads, even: threads / atOnce}
		defer func() { pool.Release(int64(s.threads)) }()
		return work(i, s), nil
	}, func(i int, result T) {
		if failure != nil {
			return
		}
		if failure = done(i, result); failure != nil {
			stop()
		}
	})
	return cmp.Or(failure, err, c.Context.Err())
}
