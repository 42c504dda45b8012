package feature_test

import (
	"encoding/json"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/testimages"
)

func newMap(t *testing.T, name, params string) feature.Map {
	var decoded map[string]json.RawMessage
	if err := json.Unmarshal([]byte(params), &decoded); err != nil {
		t.Fatal(err)
	}
	m, err := feature.New(name, decoded)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func planes(t *testing.T, img image.Image) []feature.Plane {
	source, err := pixels.Open(img)
	if err != nil {
		t.Fatal(err)
	}
	layers := pixels.Layers(new(kernels.Buffer), source.Layers(), source.W, source.H)
	source.Read(layers, 0, 0)
	return layers
}

func TestLocalMapsMatchTheirDefinitions(t *testing.T) {
	type reader func(input, dx, dy int) float64
	mean := func(radius int, weight func(dx, dy int) float64, of func(dx, dy int) float64) float64 {
		var sum, total float64
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				sum, total = sum+weight(dx, dy)*of(dx, dy), total+weight(dx, dy)
			}
		}
		return sum / total
	}
	octaves := func(v float64) float64 { // log₂, straight between powers of two
		fraction, exponent := math.Frexp(v)
		return float64(exponent-2) + 2*fraction
	}
	flat, gauss := func(_, _ int) float64 { return 1 }, func(dx, dy int) float64 { return math.Exp(-float64(dx*dx+dy*dy) / 8) }
	for _, c := range []struct {
		name, params string
		want         func(at reader) float64
	}{
		{"blur", `{"sigma": 2}`, func(at reader) float64 { return mean(5, gauss, func(x, y int) float64 { return at(0, x, y) }) }},
		{"box", `{"size": 5}`, func(at reader) float64 { return mean(2, flat, func(x, y int) float64 { return at(0, x, y) }) }},
		{"energy", `{"size": 3}`, func(at reader) float64 {
			return math.Sqrt(mean(1, flat, func(x, y int) float64 { return at(0, x, y) * at(0, x, y) }))
		}},
		{"separable", `{"across": [1,0,0,0,-2], "down": [0,0,3]}`, func(at reader) float64 { return 3*at(0, -2, 1) - 6*at(0, 2, 1) }},
		{"mix", `{"weights": [5, 7], "bias": 1}`, func(at reader) float64 { return 5*at(0, 0, 0) + 7*at(1, 0, 0) + 1 }},
		{"mix", `{}`, func(at reader) float64 { return at(0, 0, 0) - at(1, 0, 0) }}, // the defaults are intact
		{"bend", `{"x": -2, "y": 1}`, func(at reader) float64 { return at(0, -2, 1) + at(0, 2, -1) - 2*at(0, 0, 0) }},
		{"distance", `{"gain": 4}`, func(at reader) float64 { return octaves(1 + 4*math.Abs(at(0, 0, 0)-at(1, 0, 0))) }},
		{"steepness", `{"gain": 4}`, func(at reader) float64 {
			return octaves(1 + 2*(math.Abs(at(0, 1, 0)-at(0, -1, 0))+math.Abs(at(0, 0, 1)-at(0, 0, -1))))
		}},
		{"product", `{}`, func(at reader) float64 { return at(0, 0, 0) * at(1, 0, 0) }},
		{"bin", `{"centre": 0.4, "width": 0.2}`, func(at reader) float64 { return max(0, 1-math.Abs(at(0, 0, 0)-0.4)/0.2) }},
	} {
		m, dst := newMap(t, c.name, c.params).(feature.Local), kernels.NewPlane(21, 5)
		r := m.Radius()
		in := planes(t, testimages.Noise(40)(testimages.Photo(dst.W+2*r, dst.H+2*r, 1), 1))[:m.Inputs()]
		m.Fill(dst, in, new(kernels.Buffer))
		for y := range dst.H {
			for x, got := range dst.Row(y) {
				want := c.want(func(i, dx, dy int) float64 { return float64(in[i].Row(y + r + dy)[x+r+dx]) })
				if math.Abs(float64(got)-want) > 1e-5 {
					t.Fatalf("%s at (%d, %d) is %v, want %v", c.name, x, y, got, want)
				}
			}
		}
	}
}

func TestNoiseFindsTheDeviation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, sigma := range []float64{0.02, 0.1} {
		p := planes(t, testimages.GreyPhoto(400, 300, 1))[0]
		p.View(0, 0, p.W, p.H/2).Fill(0.7) // a sky
		for i := range p.Pix {
			p.Pix[i] += float32(sigma * random.NormFloat64())
		}
		got := newMap(t, "noise", `{}`).(feature.Statistic).Measure(p.W, p.H, func(x, y, w, h int) []feature.Plane {
			return []feature.Plane{p.View(x, y, w, h)}
		})
		if math.Abs(float64(got)/sigma-1) > 0.12 {
			t.Errorf("got %v, want %v", got, sigma)
		}
	}
}

func TestMatchFindsDisparitiesFromEitherSide(t *testing.T) {
	left, right, truth := testimages.Stereo(200, 120, 1)
	mirrored := func(in []feature.Plane) []feature.Plane {
		for _, p := range in {
			for y := range p.H {
				slices.Reverse(p.Row(y))
			}
		}
		return in
	}
	none := make([]feature.Plane, 3)
	for _, descriptor := range []string{"rgb", "ycbcr", "prewitt", "laws3", "laws5"} {
		m := newMap(t, "match", `{"max-disparity": 20, "descriptor": "`+descriptor+`"}`).(feature.Global)
		// In a mirror, the view to the right is to the left.
		for side, in := range [][]feature.Plane{
			slices.Concat(planes(t, left), none, planes(t, right)),
			slices.Concat(mirrored(planes(t, left)), mirrored(planes(t, right)), none),
		} {
			got, good := kernels.NewPlane(200, 120), 0
			if err := m.Compute(t.Context(), got, in, 2); err != nil {
				t.Fatal(err)
			}
			if side == 1 {
				mirrored([]feature.Plane{got})
			}
			for i, d := range truth.Pix {
				if math.Abs(float64(255*got.Row(i / 200)[i%200]-float32(d))) <= 1.01 {
					good++
				}
			}
			// The second best point of a fine texture may lie anywhere, which spoils their mean.
			if share := float64(good) / float64(len(truth.Pix)); share < 0.6 {
				t.Errorf("%s from side %d: %.0f%% are right", descriptor, side, 100*share)
			}
		}
	}
}
