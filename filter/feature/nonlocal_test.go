package feature_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/kernels"
	"example.com/ssvr.git/testimages"
)

func TestGuidedMapsMatchTheirDefinitions(t *testing.T) {
	const level = 0.2
	window := func(radius int, visit func(dx, dy int)) {
		for i := range (2*radius + 1) * (2*radius + 1) {
			visit(i%(2*radius+1)-radius, i/(2*radius+1)-radius)
		}
	}
	type reader func(dx, dy int) float64
	for name, c := range map[string]struct {
		params string
		want   func(value, guide reader) float64
	}{
		"non-local": {`{"search": 5, "patch": 3, "width": 0.8}`, func(value, guide reader) float64 {
			var sum, total float64
			window(2, func(x, y int) {
				var distance float64
				window(1, func(i, j int) { distance += math.Pow(guide(i, j)-guide(x+i, y+j), 2) / 9 })
				if w := math.Pow(max(0, 1-distance/(4*0.8*0.8*level*level)), 4); x*x+y*y < 8 { // the corners are left out
					sum, total = sum+w*value(x, y), total+w
				}
			})
			return sum / total
		}},
		"guided": {`{"size": 3, "width": 0.8}`, func(value, guide reader) (mean float64) {
			window(1, func(x, y int) {
				var values, guides []float64
				window(1, func(i, j int) { values, guides = append(values, value(x+i, y+j)), append(guides, guide(x+i, y+j)) })
				slope := stat.Covariance(values, guides, nil) * 8 / 9 / (stat.PopVariance(guides, nil) + 0.8*0.8*level*level)
				mean += (stat.Mean(values, nil) + slope*(guide(0, 0)-stat.Mean(guides, nil))) / 9
			})
			return mean
		}},
	} {
		m, dst := newMap(t, name, c.params).(feature.Local), kernels.NewPlane(131, 66) // more than one piece
		r := m.Radius()
		in := planes(t, testimages.Noise(20)(testimages.Photo(dst.W+2*r, dst.H+2*r, 1), 1))
		in[2].Fill(level)
		m.Fill(dst, in, new(kernels.Buffer))
		for y := 0; y < dst.H; y += 5 {
			for x, got := range dst.Row(y) {
				of := func(p feature.Plane) reader {
					return func(dx, dy int) float64 { return float64(p.Row(y + r + dy)[x+r+dx]) }
				}
				if want := c.want(of(in[0]), of(in[1])); !(math.Abs(float64(got)-want) < 1e-4) {
					t.Fatalf("%s at (%d, %d) is %v, want %v", name, x, y, got, want)
				}
			}
		}
	}
}

func TestOrientationIsTwiceTheAngleOfASlope(t *testing.T) {
	for _, angle := range []float64{0, 0.4, math.Pi / 2, 2} {
		sin, cos := math.Sincos(angle)
		for params, want := range map[string]float64{`{}`: math.Cos(2 * angle), `{"diagonal": true}`: math.Sin(2 * angle)} {
			m, dst := newMap(t, "orientation", params).(feature.Local), kernels.NewPlane(1, 1)
			slope, level := kernels.NewPlane(2*m.Radius()+1, 2*m.Radius()+1), kernels.NewPlane(2*m.Radius()+1, 2*m.Radius()+1)
			for y := range slope.H {
				for x := range slope.W {
					slope.Row(y)[x] = float32(0.01 * (cos*float64(x) + sin*float64(y)))
				}
			}
			level.Fill(0.1) // whose tenth is the slope, which halves the result
			if m.Fill(dst, []feature.Plane{slope, level}, new(kernels.Buffer)); math.Abs(float64(dst.Pix[0])-want/2) > 1e-4 {
				t.Errorf("%s at %g is %v, want %v", params, angle, dst.Pix[0], want/2)
			}
		}
	}
}
