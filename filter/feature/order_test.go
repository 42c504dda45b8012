package feature_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/testimages"
)

func TestWindowMapsMatchTheirDefinitions(t *testing.T) {
	// Each definition gets the first map's window, row by row, and the second map's pixel.
	type definition func(w []float64, second float64) float64
	median := func(w []float64, _ float64) float64 { slices.Sort(w); return w[len(w)/2] }
	cases := map[[2]string]definition{
		{"median", `{}`}:                   median,
		{"median", `{"size": 5}`}:          median,
		{"neighbour", `{"x": -2, "y": 1}`}: func(w []float64, _ float64) float64 { return w[15] - w[12] },
		{"ratio", `{"least": 0.4}`}:        func(w []float64, second float64) float64 { return w[0] / max(second, 0.4) },
		{"gradient", `{}`}: func(w []float64, _ float64) float64 {
			return math.Hypot(w[2]+2*w[5]+w[8]-w[0]-2*w[3]-w[6], w[6]+2*w[7]+w[8]-w[0]-2*w[1]-w[2]) / 8
		},
		{"atrous", `{"dilation": 2}`}: func(w []float64, _ float64) (sum float64) {
			taps := []float64{1, 0, 4, 0, 6, 0, 4, 0, 1}
			for i, v := range w {
				sum += v * taps[i/9] * taps[i%9] / 256
			}
			return sum
		},
		{"rank", `{"size": 3, "dilation": 2, "softness": 0.001}`}: func(w []float64, _ float64) (share float64) {
			for _, i := range []int{0, 2, 4, 10, 14, 20, 22, 24} {
				if w[i] < w[12] {
					share += 1.0 / 8
				} else if w[i] == w[12] {
					share += 0.5 / 8
				}
			}
			return share
		},
	}
	for _, size := range []int{1, 3, 5, 7, 13, 27, 61, 101} {
		params := fmt.Sprintf(`{"size": %d}`, size)
		cases[[2]string{"lightest", params}] = func(w []float64, _ float64) float64 { return slices.Max(w) }
		cases[[2]string{"darkest", params}] = func(w []float64, _ float64) float64 { return slices.Min(w) }
	}
	for c, want := range cases {
		m, dst := newMap(t, c[0], c[1]).(feature.Local), kernels.NewPlane(37, 4)
		side := 2*m.Radius() + 1
		in := planes(t, testimages.Noise(10)(testimages.Photo(dst.W+side-1, dst.H+side-1, 2), 1))
		m.Fill(dst, in[:m.Inputs()], new(kernels.Buffer))
		for i := range dst.W * dst.H {
			x, y, window := i%dst.W, i/dst.W, make([]float64, side*side)
			for k := range window {
				window[k] = float64(in[0].Row(y + k/side)[x+k%side])
			}
			if got, want := float64(dst.Row(y)[x]), want(window, float64(in[1].Row(y)[x])); math.Abs(got-want) > 1e-5 {
				t.Fatalf("%v at (%d, %d) is %v, want %v", c, x, y, got, want)
			}
		}
	}
}

func fillPositions(t *testing.T, p feature.Plane, params string) {
	extent := newMap(t, "extent", `{}`).(feature.Survey).Survey(p.W, p.H, nil)
	newMap(t, "position", params).(feature.Informed).FillAt(p, nil, feature.Place{Numbers: extent}, new(kernels.Buffer))
}

func TestPercentileOfARamp(t *testing.T) {
	for _, size := range [][2]int{{1500, 700}, {101, 1}} {
		ramp := kernels.NewPlane(size[0], size[1])
		fillPositions(t, ramp, `{"axis": "x"}`)
		for params, want := range map[string]float64{`{"share": 0.9}`: 0.9, `{"power": 2}`: math.Cbrt(0.5), `{"share": 1}`: 1} {
			got := newMap(t, "percentile", params).(feature.Statistic).Measure(ramp.W, ramp.H, func(x, y, w, h int) []feature.Plane {
				return []feature.Plane{ramp.View(x, y, w, h)}
			})
			if math.Abs(float64(got)-want) > 0.015 {
				t.Errorf("%v, %s: got %v, want %v", size, params, got, want)
			}
		}
	}
}

func TestPositions(t *testing.T) {
	for params, want := range map[string][3]float32{`{}`: {1, 0, 1}, `{"axis": "y"}`: {0, 0.5, 1}, `{"axis": "x", "period": 2}`: {0, 1, 0}} {
		p := kernels.NewPlane(7, 5)
		fillPositions(t, p, params)
		if got := [3]float32{p.Row(0)[0], p.Row(2)[3], p.Row(4)[6]}; !slices.EqualFunc(got[:], want[:], func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			t.Errorf("%s: got %v, want %v", params, got, want)
		}
	}
}
