package recipe_test

import (
	"testing"

	"example.com/ssvr.git/filter/recipe"
)

func TestOnlyADepthRecipeWithoutViewsMeasuresItsSource(t *testing.T) {
	for name, want := range map[string]bool{"depth": true, "disparity": false, "paper-stereo": false, "photo": false, "mask": false} {
		if r, err := recipe.Builtin(name); err != nil || r.MeasuresSource() != want {
			t.Errorf("%s: want %v: %v", name, want, err)
		}
	}
}
