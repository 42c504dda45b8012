package train

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// A set streams examples through passes, and keeps the first ones that fit its cache.
// Passes go round in order, so evicting would gain nothing.
type set struct {
	examples       Examples
	recipe         *recipe.Recipe
	source, target filter.Samples
	training, held []int // indexes of examples
	banded         bool  // whether a band of each example is held out instead
	threads        int
	largest        int // pixels in an example
	progress       func(Progress)
	last           Progress

	mu    sync.Mutex
	cache map[int]*sample
	room  int
}

// A sample is an example ready for the engine.
type sample struct {
	Example
	job   *engine.Job
	truth *pixels.Truth
	// Training does not see the rows from top up to bottom.
	top, bottom int
	unit        float32 // of a sparse source, or 0
	bytes       int     // as counted in the cache
}

// band returns the rows that are held out of an example of height h in a small set.
func band(h int) (top, bottom int) {
	if h < 64 {
		return 0, 0
	}
	return h * 5 / 8, h * 6 / 8
}

func (s *set) take(i int) (*sample, error) {
	s.mu.Lock()
	x := s.cache[i]
	s.mu.Unlock()
	if x == nil {
		e, err := s.examples.Example(i)
		if err != nil {
			return nil, err
		}
		e.Name = cmp.Or(e.Name, fmt.Sprint("example ", i+1))
		x = &sample{Example: e}
		if err := x.open(s.recipe); err != nil {
			return nil, fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	// The survey finds these, so they change after a sample was first cached.
	x.job.Source().Unit, x.truth.Unit = cmp.Or(s.source.Unit, 1), cmp.Or(s.target.Unit, 1)
	if s.banded {
		x.top, x.bottom = band(x.truth.H)
	}
	return x, nil
}

func (x *sample) open(r *recipe.Recipe) (err error) {
	if err := r.CheckInputs(slices.Sorted(maps.Keys(x.With))); err != nil {
		return err
	}
	if err := x.inRawUnits(r); err != nil {
		return err
	}
	if x.truth, err = pixels.OpenTruth(x.Target, x.Weights, r.Output() == recipe.Depth); err != nil {
		return fmt.Errorf("target: %w", err)
	}
	if x.job, err = engine.NewJob(x.Source, x.With); err != nil {
		return err
	}
	if r.Sparse {
		if x.unit, err = x.job.Sift(context.Background(), nil); err != nil {
			return err
		}
	}
	if source := x.job.Source(); source.W != x.truth.W || source.H != x.truth.H {
		return fmt.Errorf("the sizes differ: the source is %d×%d and the target %d×%d", source.W, source.H, x.truth.W, x.truth.H)
	}
	return nil
}

// keep caches a sample, whose job may have grown, if there is room.
func (s *set) keep(i int, x *sample) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.room += x.bytes
	x.bytes, x.job.Solves = x.job.Bytes()+x.truth.Bytes()+1024, nil
	if x.truth.Weights != nil {
		x.bytes += x.truth.Weights.Bytes()
	}
	if x.bytes > s.room {
		delete(s.cache, i)
		return
	}
	s.cache[i], s.room = x, s.room-x.bytes
}

// busyPixels bounds the pixels of the examples that are worked on at once. Threads left
// over share the tiles of each.
const busyPixels = 8 << 20

// pass calls work on some examples, concurrently, and merge on the results in order.
func pass[T any](ctx context.Context, s *set, step string, indexes []int, work func(*sample) (T, error), merge func(position int, result T)) error {
	if s.last.Step != step {
		s.last = Progress{Step: step}
	}
	s.last.Pass, s.last.Total = s.last.Pass+1, len(indexes)
	atOnce := max(1, min(s.threads, len(indexes), busyPixels/max(s.largest, 1)))
	return parallel.Ordered(ctx, atOnce, len(indexes), func(position int) (result T, err error) {
		x, err := s.take(indexes[position])
		if err != nil {
			return result, err
		}
		defer s.keep(indexes[position], x)
		x.job.Threads = s.threads / atOnce
		if result, err = work(x); err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%s: %w", x.Name, err)
		}
		return result, err
	}, func(position int, result T) {
		merge(position, result)
		if s.last.Done = position + 1; s.progress != nil {
			s.progress(s.last)
		}
	})
}

// labels are a rectangle of one channel of a target.
type labels struct {
	target  engine.Plane // 0 where the weight is
	weights engine.Plane // the zero Plane if all are 1
	memory  [3]kernels.Buffer
}

var labelMemory = sync.Pool{New: func() any { return new(labels) }}

func (l *labels) release() { labelMemory.Put(l) }

// labels reads the w×h rectangle at (left, top) as training may see it.
func (x *sample) labels(channel string, left, top, w, h int) *labels {
	l := labelMemory.Get().(*labels)
	l.target, l.weights = l.memory[0].Plane(w, h), engine.Plane{}
	x.truth.ReadChannel(l.target, pixels.Channels[channel], left, top, &l.memory[2])
	if x.unit != 0 {
		kernels.Mix(l.target, 0, kernels.Scaled{Weight: x.truth.Unit / x.unit, Plane: l.target})
	}
	from, to := max(x.top-top, 0), min(x.bottom-top, h)
	if x.truth.Complete() && from >= to {
		return l
	}
	l.weights = l.memory[1].Plane(w, h)
	x.truth.ReadWeights(l.weights, left, top, &l.memory[2])
	l.weights.View(0, from, w, max(to-from, 0)).Fill(0)
	for y := range h {
		for i, weight := range l.weights.Row(y) {
			if weight == 0 {
				l.target.Row(y)[i] = 0
			}
		}
	}
	return l
}

func (x *sample) wholeLabels(channel string) *labels {
	return x.labels(channel, 0, 0, x.truth.W, x.truth.H)
}

// weight is the sum of the weights.
func (l *labels) weight() (sum float64) {
	if l.weights.Pix == nil {
		return float64(l.target.W * l.target.H)
	}
	for y := range l.weights.H {
		for _, w := range l.weights.Row(y) {
			sum += float64(w)
		}
	}
	return sum
}
