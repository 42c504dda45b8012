package filter

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.com/ssvr.git/internal/registry"
)

// Default names the built-in model that the command line applies when none is given.
const Default = "denoise"

//go:embed builtin/*.ssvr
var builtins embed.FS

// Builtins lists the built-in models.
func Builtins() (names []string) {
	files, _ := builtins.ReadDir("builtin") // embedded, so it is there
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".ssvr"))
	}
	return names
}

// loaders parse each built-in model on its first use.
var loaders = func() map[string]func() (*Filter, error) {
	all := map[string]func() (*Filter, error){}
	for _, name := range Builtins() {
		all[name] = sync.OnceValues(func() (*Filter, error) {
			file, err := builtins.Open("builtin/" + name + ".ssvr")
			if err != nil {
				return nil, err
			}
			defer file.Close()
			return Load(file)
		})
	}
	return all
}()

// Builtin returns a filter that ships with the package. Only the first call for a name
// parses its model.
func Builtin(name string) (*Filter, error) {
	load, ok := loaders[name]
	if !ok {
		return nil, registry.Unknown("model", name, Builtins())
	}
	shared, err := load()
	if err != nil {
		return nil, err
	}
	// A caller who derives a model from this one must not reach the others' weights and maps.
	m := *shared.model
	m.Recipe.Maps, m.Levels, m.Weights = maps.Clone(m.Recipe.Maps), maps.Clone(m.Levels), nil
	for _, stage := range shared.model.Weights {
		channels := make([][]float32, len(stage))
		for c, weights := range stage {
			channels[c] = slices.Clone(weights)
		}
		m.Weights = append(m.Weights, channels)
	}
	return &Filter{&m, shared.engine, shared.cascade}, nil
}
