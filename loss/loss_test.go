package loss_test

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/ssvr.git/loss"
)

// Properties get the same cases on every run, unless -rapid.seed asks for others.
var _ = flag.Set("rapid.seed", "1")

func parse(t testing.TB, spec string) loss.Loss {
	t.Helper()
	l, err := loss.Parse(spec)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestParseReadsWhatPeopleType(t *testing.T) {
	for spec, want := range map[string]string{
		"sphere":                           "sphere:epsilon=0.0001",
		" Huber: delta = .05 ":             "huber:delta=0.05",
		"quantile:tau=9e-1,":               "quantile:tau=0.9",
		"l1":                               "l1",
		"penalty:max(r, -2*r)":             "penalty:expr=max(r, -2*r)",
		"penalty:expr=r<=0 ? -r : r^2":     "penalty:expr=r<=0 ? -r : r^2",
		"penalty:r==0 ? 0 : abs(r)":        "penalty:expr=r==0 ? 0 : abs(r)",
		"penalty:log(cosh(r))/sqrt(2)":     "penalty:expr=log(cosh(r))/sqrt(2)",
		"margin:0":                         "margin:expr=0,max=1,min=0.01",
		"margin:min(b,1)^2/2,min=.1,max=2": "margin:expr=min(b,1)^2/2,max=2,min=0.1",
	} {
		if got := loss.Format(parse(t, spec)); got != want || loss.Format(parse(t, got)) != want {
			t.Errorf("%q gives %q, want %q", spec, got, want)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for spec, want := range map[string]string{
		"hubber":                   "choose from cube, hinge, huber, joint-kernel",
		"huber:gamma=1":            `unknown parameter "gamma": choose from delta`,
		"huber:0.02":               "key=value",
		"huber:delta=0,02":         `"0,02" is not a valid float64`,
		"huber:delta=NaN":          "not a valid float64",
		"huber:delta=1,delta=2":    "given twice",
		"huber:delta=-1":           "above 0",
		"l1:delta=1":               "there are none",
		"quantile:tau=90":          "between 0 and 1",
		"cube:epsilon=5":           "below 1",
		"sphere:epsilon=0":         "above 0",
		"margin:b^2":               "not proper",
		"margin:b^2-b":             "must not be negative",
		"margin:b/2,min=0":         "range of b",
		"margin:b^2/2,max=1e300":   "bounded",
		"margin:log(b-0.5)":        "must be finite",
		"penalty":                  "needs an expression",
		"penalty:x^2":              "unknown name x",
		"penalty:sqrt(abs(r))":     "not convex",
		"penalty:log(1+r^2)":       "not convex",
		"penalty:min(r^2, 0.01)":   "not convex",
		"penalty:r":                "unbounded",
		"penalty:exp(r)":           "unbounded",
		"penalty:r^2-1":            "never negative",
		"penalty:1/r^2":            "not finite",
		"penalty:r^1.5":            "not finite",
		"penalty:3":                "teaches nothing",
		`penalty:repeat("a", 1e9)`: "unknown name repeat",
	} {
		if _, err := loss.Parse(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", spec, err, want)
		}
	}
}

func TestPenaltiesMatchTheirDefinitions(t *testing.T) {
	huber := func(r, _ float64) float64 {
		if math.Abs(r) < 0.1 {
			return r * r / 2
		}
		return 0.1 * (math.Abs(r) - 0.05)
	}
	for spec, want := range map[string]func(r, target float64) float64{
		"squared":            func(r, _ float64) float64 { return r * r },
		"l1":                 func(r, _ float64) float64 { return math.Abs(r) },
		"cube:epsilon=0.2":   func(r, _ float64) float64 { return max(0, math.Abs(r)-0.2) },
		"huber:delta=0.1":    huber,
		"quantile:tau=0.9":   func(r, _ float64) float64 { return max(0.1*r, -0.9*r) },
		"hinge":              func(r, y float64) float64 { return max(0, 1-(2*y-1)*(2*(r+y)-1)) },
		"penalty:abs(r)^1.5": func(r, _ float64) float64 { return math.Pow(math.Abs(r), 1.5) },
		"penalty:abs(r) < 0.1 ? r^2/2 : 0.1*(abs(r)-0.05)": huber,
	} {
		l := parse(t, spec).(loss.Pixel)
		rapid.Check(t, func(t *rapid.T) {
			r, target := rapid.Float32Range(-2, 2).Draw(t, "r"), float32(rapid.IntRange(0, 1).Draw(t, "target"))
			got := make([]float32, 1)
			l.Penalize(got, make([]float32, 1), []float32{r}, []float32{target})
			if w := want(float64(r), float64(target)); math.Abs(float64(got[0])-w) > 2e-6 {
				t.Fatalf("%s: got %v, want %v", spec, got[0], w)
			}
		})
	}
}

func TestViolationMatchesClosedForms(t *testing.T) {
	for spec, want := range map[string]func(a float64) float64{
		"sphere:epsilon=0.1":           func(a float64) float64 { return max(0, 0.6*(a-0.1)) },
		"joint-kernel:epsilon=0.1":     func(a float64) float64 { return max(0, 0.8*(a-0.1)) },
		"margin:b^2/2,min=0.001,max=2": func(a float64) float64 { return 2 * a * a }, // the worst rival is at b = 2a
	} {
		v := loss.NewViolation(parse(t, spec).(loss.Margin))
		for a := 0.005; a < 1; a += 0.03 {
			slack, b := v.At(a)
			if slope := (want(a+1e-6) - want(a-1e-6)) / 2e-6; math.Abs(slack-want(a)) > 1e-5*want(a) || math.Abs(2*b-slope) > 2e-3*slope {
				t.Errorf("%s at %g: slack %g and slope %g, want %g and %g", spec, a, slack, 2*b, want(a), slope)
			}
		}
	}
}

func TestSymmetric(t *testing.T) {
	for spec, want := range map[string]bool{
		"sphere": true, "huber": true, "quantile": true, "penalty:abs(r)^1.5": true, "quantile:tau=0.9": false, "hinge": false,
	} {
		if loss.Symmetric(parse(t, spec)) != want {
			t.Errorf("%s: want %v", spec, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"huber:delta=0.02", "penalty:max(r,0)", "margin:b^2/2,min=0.1", "l1:=,="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		if l, err := loss.Parse(spec); err == nil {
			parse(t, loss.Format(l))
		}
	})
}

func ExampleParse() {
	l, _ := loss.Parse("huber:delta=0.05")
	fmt.Printf("%#v\n", l)
	// Output: loss.Huber{Delta:0.05}
}
