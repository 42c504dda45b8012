package recipe

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/internal/registry"
)

// WithParam returns a copy of a recipe in which every map that has a parameter, such as
// "max-disparity", has the given value for it. It is an error if none has.
func (r *Recipe) WithParam(name string, value any) (*Recipe, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("parameter %s: %w", name, err)
	}
	changed, valid := *r, map[string]json.RawMessage{}
	changed.Maps = maps.Clone(r.Maps)
	for key, spec := range r.Maps {
		m, err := feature.New(spec.Feature, spec.Params)
		if err != nil {
			return nil, fmt.Errorf("map %q: %w", key, err)
		}
		params := registry.Params(m)
		if maps.Copy(valid, params); params[name] != nil {
			params[name], spec.Params = text, params
			changed.Maps[key] = spec
		}
	}
	if valid[name] == nil {
		return nil, registry.Unknown("parameter", name, slices.Sorted(maps.Keys(valid)))
	}
	if err := changed.Validate(); err != nil {
		return nil, err
	}
	return &changed, nil
}
