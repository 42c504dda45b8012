package engine

import (
	"flag"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/testimages"
)

// Properties get the same cases on every run, unless -rapid.seed asks for others.
var _ = flag.Set("rapid.seed", "1")

// everything has each kind of map, term and stage.
const everything = `{
  "inputs": ["guide"],
  "maps": {
    "level": {"feature": "noise", "of": ["estimate"]},
    "spectrum": {"feature": "noise-spectrum", "of": ["source.l", "source.u"]},
    "weight": {"feature": "noise-weight", "of": ["spectrum", "guide"]},
    "soft": {"feature": "blur", "of": ["estimate"]},
    "detail": {"feature": "mix", "of": ["guide", "soft"]},
    "flat": {"feature": "bend", "of": ["estimate"]},
    "steep": {"feature": "bend", "of": ["estimate"], "params": {"x": -1, "y": 2}},
    "depth": {"feature": "match", "params": {"max-disparity": 3, "window": 3},
      "of": ["source.r", "source.g", "source.b", "guide.r", "guide.g", "guide.b", "guide.r", "guide.g", "guide.b"]}
  },
  "stages": [
    {"terms": [
      {}, {"carrier": "depth"}, {"carrier": "level", "gates": [{"map": "source", "knots": 20}]},
      {"bands": 4, "carrier": "source", "gates": [{"map": "source", "abs": true, "scale": "level", "max": 6}]},
      {"bands": 3, "dilation": 2, "directional": true, "carrier": "guide", "gates": [{"map": "source", "abs": true, "knots": 4}]}
    ]},
    {"fresh": true, "clamp": true,
      "terms": [{"carrier": "estimate"}, {"carrier": "detail", "gates": [{"map": "soft", "knots": 3}, {"map": "estimate.cr", "knots": 4}]}],
      "edges": [{}, {"carrier": "guide"}, {"gates": [{"map": "soft", "max": 0.1, "knots": 3}]}]},
    {"terms": [
      {"gates": [{"map": "soft", "knots": 11}, {"map": "guide.y", "knots": 2}, {"map": "detail", "min": -0.2, "max": 0.2, "knots": 3}]},
      {"carrier": "flat", "gates": [{"map": "soft", "knots": 4}, {"map": "guide", "knots": 3}, {"map": "level", "max": 0.2, "knots": 2}]},
      {"carrier": "steep", "gates": [{"map": "soft", "knots": 4}, {"map": "guide", "knots": 3}, {"map": "level", "max": 0.2, "knots": 2}]},
      {"bands": 5, "carrier": "source", "gates": [{"map": "estimate", "abs": true, "max": 0.3, "knots": 5}]},
      {"bands": 5, "carrier": "estimate", "gates": [{"map": "estimate", "abs": true, "max": 0.3, "knots": 5}]},
      {"bands": 2, "dilation": 3, "carrier": "detail", "gates": [{"map": "estimate", "pool": 3, "max": 0.2, "knots": 3}]},
      {"bands": 3, "carrier": "soft"},
      {"bands": 3, "dilation": 4, "only": "luma", "carrier": "source", "gates": [
        {"map": "soft", "abs": true, "scale": "spectrum", "times": "guide", "max": 3, "knots": 3},
        {"map": "level", "max": 0.2, "knots": 3}, {"map": "spectrum", "index": 6, "max": 3, "knots": 2}]},
      {"bands": 4, "carrier": "soft", "gates": [{"map": "soft", "abs": true, "scale": "spectrum", "times": "weight", "max": 3, "knots": 3}]}
    ]}
  ]
}`

// randomModel gives a recipe weights of a certain size.
func randomModel(r *recipe.Recipe, colour bool, size float64, seed uint64) *Model {
	m, random := &Model{Recipe: r, ColourSource: colour, ColourOutput: colour}, rand.New(rand.NewPCG(seed, 0))
	for _, stage := range r.Stages {
		channels := make([][]float32, len(m.Space().Names))
		for c := range channels {
			for range stage.Weights() {
				channels[c] = append(channels[c], float32(size*random.NormFloat64()))
			}
		}
		m.Weights = append(m.Weights, channels)
	}
	return m
}

func everythingModel(t testing.TB, colour bool) *Model {
	r, err := recipe.Read(strings.NewReader(everything))
	if err != nil {
		t.Fatal(err)
	}
	return randomModel(r, colour, 0.1, 1)
}

func newTestJob(t testing.TB, w, h int) *Job {
	j, err := NewJob(testimages.Noise(20)(testimages.Photo(w, h, 1), 1), map[string]image.Image{"guide": testimages.Photo(w, h, 2)})
	if err != nil {
		t.Fatal(err)
	}
	return j
}

// output returns a cascade's planes, one after another.
func output(t testing.TB, c *Cascade, j *Job) []float32 {
	all := Plane{Pix: make([]float32, 3*j.w*j.h), Stride: j.w, W: j.w, H: 3 * j.h}
	if err := c.Run(t.Context(), j, func(r image.Rectangle, planes []Plane) {
		for i, p := range planes {
			kernels.Copy(part(all, r.Add(image.Pt(0, i*j.h))), p)
		}
	}); err != nil {
		t.Fatal(err)
	}
	return all.Pix
}

func near(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("value %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func eachTier(t *testing.T, test func(*testing.T)) {
	defer kernels.Use(kernels.Current())
	for _, tier := range kernels.Tiers() {
		if err := kernels.Use(tier); err != nil {
			t.Fatal(err)
		}
		t.Run(tier.String(), test)
	}
}

func TestTilesAndThreadsDoNotChangeTheOutput(t *testing.T) {
	quick := everythingModel(t, true)
	// Without a solve between them, one stage reads the margins of the next.
	quick.Recipe.Quick, quick.Recipe.Stages[1].Edges = true, nil
	cascades := map[string]*Cascade{"exact": everythingModel(t, true).Cascade(), "quick": quick.Cascade()}
	eachTier(t, func(t *testing.T) {
		for name, cascade := range cascades {
			random := rand.New(rand.NewPCG(1, 1))
			for _, size := range [][2]int{{1, 1}, {1, 23}, {23, 1}, {5, 4}, {70, 41}} {
				want := output(t, cascade, newTestJob(t, size[0], size[1]))
				for threads := 1; threads <= 3; threads++ {
					j := newTestJob(t, size[0], size[1])
					j.Threads, j.TileSize = threads, image.Pt(3+random.IntN(40), 3+random.IntN(30))
					if !slices.Equal(output(t, cascade, j), want) {
						t.Errorf("%s: size %v differs with tiles of %v on %d threads", name, size, j.TileSize, threads)
					}
				}
			}
		}
	})
}

func TestFusedKernelsMatchTheGeneralPath(t *testing.T) {
	fused, general := everythingModel(t, false), everythingModel(t, false)
	general.General = true
	eachTier(t, func(t *testing.T) {
		near(t, output(t, fused.Cascade(), newTestJob(t, 50, 37)), output(t, general.Cascade(), newTestJob(t, 50, 37)), 2e-5)
	})
}

func TestBordersAreMirrored(t *testing.T) {
	r, err := recipe.Read(strings.NewReader(`{"maps": {"far": {"feature": "separable", "of": ["source"],
		"params": {"across": [1,0,0,0,0,0,0,0,0]}}}, "stages": [{"fresh": true, "terms": [{"carrier": "far"}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	j, err := NewJob(&image.Gray{Pix: []byte{0, 51, 255}, Stride: 3, Rect: image.Rect(0, 0, 3, 1)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	// … b c | c b a | a b c, shifted by four.
	near(t, output(t, (&Model{Recipe: r, Weights: [][][]float32{{{1}}}}).Cascade(), j), []float32{1, 1, 0.2}, 1e-6)
}

func TestAQuickRecipeMirrorsEachStage(t *testing.T) {
	r, err := recipe.Read(strings.NewReader(`{"maps": {"left": {"feature": "separable", "of": ["estimate"], "params": {"across": [1,0,0]}}},
		"stages": [{"fresh": true, "terms": [{"carrier": "left"}]}, {"fresh": true, "terms": [{"carrier": "left"}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	// Shifted twice, b a | a b c gives b a a. Shifted once it gives a a b, whose mirror image has a beside it.
	for quick, want := range map[bool][]float32{false: {0.2, 0, 0}, true: {0, 0, 0}} {
		j, err := NewJob(&image.Gray{Pix: []byte{0, 51, 255}, Stride: 3, Rect: image.Rect(0, 0, 3, 1)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		r.Quick = quick
		near(t, output(t, (&Model{Recipe: r, Weights: [][][]float32{{{1}}, {{1}}}}).Cascade(), j), want, 1e-6)
	}
}

// expanded returns a stage's base, and then Φ's columns, over a whole image.
func expanded(t *testing.T, l *Linear, j *Job, n Neighbours) []Plane {
	whole := make([]Plane, 1+l.Size)
	for i := range whole {
		whole[i] = Plane{Pix: make([]float32, j.w*j.h), Stride: j.w, W: j.w, H: j.h}
	}
	if err := Columns(t.Context(), l, j, n, func(r image.Rectangle, base Plane, columns []Plane) bool {
		for i, p := range append([]Plane{base}, columns[:l.Size]...) {
			if p.Pix != nil {
				kernels.Copy(part(whole[i], r), p)
			}
		}
		return true
	}, func(bool) {}); err != nil {
		t.Fatal(err)
	}
	return whole
}

func TestFoldedTablesAndTheirAdjointMatchExpandedFeatures(t *testing.T) {
	m := everythingModel(t, true)
	eachTier(t, func(t *testing.T) {
		for _, stage := range []int{0, 2} {
			j, l, weights := newTestJob(t, 45, 30), m.Linear(stage, 1), m.Weights[stage][1]
			j.TileSize = image.Pt(32, 17)
			phi := expanded(t, l, j, Neighbours{})
			want, slopes := phi[0].Pix, make([]float32, j.w*j.h)
			for i := range slopes {
				slopes[i] = float32(math.Sin(float64(i * i)))
			}
			wantGradient := make([]float32, l.Size)
			for k, column := range phi[1:] {
				for i, v := range column.Pix {
					want[i] += weights[k] * v
					wantGradient[k] += slopes[i] * v
				}
			}

			got := Plane{Pix: make([]float32, j.w*j.h), Stride: j.w, W: j.w, H: j.h}
			sums, err := l.Try(weights).Gradient(t.Context(), j, func(r image.Rectangle, output, slope Plane) float64 {
				kernels.Copy(part(got, r), output)
				kernels.Copy(slope, part(Plane{Pix: slopes, Stride: j.w}, r))
				return float64(r.Dx() * r.Dy())
			})
			if err != nil || sums[l.Size] != float64(j.w*j.h) {
				t.Fatalf("the penalty covered %v pixels: %v", sums[l.Size], err)
			}
			near(t, got.Pix, want, 1e-5)
			gradient := make([]float32, l.Size)
			for k := range gradient {
				gradient[k] = float32(sums[k])
			}
			near(t, gradient, wantGradient, 2e-4)
		}
	})
}

func TestRandomWeightsNeverGiveNaNFromASolve(t *testing.T) {
	r := everythingModel(t, false).Recipe
	r.Stages = r.Stages[:2]
	r.Stages[1].Clamp = false
	rapid.Check(t, func(rt *rapid.T) {
		size := math.Pow(10, rapid.Float64Range(-2, 37).Draw(rt, "exponent"))
		j := newTestJob(t, rapid.IntRange(1, 20).Draw(rt, "w"), rapid.IntRange(1, 20).Draw(rt, "h"))
		j.Jacobi = rapid.Bool().Draw(rt, "jacobi")
		for _, v := range output(t, randomModel(r, false, size, rapid.Uint64().Draw(rt, "seed")).Cascade(), j) {
			if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
				rt.Fatalf("got %v after %+v", v, j.Solves)
			}
		}
	})
}
