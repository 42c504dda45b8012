package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name: "eval", Usage: "score images against targets, with or without filtering them first", ArgsUsage: "IMAGES TARGETS", Action: eval,
		Description: "MSE and MAE are on a 0..1 scale, except for depth maps, where they are in the files' units.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "model", Aliases: []string{"m"}, Usage: "filter with this built-in `NAME` or model file, and score before and after"},
			&cli.StringFlag{Name: "kind", Usage: "the targets are each a `picture`, a mask, or a depth map", DefaultText: "the model's, or picture"},
			&cli.Float64Flag{Name: "bad", Value: 1, Usage: "a depth that is off by more than `N` is a bad pixel"},
			withFlag(), weightsFlag(), disparityFlag(), threadsFlag(),
			jsonFlag("print the scores as one JSON object"),
		},
	}
}

// scored is the scores of one file, or their means.
type scored struct {
	File string `json:"file,omitempty"`
	score.Scores
	Before *score.Scores `json:"before,omitempty"`
}

func eval(c *cli.Context) (err error) {
	if err := wantArguments(c, 2, 2); err != nil {
		return err
	}
	var f *filter.Filter
	r := new(recipe.Recipe)
	if c.IsSet("model") {
		if f, err = openFilter(c); err != nil {
			return err
		}
		r = &f.Model().Recipe
	}
	options := score.Options{Kind: cmp.Or(recipe.Kind(c.String("kind")), r.Output()), BadThreshold: c.Float64("bad")}
	if err := options.Kind.Validate(); err != nil {
		return err
	}
	if !(options.BadThreshold > 0) {
		return fmt.Errorf("--bad is %g; it must be above 0", options.BadThreshold)
	}
	all, _, err := groups(c, r, c.Args().Get(0), c.Args().Get(1))
	if err != nil {
		return err
	}
	before, after := make([]score.Scores, len(all)), make([]score.Scores, len(all))
	err = eachGroup(c, all, func(i, threads int) error {
		in, err := all[i].open()
		if err != nil {
			return err
		}
		options := options
		options.Weights = in.weights
		before[i], err = score.Compare(in.source, in.target, options)
		if after[i] = before[i]; err == nil && f != nil {
			if in.source, _, err = f.Run(c.Context, in.source, &filter.Options{With: in.with, Threads: threads}); err == nil {
				after[i], err = score.Compare(in.source, in.target, options)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", all[i].target, err)
		}
		return nil
	})
	if err != nil {
		return err
	}

	before, after = append(before, score.Mean(before)), append(after, score.Mean(after))
	rows := make([]scored, len(after))
	for i, g := range append(slices.Clip(all), group{}) {
		if rows[i] = (scored{File: g.source, Scores: after[i]}); f != nil {
			rows[i].Before = &before[i]
		}
	}
	if c.Bool("json") {
		return printJSON(c, map[string]any{"files": rows[:len(all)], "mean": rows[len(all)]})
	}
	if len(all) == 1 {
		rows = rows[:1]
	}
	for _, row := range rows {
		if name := cmp.Or(row.File, fmt.Sprint("mean of ", len(all))); row.Before == nil {
			say(c.App.Writer, "%s: %v", name, row.Scores)
		} else {
			say(c.App.Writer, "%s:\n  before: %v\n  after:  %v", name, row.Before, row.Scores)
		}
	}
	return nil
}
