// Command tables reproduces Tables 1 and 2 of "Efficient Structured Support Vector
// Regression", and prints them in Markdown with the paper's figures beside ours.
//
//	go run -C bench ./tables -stereo /path/to/middlebury2005
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/filter/train"
)

// An experiment is one of the paper's tables.
type experiment struct {
	title, recipe  string
	training, test train.Pairs
	epsilon        float64 // LIBSVM's default of 0.1, on the 0..1 scale
	// paper holds the paper's error and training time, by method.
	paper map[string][2]string
}

func main() {
	log.SetFlags(0)
	stereo := flag.String("stereo", "", "the `folder` of Middlebury's six scenes of 2005, at third size; without it, Table 2 is left out")
	flag.Parse()
	if err := run(context.Background(), *stereo); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, stereo string) error {
	binary := binaryExperiment()
	outcomes, err := binary.print(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("Without the clip, Algorithm 1's couplings have a spectral radius of up to %.2f on the test images.\n\n",
		spectralRadius(outcomes[algorithm1].model, binary.test))
	if err := binary.compare(ctx, outcomes); err != nil {
		fmt.Fprintf(os.Stderr, "LIBLINEAR is left out: %v\n", err)
	}
	fmt.Println()
	if stereo == "" {
		fmt.Fprintln(os.Stderr, "Table 2 is left out: it needs -stereo.")
		return nil
	}
	e, err := stereoExperiment(stereo)
	if err == nil {
		_, err = e.print(ctx)
	}
	return err
}

func (e experiment) print(ctx context.Context) (map[string]outcome, error) {
	fmt.Printf("%s\n\n| Method | MSE | Paper's MSE | Training | Paper's training |\n|---|---|---|---|---|\n", e.title)
	outcomes := map[string]outcome{}
	for _, m := range methods {
		o, err := e.run(ctx, m)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		outcomes[m.name] = o
		fmt.Printf("| %s | %.4g | %s | %.3f s | %s |\n", m.name, o.mse, e.paper[m.name][0], o.elapsed.Seconds(), e.paper[m.name][1])
	}
	fmt.Println()
	return outcomes, nil
}

type outcome struct {
	model   *filter.Model
	mse     float64
	elapsed time.Duration
}

func (e experiment) run(ctx context.Context, m method) (outcome, error) {
	r, err := recipe.Builtin(e.recipe)
	if err != nil {
		return outcome{}, err
	}
	options := train.Options{Recipe: r, HoldOut: -1}
	m.adjust(&options, e)
	model, report, err := train.Fit(ctx, e.training, options)
	if err != nil {
		return outcome{}, err
	}
	f, err := filter.New(model)
	if err != nil {
		return outcome{}, err
	}
	var all []score.Scores
	for _, example := range e.test {
		out, _, err := f.Run(ctx, example.Source, &filter.Options{With: example.With})
		if err != nil {
			return outcome{}, err
		}
		s, err := score.Compare(out, example.Target, score.Options{Kind: r.Output()})
		if err != nil {
			return outcome{}, err
		}
		all = append(all, s)
	}
	return outcome{model, score.Mean(all).MSE, report.Elapsed}, nil
}
