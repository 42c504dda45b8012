package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/ssvr.git/filter/internal/pixels"
)

func (c checker) optional(ref string) bool {
	name, _, _ := strings.Cut(ref, ".")
	return slices.Contains(c.Optional, name)
}

func (c checker) units() error {
	switch {
	case (c.Sparse || c.Unit != 0) && c.Output() != Depth:
		return errors.New("sparse and unit are for recipes of the kind depth")
	case c.Sparse && c.Unit != 0:
		return errors.New("a sparse recipe keeps its source's units, so it has no unit")
	case !(c.Unit >= 0 && c.Unit <= pixels.Huge):
		return fmt.Errorf("unit is %g; it must be from 0 to %g", c.Unit, pixels.Huge)
	}
	return nil
}

// diffusion checks what is special to the ith stage, if it is one of diffusion.
func (c checker) diffusion(i int, s Stage) error {
	if !s.Diffusion {
		if s.Steps != 0 || s.Outlier != 0 {
			return errors.New("steps and outlier are for diffusion stages")
		}
		return nil
	}
	for j, t := range s.Terms {
		name, _, _ := strings.Cut(t.Carrier, ".")
		switch {
		case t.Carrier == "" || t.Bands != 0:
			return fmt.Errorf("term %d: in a diffusion stage a term needs a carrier, its candidate, and has no bands", j+1)
		case j == 0 && t.Colour:
			return errors.New("the first term is where the solve starts, so it cannot be for colour alone")
		case c.Sparse && (name == Source && j == 0 || name == Estimate && i == 0):
			return fmt.Errorf("term %d: %q has unknown pixels, so it cannot stand here; start from a filled map", j+1, t.Carrier)
		}
	}
	if !(s.Outlier >= 0) {
		return errors.New("outlier must not be negative")
	}
	return within("steps", s.Steps, 0, 100000)
}
