package train

import (
	"image"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/ssvr.git/filter/recipe"
)

// largeExamples notices when two are being decoded at once.
type largeExamples struct {
	picture    image.Image
	decoding   atomic.Int32
	overlapped atomic.Bool
}

func (*largeExamples) Len() int { return 3 }

func (e *largeExamples) Example(int) (Example, error) {
	if e.decoding.Add(1) > 1 {
		e.overlapped.Store(true)
	}
	defer e.decoding.Add(-1)
	time.Sleep(time.Second)
	return Example{Source: e.picture, Target: e.picture}, nil
}

func TestTheSurveyOpensLargeExamplesOneAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		examples := &largeExamples{picture: image.NewGray(image.Rect(0, 0, busyPixels/1024/2+1, 1024))}
		if _, err := survey(t.Context(), examples, Options{Recipe: new(recipe.Recipe), Threads: 8, CacheBytes: 1}); err != nil || examples.overlapped.Load() {
			t.Errorf("overlapped %v: %v", examples.overlapped.Load(), err)
		}
	})
}
