package main

import (
	"fmt"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/loss"
)

const (
	svr        = "ε-SVR"
	cube       = "SSVR-cube"
	algorithm1 = "SSVR, Algorithm 1 alone"
	standard   = "SSVR, our default"
)

// A method changes the default options, and their recipe, into one row of a table.
type method struct {
	name   string
	adjust func(*train.Options, experiment)
}

var methods = []method{
	{svr, func(o *train.Options, e experiment) {
		e.useCube(o)
		o.Recipe.Stages[0].Edges = nil
	}},
	{cube, func(o *train.Options, e experiment) { e.useCube(o) }},
	{"Joint-kernel linear map", useLinearMap},
	{algorithm1, func(o *train.Options, _ experiment) { o.Plain, o.NoRefine = true, true }},
	{standard, func(*train.Options, experiment) {}},
}

// useCube takes LIBSVM's default of C = 1. C weighs the sum of the penalties, and η their mean.
func (e experiment) useCube(o *train.Options) {
	o.Loss, o.NoRefine = loss.Cube{Epsilon: e.epsilon}, true
	for _, example := range e.training {
		o.Eta += float64(example.Source.Bounds().Dx() * example.Source.Bounds().Dy())
	}
}

// useLinearMap is the W x of §2.4: the edge features become node features, and no output
// depends on another.
func useLinearMap(o *train.Options, _ experiment) {
	r, stage := o.Recipe, &o.Recipe.Stages[0]
	if r.Maps == nil {
		r.Maps = map[string]recipe.Map{}
	}
	for i, edge := range stage.Edges {
		name := fmt.Sprint("edge", i)
		r.Maps[name] = recipe.Map{Feature: contrast{}.Name(), Of: []string{edge.Carrier}}
		stage.Terms = append(stage.Terms, recipe.Term{Carrier: name})
	}
	sphere, _ := loss.Parse(r.Loss) // a built-in recipe's
	stage.Edges, o.Loss, o.Eta = nil, loss.JointKernel(sphere.(loss.Sphere)), r.Eta
}

func init() {
	feature.Register(contrast{}, "local: the mean absolute difference from the four neighbours")
}

type contrast struct{}

func (contrast) Name() string { return "contrast" }
func (contrast) Inputs() int  { return 1 }
func (contrast) Radius() int  { return 1 }

func (contrast) Fill(dst feature.Plane, in []feature.Plane, _ *kernels.Buffer) {
	dst.Fill(0)
	for _, at := range [4][2]int{{0, 1}, {2, 1}, {1, 0}, {1, 2}} {
		kernels.AbsDiff(dst, dst, in[0].Inset(1), in[0].View(at[0], at[1], dst.W, dst.H))
	}
	kernels.Mix(dst, 0, kernels.Scaled{Weight: 0.25, Plane: dst})
}
