package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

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
		Description: examples(
			"train --output look.ssvr before/ after/",
			"train --output masks.ssvr --quality best photos/ masks/",
			"train --output grain.ssvr --recipe photo --degrade noise:5-50 clean/",
			"train --output robust.ssvr --loss huber:delta=0.02 --report report.html before/ after/"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the model to `FILE` (required)"},
			&cli.StringFlag{Name: "recipe", Value: recipe.Default, Usage: "a built-in recipe's `NAME`, or a recipe file"},
			&cli.StringFlag{Name: "quality", Usage: "with the recipe auto, trade time for error by a `LEVEL`: fast, balanced or best", DefaultText: string(train.Balanced)},
			&cli.StringFlag{Name: "loss", Usage: "minimise `NAME[:key=value,...]`; see list losses", DefaultText: "the recipe's, or sphere"},
			&cli.StringFlag{Name: "degrade", Usage: "make the inputs by a `SPEC` such as noise:25, noise:5-50, jpeg:10 or specks:5"},
			withFlag(), weightsFlag(),
		}, parameterFlags(true), []cli.Flag{
			&cli.Float64Flag{Name: "eta", Usage: "weigh the mean loss by `ETA` against the weights' norm", DefaultText: "the recipe's, or to suit the examples"},
			&cli.IntFlag{Name: "sample", Usage: "train each stage on about `N` pixels", DefaultText: "all, or for auto what suits the quality"},
			&cli.IntFlag{Name: "folds", Usage: "choose eta by `K`-fold cross-validation", DefaultText: "off"},
			&cli.Float64Flag{Name: "holdout", Usage: "score on this `SHARE` of the examples, kept from training", DefaultText: "a tenth, at most 16"},
			switchFlag("plain", "run the bundle method without its proximal term"),
			switchFlag("no-refine", "do not refine stages with edges through their solve"),
			&cli.Float64Flag{Name: "tolerance", Usage: "stop the bundle method within this `SHARE` of the objective", DefaultText: "1e-6, or 1e-4 for a per-pixel loss"},
			&cli.IntFlag{Name: "iterations", Usage: "stop the bundle method after `N` iterations", DefaultText: "2000, or 50 for a per-pixel loss"},
			&cli.UintFlag{Name: "cache", Usage: "keep up to `MIB` of decoded examples between passes", DefaultText: "32, or 1024 for auto and with global maps"},
			&cli.StringFlag{Name: "description", Usage: "store `TEXT` in the model"},
			&cli.StringFlag{Name: "report", Usage: "write a report to the HTML `FILE`"},
			maxPixelsFlag(), threadsFlag(), quietFlag(),
			switchFlag("json", "print the settings and scores as JSON"),
		}),
	}
}

// fileExamples decodes examples as training asks for them.
type fileExamples struct {
	groups []group
	reader reader
	sparse bool // whether a source may be smaller than its guides, as training then judges
	bar    *progress
	warned sync.Map // of paths, which each pass reads again
}

func (f *fileExamples) Len() int { return len(f.groups) }

func (f *fileExamples) Example(i int) (train.Example, error) {
	g := f.groups[i]
	in, err := f.reader.open(g, nil)
	if err == nil && !(f.sparse && len(in.with) > 0) && !in.oneSize() {
		err = fmt.Errorf("the sizes differ: %s", in.describe(g))
	}
	for _, path := range in.partial {
		if _, again := f.warned.LoadOrStore(path, true); !again {
			f.bar.say("%s: warning: %s", program, firstPageOnly(path))
		}
	}
	return train.Example{Name: g.target, Source: in.source.Image, Target: in.target, With: in.with, Weights: in.weights}, err
}

func runTrain(c *cli.Context) error {
	options, err := trainOptions(c)
	if err != nil {
		return err
	}
	bar := newProgress(c)
	if !c.Bool("quiet") {
		options.Progress = showProgress(bar)
	}
	examples, paths, err := trainingSet(c, options.Recipe, bar)
	if err != nil {
		return err
	}
	out, modelPath, reportPath := newOutputs(append(paths, c.String("recipe"))...), c.String("output"), c.String("report")
	defer out.tidy()
	if err := cmp.Or(out.try(modelPath), out.try(cmp.Or(reportPath, modelPath))); err != nil {
		return err
	}
	if filepath.Clean(modelPath) == filepath.Clean(reportPath) {
		return fmt.Errorf("%s: it is named for two outputs", modelPath)
	}

	model, report, err := train.Fit(c.Context, examples, options)
	if bar.clear(); err == nil {
		err = out.write(modelPath, model.Save)
	}
	if err == nil && reportPath != "" {
		err = out.write(reportPath, func(w io.Writer) error { return htmlreport.Write(w, model, report) })
	}
	if err != nil {
		return err
	}

	for _, warning := range report.Warnings {
		say(c.App.ErrWriter, "%s: warning: %s", program, warning)
	}
	if i := slices.IndexFunc(report.Stages, func(s train.StageReport) bool { return !s.Converged }); i >= 0 {
		say(c.App.ErrWriter, "The bundle method used all %d iterations before its tolerance; --iterations allows more.", len(report.Stages[i].Bounds))
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Output   string   `json:"output"`
			Seconds  float64  `json:"train_seconds"`
			Helps    bool     `json:"helps"`
			Warnings []string `json:"warnings,omitempty"`
			filter.Training
		}{modelPath, report.Elapsed.Seconds(), model.Training.Helps(), report.Warnings, model.Training})
	}
	say(c.App.Writer, "Trained %s in %.1f s, and wrote %s.", cmp.Or(model.Recipe.Name, c.String("recipe")), report.Elapsed.Seconds(), modelPath)
	for _, choice := range report.Choices {
		say(c.App.Writer, "  stage %d: %5.2f dB from %s", choice.Stage+1, choice.Gain, choice.Name)
	}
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
		Quality: train.Quality(c.String("quality")), Pixels: c.Int("sample"),
	}
	if c.IsSet("holdout") && o.HoldOut == 0 {
		o.HoldOut = -1
	}
	if c.IsSet("cache") {
		o.CacheBytes = max(int(min(c.Uint("cache"), math.MaxInt>>20))<<20, 1)
	}
	if c.IsSet("loss") {
		if o.Loss, err = loss.Parse(c.String("loss")); err != nil {
			return o, err
		}
	}
	if o.Recipe, err = openRecipe(c.String("recipe")); err != nil {
		return o, err
	}
	if r := o.Recipe; r.Name == recipe.Auto && len(r.AllInputs()) == 0 { // it reads whatever it is given
		for _, option := range c.StringSlice("with") {
			name, _, _ := strings.Cut(option, "=")
			r.Inputs = append(r.Inputs, name)
		}
	}
	o.Recipe, err = withParameters(c, o.Recipe)
	return o, err
}

func trainingSet(c *cli.Context, r *recipe.Recipe, bar *progress) (_ train.Examples, paths []string, err error) {
	files := &fileExamples{reader: reader{c, r.MeasuresSource(), r.Output() == recipe.Depth}, sparse: r.Sparse, bar: bar}
	if !c.IsSet("degrade") {
		if err := wantArguments(c, 2, 2); err != nil {
			return nil, nil, err
		}
		files.groups, err = pairs(c, r, c.Args().Get(0), c.Args().Get(1))
		return files, allPaths(files.groups), err
	}
	degradation, err := testimages.ParseDegradation(c.String("degrade"))
	if err != nil {
		return nil, nil, err
	}
	if err := wantArguments(c, 1, 1); err != nil {
		return nil, nil, err
	}
	files.groups, err = pairs(c, r, c.Args().First(), "")
	for i, g := range files.groups {
		files.groups[i].path, files.groups[i].target = "", g.path
	}
	return train.Degrade(files, degradation), allPaths(files.groups), err
}

// showProgress prints each step as it starts, and shows each of its passes on the bar.
func showProgress(bar *progress) func(train.Progress) {
	var step string
	return func(p train.Progress) {
		if p.Step != step {
			step = p.Step
			bar.say("%s", step)
		}
		bar.set(fmt.Sprint("  pass ", p.Pass), p.Done, p.Total)
	}
}
