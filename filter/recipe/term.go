package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/registry"
	"example.com/ssvr.git/kernels"
)

// A Term is a carrier times a piecewise linear table of up to three gates. Each entry
// of the table is one weight; without gates there is one.
type Term struct {
	// Carrier names a map. "" is the constant 1.
	Carrier string `json:"carrier,omitempty"`
	Gates   []Gate `json:"gates,omitempty"`
	// Bands, if not 0, repeats the term for each AC band of the sliding DCT of this
	// size. Carrier and gates become the band's coefficients, and the band's inverse
	// transform follows the table.
	Bands int `json:"bands,omitempty"`
	// Dilation spaces a block's pixels apart, to reach coarser detail. 0 means 1.
	Dilation int `json:"dilation,omitempty"`
	// Directional gives a band and its transpose separate tables.
	Directional bool `json:"directional,omitempty"`
	// Colour leaves the term out when the training sources are all grey.
	Colour bool `json:"colour,omitempty"`
	// Only keeps the term to the "chroma" channels, or to the others, "luma". Elsewhere
	// its weights are 0 and it costs nothing.
	Only string `json:"only,omitempty"`
}

// Serves reports whether the term has a part in a channel.
func (t Term) Serves(channel string) bool {
	return t.Only == "" || (t.Only == "chroma") == pixels.Channels[channel].Chroma()
}

// Entries is the size of one of the term's tables. The first gate varies fastest.
func (t Term) Entries() int {
	n := 1
	for _, g := range t.Gates {
		n *= g.Size()
	}
	return n
}

// Tables is how many tables the term has.
func (t Term) Tables() int {
	if t.Bands == 0 {
		return 1
	}
	return t.Table(t.Bands-1, t.Bands-1) + 1
}

// Table is the index of the table of the band with the given frequencies, or −1 for
// the DC band, which has none.
func (t Term) Table(horizontal, vertical int) int {
	if t.Directional {
		return vertical*t.Bands + horizontal - 1
	}
	high, low := max(horizontal, vertical), min(horizontal, vertical)
	return high*(high+1)/2 + low - 1
}

// A Gate is one axis of a table, with evenly spaced knots from Min to Max. Beyond
// them the table is constant.
type Gate struct {
	Map string `json:"map"`
	// Index picks another of a survey's numbers than the first.
	Index int `json:"index,omitempty"`
	// Abs takes the map's absolute value.
	Abs bool `json:"abs,omitempty"`
	// Pool, if not 0, takes the root mean square of a window of this odd size.
	Pool int `json:"pool,omitempty"`
	// Scale names a statistic by which Min and Max are multiplied.
	Scale string `json:"scale,omitempty"`
	// Times names a map by which the gate's is multiplied, to vary the scale across the
	// image. With bands, it is read at each block's middle.
	Times string  `json:"times,omitempty"`
	Min   float64 `json:"min,omitempty"`
	// Max of 0 means 1.
	Max float64 `json:"max,omitempty"`
	// Knots of 0 means 9, the most that one instruction looks up.
	Knots int `json:"knots,omitempty"`
	// Vanish makes the term 0 at Max. It is for a last gate that is a statistic.
	Vanish bool `json:"vanish,omitempty"`
}

// Size returns the number of knots, with the default filled in.
func (g Gate) Size() int { return cmp.Or(g.Knots, 9) }

// Range returns Min and Max, with the default filled in.
func (g Gate) Range() (lo, hi float64) { return g.Min, cmp.Or(g.Max, 1) }

func (c checker) term(t Term) error {
	if t.Carrier != "" {
		if err := c.reference(t.Carrier, false); err != nil {
			return err
		}
	}
	if kinds := []string{"luma", "chroma"}; t.Only != "" && !slices.Contains(kinds, t.Only) {
		return registry.Unknown("kind of channel", t.Only, kinds)
	}
	if t.Bands == 0 && (t.Dilation != 0 || t.Directional) || t.Bands != 0 && t.Carrier == "" {
		return errors.New("dilation and directional need bands, and bands need a carrier")
	}
	if err := cmp.Or(within("the number of gates", len(t.Gates), 0, 3), within("bands", cmp.Or(t.Bands, 2), 2, MaxBands),
		within("dilation", cmp.Or(t.Dilation, 1), 1, 8)); err != nil {
		return err
	}
	for i, g := range t.Gates {
		err := c.gate(g)
		if name, _, _ := strings.Cut(g.Map, "."); err == nil && g.Vanish &&
			(i == 0 || i < len(t.Gates)-1 || !feature.Numeric(c.checked[name]) || g.Pool != 0 || g.Times != "") {
			err = errors.New("vanish is for a plain statistic, as the last of several gates")
		}
		if err != nil {
			return fmt.Errorf("gate %d: %w", i+1, err)
		}
	}
	return within("the size of the table", t.Entries(), 1, MaxWeights)
}

func (c checker) gate(g Gate) error {
	if err := cmp.Or(c.reference(g.Map, false), within("knots", g.Size(), 2, MaxKnots), within("pool", g.Pool, 0, kernels.MaxWindow)); err != nil {
		return err
	}
	if g.Pool != 0 && g.Pool%2 == 0 {
		return fmt.Errorf("pool is %d; it must be odd", g.Pool)
	}
	if lo, hi := g.Range(); !(hi-lo >= 1/pixels.Huge && lo >= -pixels.Huge && hi <= pixels.Huge) {
		return fmt.Errorf("min is %g and max is %g; min must be the lower, and both within ±%g", lo, hi, pixels.Huge)
	}
	if name, _, _ := strings.Cut(g.Map, "."); g.Index != 0 {
		if _, survey := c.checked[name].(feature.Survey); !survey || g.Index < 0 {
			return fmt.Errorf("the index is %d; only a survey has one, and it must not be negative", g.Index)
		}
	}
	if g.Times != "" {
		if err := c.reference(g.Times, false); err != nil {
			return err
		}
	}
	if g.Scale == "" {
		return nil
	}
	if err := c.reference(g.Scale, false); err != nil {
		return err
	}
	name, _, _ := strings.Cut(g.Scale, ".")
	if !feature.Numeric(c.checked[name]) {
		return fmt.Errorf("the scale %q is not a statistic", g.Scale)
	}
	return nil
}

// informant checks the survey that an informed map reads.
func (c checker) informant(spec Map, m feature.Map) error {
	informed, ok := m.(feature.Informed)
	if !ok {
		return nil
	}
	if len(spec.Of) > 0 {
		name, _, _ := strings.Cut(spec.Of[0], ".")
		if survey, ok := c.checked[name].(feature.Survey); ok && survey.Name() == informed.Reads() && !c.Maps[name].Calibrate {
			return nil
		}
	}
	return fmt.Errorf("the first map that feature %s reads must be a %s", spec.Feature, informed.Reads())
}
