package engine

import (
	"context"
	"fmt"
	"image"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// A number is a statistic after calibration. With a Factor of 0 it is not measured.
type number struct {
	Level
	measured *barrier
	plugin   feature.Map
	at       image.Point // in the barrier's plane
}

func (n *number) of(j *Job) float32 {
	if n.measured == nil {
		return n.Constant
	}
	return n.Constant + n.Factor*n.numbers(j)[0]
}

// numbers returns what was measured, from this number on.
func (n *number) numbers(j *Job) []float32 {
	row := j.known[n.measured.key].Row(n.at.Y)
	return row[min(n.at.X, len(row)-1):]
}

// spectrum returns the plugin if what it measures has bands.
func (n *number) spectrum() (s feature.Spectrum) {
	if n != nil {
		s, _ = n.plugin.(feature.Spectrum)
	}
	return s
}

// numberAt returns a number of the survey that v is one of.
func (b *builder) numberAt(v value, index int) value {
	n := *v.number
	n.at.X = index
	return b.shared(derive(fmt.Sprint("number ", index), v), n.node)
}

func (n *number) barriers() []*barrier {
	if n == nil || n.measured == nil {
		return nil
	}
	return []*barrier{n.measured}
}

func (n *number) node() *node {
	return &node{number: n, barriers: n.barriers(), fill: func(t *tile, dst Plane, _, _ int, _ []Plane) { dst.Fill(n.of(t.job)) }}
}

// in returns the number for one band, which differs only for a spectrum.
func (n *number) in(b band) *number {
	if n.spectrum() == nil || b.size == 0 {
		return n
	}
	survey := n.measured
	return &number{Level: n.Level, at: image.Pt(b.horizontal, b.vertical), measured: &barrier{
		key: derive(fmt.Sprint(survey.key, n.at, b.transform)),
		compute: func(ctx context.Context, j *Job) (Plane, error) {
			if err := j.pass(ctx, &program{barriers: []*barrier{survey}}); err != nil {
				return Plane{}, err
			}
			levels := kernels.NewPlane(b.size, b.size)
			n.spectrum().Bands(levels, n.numbers(j), b.dilation)
			return tame(levels), nil
		},
	}}
}

// number returns a statistic or a survey.
func (b *builder) number(key string, plugin feature.Map, level Level, inputs []value) *number {
	if level.Factor == 0 {
		return &number{Level: level}
	}
	return &number{Level: level, measured: b.measure(key, plugin, inputs), plugin: plugin}
}

func (b *builder) measure(key string, plugin feature.Map, inputs []value) *barrier {
	p := b.compile(edges(reach{}, inputs...))
	return &barrier{key: key, compute: func(ctx context.Context, j *Job) (Plane, error) {
		if err := j.pass(ctx, p); err != nil {
			return Plane{}, err
		}
		t := j.newTile(image.Rectangle{})
		defer t.release()
		var err error
		read := func(x, y, w, h int) []Plane {
			if t.Rectangle = image.Rect(x, y, x+w, y+h); t.Empty() || !t.In(j.bounds()) {
				err = fmt.Errorf("feature %s read %v, outside the %d×%d image", plugin.Name(), t.Rectangle, j.w, j.h)
				return pixels.Layers(new(kernels.Buffer), len(inputs), max(w, 0), max(h, 0))
			}
			return p.run(t)
		}
		var numbers []float32
		if survey, ok := plugin.(feature.Survey); ok {
			numbers = survey.Survey(j.w, j.h, read)
		} else {
			numbers = []float32{plugin.(feature.Statistic).Measure(j.w, j.h, read)}
		}
		if len(numbers) == 0 {
			return Plane{}, fmt.Errorf("feature %s gave no number", plugin.Name())
		}
		return tame(Plane{Pix: numbers, W: len(numbers), H: 1}), err
	}}
}

// informed returns a node for a map whose first input is a survey.
func informed(plugin feature.Informed, inputs []value) *node {
	survey := inputs[0].number
	return &node{inputs: edges(around(plugin.Radius()), inputs[1:]...), barriers: survey.barriers(), fill: func(t *tile, dst Plane, x, y int, in []Plane) {
		plugin.FillAt(dst, in, feature.Place{X: x, Y: y, Numbers: survey.numbers(t.job)}, &t.scratch[0])
	}}
}
