package filter

import (
	"embed"
	"strings"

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

// Builtin returns a filter that ships with the package.
func Builtin(name string) (*Filter, error) {
	file, err := builtins.Open("builtin/" + name + ".ssvr")
	if err != nil {
		return nil, registry.Unknown("model", name, Builtins())
	}
	defer file.Close()
	return Load(file)
}
