// Package parallel owns all the concurrency of filtering, training and batches of files.
package parallel

import (
	"context"
	"runtime"
	"sync"
)

// Threads turns a request of 0 or less into all cores.
func Threads(requested int) int {
	if requested <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return requested
}

// Each calls work for 0 to n−1, on up to the given number of threads.
func Each(ctx context.Context, threads, n int, work func(i int) error) error {
	return Queued(ctx, threads, n, func(i int) (struct{}, error) { return struct{}{}, work(i) }, func(int, struct{}) {})
}

// Ordered is [Each] with results. They reach merge one at a time and in order, so
// a floating-point sum comes out the same on any number of threads, and so does
// the error. At most two results per thread are held at once.
func Ordered[T any](ctx context.Context, threads, n int, work func(i int) (T, error), merge func(i int, result T)) error {
	return run(ctx, threads, n, 2*Threads(threads), work, merge)
}

// Queued is [Ordered] for small results. Any number may wait for their turn, so slow work holds up no thread.
func Queued[T any](ctx context.Context, threads, n int, work func(i int) (T, error), merge func(i int, result T)) error {
	return run(ctx, threads, n, n, work, merge)
}

func run[T any](ctx context.Context, threads, n, window int, work func(int) (T, error), merge func(int, T)) error {
	type outcome struct {
		result T
		err    error
	}
	var (
		mu           sync.Mutex
		progress     = sync.NewCond(&mu)
		waiting      = map[int]outcome{}
		next, merged int
		failure      error
	)
	worker := func() {
		mu.Lock()
		defer mu.Unlock()
		for next < n && failure == nil {
			if next >= merged+window {
				progress.Wait()
				continue
			}
			i, done := next, outcome{err: ctx.Err()}
			next++
			if done.err == nil {
				func() {
					mu.Unlock()
					defer mu.Lock()
					done.result, done.err = work(i)
				}()
			}
			waiting[i] = done
			for first, ok := waiting[merged]; ok && failure == nil; first, ok = waiting[merged] {
				if failure = first.err; failure == nil {
					merge(merged, first.result)
				}
				delete(waiting, merged)
				merged++
			}
			progress.Broadcast()
		}
	}
	var others sync.WaitGroup
	for range min(Threads(threads), n) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
	return failure
}

// Bands calls work for runs of at most size rows out of h.
func Bands(ctx context.Context, threads, h, size int, work func(y, rows int)) error {
	return Each(ctx, threads, (h+size-1)/size, func(i int) error {
		work(i*size, min(size, h-i*size))
		return nil
	})
}
