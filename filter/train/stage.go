package train

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/train/internal/bundle"
)

// A problem is the training of one stage in one channel.
type problem struct {
	*trainer
	name, channel string
	linear        *engine.Linear
	clamped       bool // whether the stage's output is held within 0..1 before any use
	groups        []*statistics
}

// A part selects groups of examples.
type part func(group int) bool

func everything(int) bool { return true }

func (t *trainer) newProblem(ctx context.Context, stage, channel int) (*problem, error) {
	stages, channels := t.engine.Recipe.Stages, t.engine.Space().Names
	p := &problem{
		trainer: t, name: t.numberedName(stage, channel), channel: channels[channel], linear: t.engine.Linear(stage, channel),
		clamped: stages[stage].Clamp || stage == len(stages)-1 && t.target.Bits != pixels.Float,
	}
	return p, p.gather(ctx)
}

func (t *trainer) numberedName(stage, channel int) string {
	name := fmt.Sprintf("stage %d of %d", stage+1, len(t.engine.Recipe.Stages))
	if channels := t.engine.Space().Names; len(channels) > 1 {
		name += ", channel " + channels[channel]
	}
	return name
}

func (t *trainer) fitStage(ctx context.Context, stage, channel int) ([]float32, StageReport, error) {
	if t.engine.Recipe.Stages[stage].Diffusion {
		return t.fitDiffusion(ctx, stage, channel)
	}
	p, err := t.newProblem(ctx, stage, channel)
	if err != nil {
		return nil, StageReport{}, err
	}
	report := StageReport{Name: p.name, Stage: stage, Channel: channel, Eta: p.eta()}
	if t.Folds > 0 {
		if report.Eta, report.Validation, err = p.crossValidate(ctx, report.Eta); err != nil {
			return nil, report, err
		}
	}
	result, err := p.minimise(ctx, "bundle method", everything, report.Eta)
	if err != nil {
		return nil, report, err
	}
	report.Bounds, report.Converged = result.Bounds, result.Converged
	if p.linear.Coupled && !t.NoRefine {
		result.W, report.Refinement, err = p.refine(ctx, result.W, report.Eta)
	}
	return narrow(result.W), report, err
}

// pool adds up some groups' statistics, and returns their mean loss at W = 0.
func (p *problem) pool(part part) (sum *statistics, risk float64) {
	sum = newStatistics(p.linear.Size)
	for i, group := range p.groups {
		if part(i) {
			sum.add(group)
			total, _ := p.finish(group.penalties, group.weight)
			risk += total
		}
	}
	return sum, risk / sum.weight
}

// eta returns the η that was asked for. The default makes the loss of doing nothing worth 1 of ½‖W‖²
// per pixel, so that it serves every loss, and the prior fades as examples are added.
func (p *problem) eta() float64 {
	if p.Eta != 0 {
		return p.Eta
	}
	sum, risk := p.pool(everything)
	if !(risk > 0) {
		return 1
	}
	return max(sum.weight, 1000) / risk
}

// risk returns the R of Algorithm 1 on some groups.
func (p *problem) risk(ctx context.Context, step string, part part) bundle.Risk {
	switch {
	case p.violation != nil:
		return func(w, slope []float64) (float64, error) { return p.marginRisk(part, w, slope), ctx.Err() }
	case p.linear.Coupled:
		return p.streamed(ctx, step, part, p.projected)
	}
	return p.streamed(ctx, step, part, p.unary)
}

// minimise runs Algorithm 1 on some groups.
func (p *problem) minimise(ctx context.Context, step string, part part, eta float64) (bundle.Result, error) {
	settings := bundle.Settings{Eta: eta, Start: make([]float64, p.linear.Size), Tolerance: p.Tolerance, MaxIterations: p.MaxIterations}
	// Where nothing is lost at W = 0, the first cut proves that to be the optimum.
	if sum, risk := p.pool(part); !p.Plain && risk > 0 {
		var err error
		if settings.Start, settings.Metric, err = sum.leastSquares(eta * risk); err != nil {
			return bundle.Result{}, fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return bundle.Minimise(p.risk(ctx, step, part), settings)
}

// metric returns ΦᵀΦ times a factor.
func (s *statistics) metric(factor float64) *mat.SymDense {
	m := mat.NewSymDense(s.n, nil)
	for i := range s.n {
		row := s.row(i)
		for j, v := range row {
			m.SetSym(j, i, factor*v)
		}
		m.SetSym(i, i, factor*(1+ridge)*row[i])
	}
	return m
}

// leastSquares stands in for a loss whose η R is atZero at W = 0, by supposing that it
// grows like the residual's norm. It returns a start and a curvature for the bundle method.
func (s *statistics) leastSquares(atZero float64) ([]float64, *mat.SymDense, error) {
	const least = 1e-10 // mean squared residual: about the rounding of 16 bits
	before := max(s.row(s.n)[s.n], least*s.weight)
	u, err := bundle.Factor(s.metric(atZero/before), 1)
	if err != nil {
		return nil, nil, err
	}
	w := mat.NewDense(s.n, 1, nil)
	w.Scale(atZero/before, mat.NewDense(s.n, 1, s.row(s.n)[:s.n]))
	_ = u.SolveTo(w, true, w) // only a warning of ill-conditioning
	_ = u.SolveTo(w, false, w)
	start := w.RawMatrix().Data
	after := max(s.squares(start, make([]float64, s.n)), least*s.weight)
	return start, s.metric(atZero / math.Sqrt(before*after)), nil
}
