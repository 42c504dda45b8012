package train

import (
	"slices"
	"strings"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// A ledger estimates filtering time per pixel, in units of one tap of a linear filter. It is
// a model and not a clock, so that the same examples give the same recipe on any machine.
type ledger struct {
	maps map[string]recipe.Map
	paid map[string]bool // by each map in use, whether it is computed already
}

// cost returns what some terms would add.
func (l ledger) cost(terms []recipe.Term) (taps int) {
	reads(l.maps, terms, func(name string) {
		if !l.paid[name] {
			m, _ := feature.New(l.maps[name].Feature, l.maps[name].Params) // the menu is valid
			taps += feature.Cost(m)
		}
	})
	for _, t := range terms {
		taps += termCost(t)
	}
	return taps
}

// holds reports whether a recipe has room for the maps that some terms would add.
func (l ledger) holds(terms []recipe.Term) bool {
	n := len(l.paid)
	reads(l.maps, terms, func(name string) {
		if _, used := l.paid[name]; !used {
			n++
		}
	})
	return n <= recipe.MaxMaps
}

// newLedger starts a stage. Maps that earlier stages read are kept, unless they read the estimate.
func newLedger(maps map[string]recipe.Map, earlier []recipe.Stage) ledger {
	l := ledger{maps, map[string]bool{}}
	for _, s := range earlier {
		reads(maps, s.Terms, func(name string) {
			l.paid[name] = !slices.ContainsFunc(maps[name].Of, func(ref string) bool {
				input, _, _ := strings.Cut(ref, ".")
				_, defined := maps[input]
				return input == recipe.Estimate || defined && !l.paid[input]
			})
		})
	}
	return l
}

func termCost(t recipe.Term) int {
	taps := 3
	if len(t.Gates) > 0 {
		first := t.Gates[0].Size()
		taps = ceil(first-1, 8) * (4 + 4*t.Entries()/first)
	}
	if t.Bands == 0 {
		return taps
	}
	shape := kernels.Shape{Size: t.Bands, Dilation: max(t.Dilation, 1), Sources: 1}
	if shape.Fused() && len(t.Gates) == 1 && t.Gates[0].Pool == 0 {
		return t.Bands * t.Bands * (t.Bands + 3)
	}
	for _, g := range t.Gates {
		taps += 2 * g.Pool
	}
	return t.Bands * t.Bands * (3*t.Bands + taps)
}
