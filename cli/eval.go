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
		Description: "MSE and MAE are on a 0..1 scale, except for depth maps, where they are in the files' units.\n\n" +
			examples("eval results/ truth/", "eval --model denoise noisy/ clean/", "eval --kind depth --json results/ truth/"),
		Flags: slices.Concat([]cli.Flag{
			modelFlag("score before and after"),
			&cli.StringFlag{Name: "kind", Usage: "the targets are each a `picture`, a mask, or a depth map", DefaultText: "the model's, or picture"},
			&cli.Float64Flag{Name: "bad", Value: 1, Usage: "a depth that is off by more than `N` is a bad pixel"},
			withFlag(), weightsFlag(),
		}, parameterFlags(false), []cli.Flag{
			maxPixelsFlag(), threadsFlag(), quietFlag(),
			switchFlag("json", "print the scores as one JSON object"),
		}),
	}
}

// scored is the scores of one file, or their means.
type scored struct {
	File string `json:"file,omitempty"`
	score.Scores
	Before *score.Scores `json:"before,omitempty"`
}

// An evaluation is one run of eval. Its chain is empty without --model.
type evaluation struct {
	chain   filter.Chain
	reader  reader
	options score.Options
	bar     *progress
}

func eval(c *cli.Context) (err error) {
	if err := wantArguments(c, 2, 2); err != nil {
		return err
	}
	e := evaluation{bar: newProgress(c)}
	defer e.bar.clear()
	if e.chain, err = openChain(c); err != nil {
		return err
	}
	e.options = score.Options{Kind: cmp.Or(recipe.Kind(c.String("kind")), outputOf(e.chain)), BadThreshold: c.Float64("bad")}
	if err := e.options.Kind.Validate(); err != nil {
		return err
	}
	if !(e.options.BadThreshold > 0) {
		return fmt.Errorf("--bad is %g; it must be above 0", e.options.BadThreshold)
	}
	depth := e.options.Kind == recipe.Depth
	e.reader = reader{c, depth, depth}
	var inputs inputChecker = new(recipe.Recipe)
	if len(e.chain) > 0 {
		inputs, e.reader.depthSource = e.chain, e.chain[0].Model().Recipe.MeasuresSource()
	}
	all, err := pairs(c, inputs, c.Args().Get(0), c.Args().Get(1))
	if err != nil {
		return err
	}
	rows := make([]scored, len(all))
	err = runBatch(c, len(all), func(i int, s *share) (err error) {
		rows[i], err = e.file(all[i], s)
		return err
	}, func(i int, err error) error {
		e.bar.set("scoring", i+1, len(all))
		return err
	})
	if e.bar.clear(); err != nil {
		return err
	}
	return printScores(c, rows)
}

func (e *evaluation) file(g group, s *share) (row scored, err error) {
	in, err := e.reader.open(g, s.admit)
	if err != nil {
		return row, err
	}
	for _, path := range in.partial {
		e.bar.say("%s: warning: %s", program, firstPageOnly(path))
	}
	options, img := e.options, in.source.Image
	options.Weights, row.File = in.weights, g.path
	if len(e.chain) > 0 {
		// A source that the model enlarges has no score of its own.
		if img.Bounds().Size() == in.target.Bounds().Size() {
			row.Before = new(score.Scores)
			*row.Before, err = score.Compare(img, in.target, options)
		}
		if err == nil {
			img, _, err = e.chain.Run(s.ctx, img, &filter.Options{With: in.with, Threads: s.threads})
		}
	}
	if err == nil {
		row.Scores, err = score.Compare(img, in.target, options)
	}
	if err != nil {
		return row, fmt.Errorf("%s: %w", in.describe(g), err)
	}
	return row, nil
}

func printScores(c *cli.Context, rows []scored) error {
	var before, after []score.Scores
	for _, row := range rows {
		if after = append(after, row.Scores); row.Before != nil {
			before = append(before, *row.Before)
		}
	}
	mean := scored{Scores: score.Mean(after)}
	if len(before) == len(after) {
		mean.Before = new(score.Mean(before))
	}
	if c.Bool("json") {
		return printJSON(c, map[string]any{"files": rows, "mean": mean})
	}
	if len(rows) > 1 {
		rows = append(rows, mean)
	}
	for _, row := range rows {
		if name := cmp.Or(row.File, fmt.Sprint("mean of ", len(after))); row.Before == nil {
			say(c.App.Writer, "%s: %v", name, row.Scores)
		} else {
			say(c.App.Writer, "%s:\n  before: %v\n  after:  %v", name, row.Before, row.Scores)
		}
	}
	return nil
}
