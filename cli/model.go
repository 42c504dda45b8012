package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/recipe"
)

// named returns the built-in thing of a name, or else what is in the file of that name.
func named[T any](kind, name string, builtins []string, builtin func(string) (T, error), read func(io.Reader) (T, error)) (thing T, err error) {
	if slices.Contains(builtins, name) {
		return builtin(name)
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return thing, fmt.Errorf("%s: no such file, and no built-in %s: those are %s", name, kind, strings.Join(builtins, ", "))
	}
	if err == nil {
		defer file.Close()
		thing, err = read(file)
	}
	if err != nil {
		return thing, fmt.Errorf("%s: %w", name, cause(err))
	}
	return thing, nil
}

func openRecipe(name string) (*recipe.Recipe, error) {
	return named("recipe", name, recipe.Names(), recipe.Builtin, recipe.Read)
}

// openModel also opens a model that this program cannot run.
func openModel(name string) (*filter.Model, error) {
	return named("model", name, filter.Builtins(), func(name string) (*filter.Model, error) {
		f, err := filter.Builtin(name)
		if err != nil {
			return nil, err
		}
		return f.Model(), nil
	}, filter.ReadModel)
}

func disparityFlag() cli.Flag {
	return &cli.IntFlag{Name: "max-disparity", Usage: "search up to `N` pixels for stereo matches", DefaultText: "the recipe's"}
}

// openFilter returns the filter that --model and --max-disparity describe.
func openFilter(c *cli.Context) (*filter.Filter, error) {
	f, err := named("model", c.String("model"), filter.Builtins(), filter.Builtin, filter.Load)
	if err != nil || !c.IsSet("max-disparity") {
		return f, err
	}
	if f, err = f.WithParam("max-disparity", c.Int("max-disparity")); err != nil {
		return nil, fmt.Errorf("%s: %w", c.String("model"), err)
	}
	return f, nil
}
