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
		return thing, about(name, err)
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

// openChain returns the filters that --model and the parameters' options describe.
func openChain(c *cli.Context) (chain filter.Chain, err error) {
	for _, name := range c.StringSlice("model") {
		f, err := named("model", name, filter.Builtins(), filter.Builtin, filter.Load)
		if err != nil {
			return nil, err
		}
		chain = append(chain, f)
	}
	for _, p := range parameters {
		if len(chain) == 0 && c.IsSet(p.option) {
			return nil, fmt.Errorf("--%s needs --model", p.option)
		}
	}
	return withParameters(c, chain)
}

// outputOf returns what a chain gives. A mask or a depth map stays one when a model of pictures follows.
func outputOf(chain filter.Chain) recipe.Kind {
	for _, f := range slices.Backward(chain) {
		if kind := f.Model().Recipe.Output(); kind != recipe.Picture {
			return kind
		}
	}
	return recipe.Picture
}
