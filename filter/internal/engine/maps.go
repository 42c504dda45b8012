package engine

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// feature builds one of the recipe's own maps.
func (b *builder) feature(name string, s scope) value {
	spec := b.Recipe.Maps[name]
	level := Level{Factor: 1}
	if spec.Calibrate {
		s.stage = 0 // where it was calibrated
		if levels := b.Levels[name]; levels != nil {
			own := slices.Index(b.Space().Names, s.channel)
			if own < 0 {
				own = b.Space().Grey
			}
			level = levels[own]
		}
	}
	plugin, layer := b.plugin(name), 0
	if layered, ok := plugin.(feature.Layered); ok {
		layer, s.channel = max(slices.Index(layered.Layers(), s.channel), 0), "y"
	}
	v := b.apply(name, plugin, layer, level, b.arguments(name, s))
	if survey, ok := plugin.(feature.ByChannel); ok {
		return b.numberAt(v, survey.Start(s.channel))
	}
	return v
}

func (b *builder) plugin(name string) feature.Map {
	spec := b.Recipe.Maps[name]
	plugin, err := feature.New(spec.Feature, spec.Params)
	b.err = cmp.Or(b.err, err)
	return plugin
}

// arguments returns the maps that one of the recipe's own reads.
func (b *builder) arguments(name string, s scope) (inputs []value) {
	for _, ref := range b.Recipe.Maps[name].Of {
		v := b.resolve(ref, s)
		if input, _, _ := strings.Cut(ref, "."); v.node == nil && slices.Contains(b.Recipe.Optional, input) {
			v = b.shared(derive("black"), new(number).node)
		}
		inputs = append(inputs, v)
	}
	return inputs
}

// apply returns a layer of a plugin's output.
func (b *builder) apply(name string, plugin feature.Map, layer int, level Level, inputs []value) value {
	key := derive("map "+name, inputs...)
	return b.shared(derive(fmt.Sprint(key, level, layer)), func() *node {
		switch plugin := plugin.(type) {
		case feature.Local:
			return local(plugin, inputs)
		case feature.Informed:
			return informed(plugin, inputs)
		case feature.Global:
			return whole(b.global(key, plugin, inputs), layer)
		case feature.Statistic, feature.Survey:
			return b.number(key, plugin, level, inputs).node()
		}
		return (&number{Level: level}).node()
	})
}

func local(plugin feature.Local, inputs []value) *node {
	n := &node{inputs: edges(around(plugin.Radius()), inputs...), fill: func(t *tile, dst Plane, _, _ int, in []Plane) {
		plugin.Fill(dst, in, &t.scratch[0])
	}}
	if plugin, ok := plugin.(feature.Bend); ok {
		n.bend = &bend{plugin.Bend(), inputs[0]}
	}
	return n
}

// whole returns a node that reads a layer of a barrier's plane.
func whole(from *barrier, layer int) *node {
	n := loader(1, func(j *Job, dst []Plane, r image.Rectangle) {
		kernels.Copy(dst[0], part(j.known[from.key], r.Add(image.Pt(0, layer*j.h))))
	})
	n.barriers = []*barrier{from}
	return n
}

// tame holds a plugin's or a solve's numbers within bounds, NaN included.
func tame(p Plane) Plane {
	kernels.Clamp(p, p, -pixels.Huge, pixels.Huge)
	return p
}

func (b *builder) global(key string, plugin feature.Global, inputs []value) *barrier {
	p := b.compile(edges(reach{}, inputs...))
	return &barrier{key, func(ctx context.Context, j *Job) (Plane, error) {
		layers := 1
		if layered, ok := plugin.(feature.Layered); ok {
			layers = len(layered.Layers())
		}
		var memory pixels.Loans
		defer memory.Repay()
		in, out := make([]Plane, len(inputs)), j.memory.Plane(j.w, layers*j.h)
		clear(out.Pix)
		for i, v := range inputs {
			if v.node != nil {
				in[i] = memory.Plane(j.w, j.h)
			}
		}
		if err := j.gather(ctx, p, in...); err != nil {
			return Plane{}, err
		}
		if err := plugin.Compute(ctx, out, in, parallel.Threads(j.Threads)); err != nil {
			return Plane{}, fmt.Errorf("feature %s: %w", plugin.Name(), err)
		}
		return tame(out), nil
	}}
}
