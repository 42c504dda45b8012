package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestOrderedMergesInOrderAndHoldsFewResults(t *testing.T) {
	for threads := 1; threads <= 5; threads++ {
		var held atomic.Int32
		next := 0
		err := Ordered(t.Context(), threads, 300, func(i int) (int, error) {
			if n := held.Add(1); int(n) > 2*threads {
				return 0, fmt.Errorf("%d results held", n)
			}
			for range i * 7 % 13 {
				runtime.Gosched()
			}
			return i * i, nil
		}, func(i, square int) {
			if held.Add(-1); i != next || square != i*i {
				t.Errorf("got %d and %d at turn %d", i, square, next)
			}
			next++
		})
		if err != nil || next != 300 {
			t.Errorf("%d threads merged %d: %v", threads, next, err)
		}
	}
}

func TestQueuedWorksOnPastASlowTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 20
		last := make(chan struct{})
		var order []int
		err := Queued(t.Context(), 2, n, func(i int) (int, error) {
			switch i {
			case 0:
				<-last
			case n - 1:
				close(last)
			}
			return i, nil
		}, func(_, i int) { order = append(order, i) })
		if err != nil || len(order) != n || !slices.IsSorted(order) {
			t.Errorf("merged %v: %v", order, err)
		}
	})
}

func TestTheFirstErrorWins(t *testing.T) {
	err := Each(t.Context(), 4, 100, func(i int) error {
		if i >= 17 {
			return fmt.Errorf("task %d", i)
		}
		return nil
	})
	if err == nil || err.Error() != "task 17" {
		t.Errorf("got %v", err)
	}
}

func TestCancellingStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ran := 0
	err := Each(ctx, 1, 100, func(int) error { ran++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || ran != 1 {
		t.Errorf("ran %d: %v", ran, err)
	}
}
