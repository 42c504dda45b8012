package train

import (
	"image"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train/internal/bundle"
	"example.com/ssvr.git/loss"
	"example.com/ssvr.git/testimages"
)

const side = 24

func shapePairs() (pairs Pairs) {
	for seed := range uint64(4) {
		noisy, mask := testimages.Shapes(side, side, seed)
		pairs = append(pairs, Example{Source: noisy, Target: mask})
	}
	return pairs
}

// binaryProblem sets up the only stage of paper-binary.
func binaryProblem(t *testing.T, pairs Pairs, l loss.Loss) *problem {
	r, err := recipe.Builtin("paper-binary")
	if err != nil {
		t.Fatal(err)
	}
	o := Options{Recipe: r, Loss: l, HoldOut: -1, Tolerance: 1e-8, MaxIterations: 2000}
	set, err := survey(t.Context(), pairs, o)
	if err != nil {
		t.Fatal(err)
	}
	p, err := (&trainer{o, set, newScorer(l), &engine.Model{Recipe: r}}).newProblem(t.Context(), 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// project is eq. 1 with the features of §3.1. It returns F(X, Y, W) and Y.
func project(e Example, w []float64) (projected, labels []float64) {
	source, target := e.Source.(*image.Gray), e.Target.(*image.Gray)
	for i := range side * side {
		x, around, n := float64(source.Pix[i])/255, 0.0, 0.0
		for _, step := range []image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
			if p := image.Pt(i%side, i/side).Add(step); p.In(source.Rect) {
				j := p.Y*side + p.X
				around, n = around+w[2]*math.Abs(x-float64(source.Pix[j])/255)*float64(target.Pix[j])/255, n+1
			}
		}
		projected, labels = append(projected, w[0]*x+w[1]+around/n), append(labels, float64(target.Pix[i])/255)
	}
	return projected, labels
}

// literal is the left side of eq. 12, with Y_m from eq. 11, for the paper's ε.
func literal(pairs Pairs, w []float64, epsilon float64) (mean float64) {
	for _, e := range pairs {
		projected, truth := project(e, w)
		residual := floats.SubTo(make([]float64, len(truth)), projected, truth)
		rival := floats.AddScaledTo(make([]float64, len(truth)), truth, 3*epsilon/floats.Norm(residual, 2), residual)
		term := 2*(floats.Dot(rival, projected)-floats.Dot(truth, projected)) + floats.Dot(truth, truth) - floats.Dot(rival, rival) + 3*epsilon*epsilon
		mean += term / float64(len(pairs))
	}
	return mean
}

func TestClosedFormMatchesEquation12(t *testing.T) {
	// The paper's ε is for a whole image, and its slack a sum over pixels.
	const epsilon, pixels = 0.01, side * side
	pairs := shapePairs()
	p := binaryProblem(t, pairs, loss.Sphere{Epsilon: epsilon})
	for _, w := range [][]float64{{0, 0, 0}, {1, -0.2, 0.5}, {-2, 1, 7}} {
		got, want := pixels*p.marginRisk(everything, w, make([]float64, 3)), literal(pairs, w, epsilon*side)
		if math.Abs(got/want-1) > 1e-5 {
			t.Errorf("at %v: got %g, want %g", w, got, want)
		}
	}
}

func TestPixelRiskMatchesEquation1(t *testing.T) {
	pairs, w, want := shapePairs(), []float64{1, -0.2, 1.5}, 0.0
	for _, e := range pairs {
		projected, truth := project(e, w)
		want += floats.Distance(projected, truth, 1) / float64(len(pairs)*len(truth))
	}
	got, err := binaryProblem(t, pairs, loss.L1{}).risk(t.Context(), "", everything)(w, make([]float64, 3))
	if err != nil || math.Abs(got/want-1) > 1e-5 {
		t.Errorf("got %g, want %g: %v", got, want, err)
	}
}

func TestAlgorithm1MatchesNelderMead(t *testing.T) {
	const epsilon = 0.01
	pairs := shapePairs()
	for _, eta := range []float64{50, 50000} {
		objective := func(w []float64) float64 { return floats.Dot(w, w)/2 + eta*literal(pairs, w, epsilon*side)/(side*side) }
		want, err := optimize.Minimize(optimize.Problem{Func: objective}, []float64{1, 0, 0}, nil, &optimize.NelderMead{})
		if err != nil {
			t.Fatal(err)
		}
		p := binaryProblem(t, pairs, loss.Sphere{Epsilon: epsilon})
		for _, p.Plain = range []bool{true, false} {
			got, err := p.minimise(t.Context(), "", everything, eta)
			if err != nil || !got.Converged || objective(got.W) > want.F*(1+1e-6) || !floats.EqualApprox(got.W, want.X, 5e-3) {
				t.Errorf("η = %g, plain %v: got %v, want %v: %v", eta, p.Plain, got.W, want.X, err)
			}
		}
	}
}

func checkGradient(t *testing.T, name string, risk bundle.Risk, w []float64) {
	t.Helper()
	const step = 2e-3
	at := func(i int, by float64, slope []float64) float64 {
		moved := slices.Clone(w)
		moved[i] += by
		value, err := risk(moved, slope)
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	got, want, unused := make([]float64, len(w)), make([]float64, len(w)), make([]float64, len(w))
	at(0, 0, got)
	for i := range w {
		want[i] = (at(i, step, unused) - at(i, -step, unused)) / (2 * step)
	}
	for i := range w {
		if !(math.Abs(got[i]-want[i]) <= 0.02*math.Abs(want[i])+1e-4*floats.Norm(want, 2)) {
			t.Errorf("%s at %v: the gradient is %v, want %v", name, w, got, want)
			return
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	pairs := shapePairs()
	// One example has pixel weights, some of them 0.
	pairs[1].Weights = testimages.Specks(30)(testimages.GreyPhoto(side, side, 1), 1)
	for _, l := range []loss.Loss{loss.Default(), loss.Squared{}, loss.Huber{Delta: 0.1}} {
		p := binaryProblem(t, pairs, l)
		for _, w := range [][]float64{{0.8, -0.1, 0.7}, {1.2, -0.3, 6}} { // the second is partly clipped and clamped
			checkGradient(t, l.Name()+" by eq. 2", p.risk(t.Context(), "", everything), w)
			for _, p.clamped = range []bool{false, true} {
				checkGradient(t, l.Name()+" through the solve", p.streamed(t.Context(), "", everything, p.solved), w)
			}
		}
	}
}

func TestStatisticsMatchAPassOverWeightedPixels(t *testing.T) {
	pairs, w := shapePairs(), []float64{1, -0.2, 1.5}
	for i := range pairs {
		pairs[i].Weights = testimages.Specks(50)(testimages.GreyPhoto(side, side, 1), uint64(i))
	}
	p := binaryProblem(t, pairs, loss.Squared{})
	want, err := p.risk(t.Context(), "", everything)(w, make([]float64, 3))
	sum, _ := p.pool(everything)
	if got := sum.squares(w, make([]float64, 3)) / sum.weight; err != nil || math.Abs(got/want-1) > 1e-4 {
		t.Errorf("got %g, want %g: %v", got, want, err)
	}
}
