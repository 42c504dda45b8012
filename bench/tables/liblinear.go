package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const liblinear = "liblinear-train"

// LIBLINEAR's default tolerance stops it about 1% short of the optimum.
const usualTolerance, tightTolerance = 0.1, 0.001

type peer struct {
	weights []float32
	elapsed time.Duration
}

// runLiblinear trains L1-loss SVR on the features of paper-binary. The time is the whole command's.
func runLiblinear(ctx context.Context, e experiment, tolerance float64) (peer, error) {
	folder, err := os.MkdirTemp("", "liblinear")
	if err != nil {
		return peer{}, err
	}
	defer os.RemoveAll(folder)
	var samples bytes.Buffer
	for _, example := range e.training {
		labels := greys(example.Target)
		for i, x := range greys(example.Source) {
			fmt.Fprintf(&samples, "%g 1:%.6f 2:1\n", labels[i], x)
		}
	}
	data, model := filepath.Join(folder, "data"), filepath.Join(folder, "model")
	if err := os.WriteFile(data, samples.Bytes(), 0o666); err != nil {
		return peer{}, err
	}
	start := time.Now()
	if out, err := exec.CommandContext(ctx, liblinear, "-q", "-s", "13", "-c", "1", "-e", fmt.Sprint(tolerance), "-p", fmt.Sprint(e.epsilon), data, model).CombinedOutput(); err != nil {
		return peer{}, fmt.Errorf("%w %s", err, out)
	}
	p := peer{make([]float32, 2), time.Since(start)}
	text, err := os.ReadFile(model)
	if err != nil {
		return peer{}, err
	}
	_, weights, _ := bytes.Cut(text, []byte("\nw\n"))
	_, err = fmt.Fscan(bytes.NewReader(weights), &p.weights[0], &p.weights[1])
	return p, err
}

// objective is ε-SVR's primal objective at C = 1, for a weight of the grey value and a bias.
func (e experiment) objective(weights []float32) float64 {
	w, bias := float64(weights[0]), float64(weights[1])
	sum := (w*w + bias*bias) / 2
	for _, example := range e.training {
		labels := greys(example.Target)
		for i, x := range greys(example.Source) {
			sum += max(0, math.Abs(w*x+bias-labels[i])-e.epsilon)
		}
	}
	return sum
}

// compare prints LIBLINEAR's runs beside ours.
func (e experiment) compare(ctx context.Context, ours map[string]outcome) error {
	fmt.Printf("Our ε-SVR reaches an objective of %.1f.\n", e.objective(ours[svr].model.Weights[0][0]))
	for _, tolerance := range []float64{usualTolerance, tightTolerance} {
		p, err := runLiblinear(ctx, e, tolerance)
		if err != nil {
			return err
		}
		fmt.Printf("LIBLINEAR at a tolerance of %g reaches %.1f in %.3f s: %.0f times the time of Algorithm 1, and %.2f times our default's.\n",
			tolerance, e.objective(p.weights), p.elapsed.Seconds(), p.elapsed.Seconds()/ours[algorithm1].elapsed.Seconds(), p.elapsed.Seconds()/ours[standard].elapsed.Seconds())
	}
	return nil
}
