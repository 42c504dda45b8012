package train

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/disintegration/gift"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/testimages"
)

const checkedPairs = 8

// warningsOf returns what auto says of pairs whose targets are filtered, and then shifted by an offset.
func warningsOf(t *testing.T, offset image.Point, filters ...gift.Filter) []string {
	const margin = 8
	var examples Pairs
	for seed := range uint64(checkedPairs) {
		picture := testimages.GreyPhoto(80+10*int(seed), 96, seed)
		target, middle := image.NewGray(picture.Rect), picture.Rect.Inset(margin)
		gift.New(filters...).Draw(target, picture)
		examples = append(examples, Example{Source: picture.SubImage(middle), Target: target.SubImage(middle.Sub(offset))})
	}
	set, err := survey(t.Context(), examples, Options{Recipe: new(recipe.Recipe)})
	if err != nil {
		t.Fatal(err)
	}
	var report Report
	if err := (&trainer{set: set}).inspectPairs(t.Context(), new(setting), &report); err != nil {
		t.Fatal(err)
	}
	return report.Warnings
}

func TestFiltersThatMoveEdgesEvenlyAreNotTakenForMisalignment(t *testing.T) {
	for name, filters := range map[string][]gift.Filter{
		"dilation by 1":       {gift.Maximum(3, false)},
		"dilation by 2":       {gift.Maximum(5, false)},
		"round dilation by 4": {gift.Maximum(9, true)},
		"erosion by 2":        {gift.Minimum(5, false)},
		"inverted dilation":   {gift.Maximum(5, false), gift.Invert()},
		"dilated mask":        {gift.Threshold(50), gift.Maximum(5, false)},
		"blur":                {gift.GaussianBlur(3)},
		"edges":               {gift.Sobel()},
	} {
		if warnings := warningsOf(t, image.Point{}, filters...); warnings != nil {
			t.Errorf("%s: %q", name, warnings)
		}
	}
}

func TestAShiftIsFoundBehindAFilter(t *testing.T) {
	for name, f := range map[string]gift.Filter{"gamma": gift.Gamma(2), "inversion": gift.Invert(), "blur": gift.GaussianBlur(1)} {
		for _, offset := range []image.Point{{2, 0}, {-3, 5}} {
			warnings := warningsOf(t, offset, f)
			if all := strings.Join(warnings, "\n"); strings.Count(all, fmt.Sprintf("(%d, %d)", offset.X, offset.Y)) != checkedPairs {
				t.Errorf("%s, shifted by %v:\n%s", name, offset, all)
			}
		}
	}
}
