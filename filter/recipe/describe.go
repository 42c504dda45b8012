package recipe

import (
	"cmp"
	"fmt"
	"strings"
)

// String writes the term as a formula, in which T is its table.
func (t Term) String() string {
	var gates []string
	for _, g := range t.Gates {
		gates = append(gates, g.String())
	}
	name := "T(" + strings.Join(gates, ", ") + ")"
	if len(gates) == 0 {
		name = cmp.Or(t.Carrier, "bias")
	} else if t.Carrier != "" {
		name = t.Carrier + " × " + name
	}
	if t.Bands > 0 {
		name = fmt.Sprintf("%d×%[1]d bands: %s", t.Bands, name)
	}
	return name
}

// String writes what the gate reads as a formula.
func (g Gate) String() string {
	name := g.Map
	if g.Pool > 0 {
		name = fmt.Sprintf("rms%d(%s)", g.Pool, name)
	} else if g.Abs {
		name = "|" + name + "|"
	}
	if g.Scale != "" {
		name += " / " + g.Scale
	}
	return name
}
