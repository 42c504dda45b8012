package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/recipe"
)

func infoCommand() *cli.Command {
	return &cli.Command{
		Name: "info", Usage: "describe a model", ArgsUsage: "MODEL", Action: info,
		Description: examples("info denoise", "info --json look.ssvr"),
		Flags:       []cli.Flag{switchFlag("json", "print the model, without its weights, as JSON")},
	}
}

func info(c *cli.Context) error {
	if err := wantArguments(c, 1, 1); err != nil {
		return err
	}
	m, err := openModel(c.Args().First())
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = printJSON(c, struct {
			*filter.Model
			Weights []int `json:"weights,omitempty"` // hides the model's
		}{Model: m})
	} else {
		describeModel(c, m)
	}
	if invalid := m.Validate(); invalid != nil {
		return fmt.Errorf("%s: this program cannot run it: %w", c.Args().First(), invalid)
	}
	return err
}

func describeModel(c *cli.Context, m *filter.Model) {
	w, r, t := c.App.Writer, &m.Recipe, m.Training
	samples := func(s filter.Samples) string {
		return fmt.Sprintf("%d-bit %s", s.Bits, map[bool]string{false: "grey", true: "colour"}[s.Colour])
	}
	if m.Description != "" {
		say(w, "%s", m.Description)
	}
	say(w, "Recipe:    %s", cmp.Or(r.Name, "unnamed"))
	say(w, "Learned:   %s to %s (%s), from %d examples", samples(m.Source), samples(m.Target), r.Output(), t.Examples)
	if inputs := r.AllInputs(); len(inputs) > 0 {
		say(w, "Inputs:    %s", strings.Join(inputs, ", "))
	}
	say(w, "Loss:      %s", t.Loss)
	say(w, "Settings:  tolerance %g, proximal %v, refined %v, folds %d", t.Tolerance, t.Proximal, t.Refined, t.Folds)
	for i, stage := range r.Stages[:min(len(r.Stages), len(t.Eta))] {
		say(w, "Stage %d:   %d terms and %d edge terms, %d weights in each of %s, eta %.3g",
			i+1, len(stage.Terms), len(stage.Edges), stage.Weights(), strings.Join(m.Channels(), " "), t.Eta[i])
	}
	sayScores(w, t)
}

func recipeCommand() *cli.Command {
	return &cli.Command{
		Name: "recipe", Usage: "print a built-in recipe, or a model's, to start your own from", ArgsUsage: "NAME|MODEL",
		Description: examples("recipe photo > mine.json", "recipe look.ssvr > chosen.json"),
		Action: func(c *cli.Context) error {
			if err := wantArguments(c, 1, 1); err != nil {
				return err
			}
			text, err := recipe.Text(c.Args().First())
			if err == nil {
				_, err = c.App.Writer.Write(text)
				return err
			}
			if _, missing := os.Stat(c.Args().First()); missing != nil && !slices.Contains(filter.Builtins(), c.Args().First()) {
				return err
			}
			m, err := openModel(c.Args().First())
			if err != nil {
				return err
			}
			encoder := json.NewEncoder(c.App.Writer)
			encoder.SetIndent("", "  ")
			return encoder.Encode(m.Recipe)
		},
	}
}
