package cli

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/filter/train/htmlreport"
	"example.com/ssvr.git/loss"
	"example.com/ssvr.git/testimages"
)

func trainCommand() *cli.Command {
	return &cli.Command{
		Name: "train", Usage: "learn a model from before/after pairs, or from clean pictures", Action: runTrain,
		ArgsUsage: "BEFORE AFTER (or CLEAN, with --degrade)",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the model to `FILE` (required)"},
			&cli.StringFlag{Name: "recipe", Value: recipe.Default, Usage: "a built-in recipe's `NAME`, or a recipe file"},
			&cli.StringFlag{Name: "loss", Usage: "minimise `NAME[:key=value,...]`; see list losses", DefaultText: "the recipe's, or sphere"},
			&cli.StringFlag{Name: "degrade", Usage: "make the inputs by a `SPEC` such as noise:25, noise:5-50, jpeg:10 or specks:5"},
			withFlag(), weightsFlag(), disparityFlag(),
			&cli.Float64Flag{Name: "eta", Usage: "weigh the mean loss by `ETA` against the weights' norm", DefaultText: "the recipe's, or to suit the examples"},
			&cli.IntFlag{Name: "folds", Usage: "choose eta by `K`-fold cross-validation", DefaultText: "off"},
			&cli.Float64Flag{Name: "holdout", Usage: "score on this `SHARE` of the examples, kept from training", DefaultText: "a tenth, at most 16"},
			&cli.BoolFlag{Name: "plain", Usage: "run the bundle method without its proximal term", DisableDefaultText: true},
			&cli.BoolFlag{Name: "no-refine", Usage: "do not refine stages with edges through their solve", DisableDefaultText: true},
			&cli.Float64Flag{Name: "tolerance", Usage: "stop the bundle method within this `SHARE` of the objective", DefaultText: "1e-6, or 1e-4 for a per-pixel loss"},
			&cli.IntFlag{Name: "iterations", Usage: "stop the bundle method after `N` iterations", DefaultText: "2000, or 50 for a per-pixel loss"},
			&cli.UintFlag{Name: "cache", Usage: "keep up to `MIB` of decoded examples between passes", DefaultText: "32, or 1024 with global maps"},
			&cli.StringFlag{Name: "description", Usage: "store `TEXT` in the model"},
			&cli.StringFlag{Name: "report", Usage: "write a report to the HTML `FILE`"},
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "show no progress", DisableDefaultText: true},
			threadsFlag(),
			jsonFlag("print the settings and scores as JSON"),
		},
	}
}

// fileExamples decodes examples as training asks for them.
type fileExamples []group

func (f fileExamples) Len() int { return len(f) }

func (f fileExamples) Example(i int) (train.Example, error) {
	in, err := f[i].open()
	return train.Example{Name: f[i].target, Source: in.source, Target: in.target, With: in.with, Weights: in.weights}, err
}

func runTrain(c *cli.Context) error {
	options, err := trainOptions(c)
	if err != nil {
		return err
	}
	examples, paths, err := trainingSet(c, options.Recipe)
	if err != nil {
		return err
	}
	out, modelPath, reportPath := newOutputs(append(paths, c.String("recipe"))...), c.String("output"), c.String("report")
	defer out.discard()
	for _, path := range []string{modelPath, cmp.Or(reportPath, modelPath)} {
		if _, _, err := out.reserve(path); err != nil {
			return err
		}
	}

	model, report, err := train.Fit(c.Context, examples, options)
	if err == nil {
		err = out.write(modelPath, model.Save)
	}
	if err == nil && reportPath != "" {
		err = out.write(reportPath, func(w io.Writer) error { return htmlreport.Write(w, model, report) })
	}
	if err == nil {
		err = out.commit()
	}
	if err != nil {
		return err
	}

	if i := slices.IndexFunc(report.Stages, func(s train.StageReport) bool { return !s.Converged }); i >= 0 {
		say(c.App.ErrWriter, "The bundle method used all %d iterations before its tolerance; --iterations allows more.", len(report.Stages[i].Bounds))
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Output  string  `json:"output"`
			Seconds float64 `json:"train_seconds"`
			Helps   bool    `json:"helps"`
			filter.Training
		}{modelPath, report.Elapsed.Seconds(), model.Training.Helps(), model.Training})
	}
	say(c.App.Writer, "Trained %s in %.1f s, and wrote %s.", cmp.Or(model.Recipe.Name, c.String("recipe")), report.Elapsed.Seconds(), modelPath)
	sayScores(c.App.Writer, model.Training)
	return nil
}

func sayScores(w io.Writer, t filter.Training) {
	say(w, "Scores on %s:\n  before: %v\n  after:  %v", t.ScoredOn, t.Before, t.After)
	if !t.HeldOut {
		say(w, "Nothing was held out, so other images may score worse.")
	}
	if !t.Helps() {
		say(w, "The model does no better than leaving the image alone.")
	}
}

func trainOptions(c *cli.Context) (o train.Options, err error) {
	if c.String("output") == "" {
		return o, errors.New("train needs --output, the model file to write")
	}
	o = train.Options{
		Eta: c.Float64("eta"), Folds: c.Int("folds"), HoldOut: c.Float64("holdout"), Plain: c.Bool("plain"), NoRefine: c.Bool("no-refine"),
		Tolerance: c.Float64("tolerance"), MaxIterations: c.Int("iterations"), Threads: c.Int("threads"), Description: c.String("description"),
	}
	if c.IsSet("holdout") && o.HoldOut == 0 {
		o.HoldOut = -1
	}
	if c.IsSet("cache") {
		o.CacheBytes = max(int(min(c.Uint("cache"), math.MaxInt>>20))<<20, 1)
	}
	if !c.Bool("quiet") {
		o.Progress = showProgress(c.App.ErrWriter)
	}
	if c.IsSet("loss") {
		if o.Loss, err = loss.Parse(c.String("loss")); err != nil {
			return o, err
		}
	}
	if o.Recipe, err = openRecipe(c.String("recipe")); err == nil && c.IsSet("max-disparity") {
		o.Recipe, err = o.Recipe.WithParam("max-disparity", c.Int("max-disparity"))
	}
	return o, err
}

func trainingSet(c *cli.Context, r *recipe.Recipe) (train.Examples, []string, error) {
	if !c.IsSet("degrade") {
		if err := wantArguments(c, 2, 2); err != nil {
			return nil, nil, err
		}
		all, _, err := groups(c, r, c.Args().Get(0), c.Args().Get(1))
		return fileExamples(all), allPaths(all), err
	}
	degradation, err := testimages.ParseDegradation(c.String("degrade"))
	if err != nil {
		return nil, nil, err
	}
	if err := wantArguments(c, 1, 1); err != nil {
		return nil, nil, err
	}
	all, _, err := groups(c, r, c.Args().First(), "")
	for i := range all {
		all[i].source, all[i].target = "", all[i].source
	}
	return train.Degrade(fileExamples(all), degradation), allPaths(all), err
}

// showProgress prints each step as it starts, and how far it is every few seconds.
func showProgress(w io.Writer) func(train.Progress) {
	var step string
	var last time.Time
	return func(p train.Progress) {
		switch {
		case p.Step != step:
			say(w, "%s", p.Step)
		case time.Since(last) > 3*time.Second:
			say(w, "  pass %d, example %d of %d", p.Pass, p.Done, p.Total)
		default:
			return
		}
		step, last = p.Step, time.Now()
	}
}
