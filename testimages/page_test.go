package testimages

import (
	"reflect"
	"testing"
)

func TestAPageFollowsItsSeedAndItsInkIsDark(t *testing.T) {
	spoiled := func(w, h int, seed uint64) Page {
		p := PrintedPage(w, h, 200, seed)
		return p.Backed(p, seed).Shaded(seed).Framed(seed)
	}
	if !reflect.DeepEqual(spoiled(90, 70, 1), spoiled(90, 70, 1)) || reflect.DeepEqual(spoiled(90, 70, 1), spoiled(90, 70, 2)) || spoiled(1, 1, 1).Scan.Rect.Empty() {
		t.Error("a page does not follow its seed")
	}
	p := PrintedPage(200, 150, 300, 3)
	var sums, counts [2]float64
	for i, ink := range p.Ink.Pix {
		sums[ink/128], counts[ink/128] = sums[ink/128]+float64(p.Scan.Pix[i]), counts[ink/128]+1
	}
	if ink, paper := sums[0]/counts[0], sums[1]/counts[1]; !(ink < 0.8*paper) {
		t.Errorf("ink is %.0f on paper of %.0f", ink, paper)
	}
}
