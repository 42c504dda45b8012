package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"slices"
	"strings"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// A graph is the nodes built so far for one shape of job.
type graph struct {
	*Model
	inputs map[string]bool // which are present, and whether each is in colour
	nodes  map[string]value
	err    error
}

// A builder turns the names in a recipe into nodes.
type builder struct {
	*graph
	// grey is the channel of the source that a model without colour sees.
	grey string
	// greyOnly makes a colour model predict just the channel that stands for grey.
	greyOnly bool
	resolved map[string]value
}

// A scope says what a name means: in which stage and channel it stands.
type scope struct {
	stage   int
	channel string
}

func newBuilder(m *Model, inputs map[string]bool) *builder {
	return (&builder{graph: &graph{Model: m, inputs: inputs, nodes: map[string]value{}}}).through("y")
}

// through returns a builder on the same graph whose grey is the given channel.
func (b *builder) through(grey string) *builder {
	return &builder{b.graph, grey, false, map[string]value{}}
}

func (b *builder) compile(outputs []edge) *program {
	p, err := compile(outputs)
	b.err = cmp.Or(b.err, err)
	return p
}

// derive returns the key of what is computed from some values.
func derive(what string, from ...value) string {
	for _, v := range from {
		if what += "|"; v.node != nil {
			what += fmt.Sprint(v.key, ":", v.layer)
		}
	}
	// Without a hash, keys would double in length with each level of nesting.
	sum := sha256.Sum256([]byte(what))
	return string(sum[:16])
}

// shared returns the node with a key, building it the first time.
func (g *graph) shared(key string, build func() *node) value {
	v, ok := g.nodes[key]
	if !ok {
		v.node = build()
		v.key = key
		g.nodes[key] = v
	}
	return v
}

func edges(r reach, values ...value) []edge {
	list := make([]edge, len(values))
	for i, v := range values {
		list[i] = edge{value: v, reach: r}
	}
	return list
}

// pure returns a node that needs nothing but its inputs.
func pure(inputs []edge, fill func(dst Plane, in []Plane)) *node {
	return &node{inputs: inputs, fill: func(_ *tile, dst Plane, _, _ int, in []Plane) { fill(dst, in) }}
}

// resolve returns the map that a recipe refers to.
func (b *builder) resolve(ref string, s scope) value {
	name, channel, suffixed := strings.Cut(ref, ".")
	if suffixed {
		s.channel = channel
	}
	if ref == "" {
		return value{}
	}
	key := fmt.Sprint(name, ".", s)
	v, ok := b.resolved[key]
	if !ok {
		if _, defined := b.Recipe.Maps[name]; defined {
			v = b.feature(name, s)
		} else if name == recipe.Estimate {
			v = b.estimate(s.stage, s.channel)
		} else {
			v = b.input(name, s.channel)
		}
		b.resolved[key] = v
	}
	return v
}

// load returns the layers of an input, or none if it is absent.
func (b *builder) load(name string) (layers []value) {
	colour, present := b.inputs[name]
	if !present {
		return nil
	}
	n := pixels.Format{Colour: colour}.Layers()
	v := b.shared(derive("input "+name), func() *node {
		return loader(n, func(j *Job, dst []Plane, r image.Rectangle) { j.Inputs[name].ReadVisible(dst, r.Min.X, r.Min.Y) })
	})
	for v.layer = range n {
		layers = append(layers, v)
	}
	return layers
}

func (b *builder) input(name, channel string) value {
	layers := b.load(name)
	if layers == nil {
		return value{}
	}
	if name == recipe.Source && !b.ColourSource {
		layers = []value{b.channel(layers, b.grey)}
	}
	return b.channel(layers, channel)
}

// channel returns a channel of one grey plane or of red, green and blue.
func (b *builder) channel(layers []value, name string) value {
	return b.mix(layers, pixels.Channels[name])
}

func (b *builder) mix(layers []value, c pixels.Channel) value {
	if len(layers) == 1 && !c.Chroma() {
		return layers[0]
	}
	if i := slices.Index(c.Weights[:], 1); i >= 0 && c.Weights[(i+1)%3] == 0 && c.Weights[(i+2)%3] == 0 && c.Bias == 0 {
		return layers[i]
	}
	return b.shared(derive(fmt.Sprint("mix ", c), layers...), func() *node { return pure(edges(reach{}, layers...), c.Mix) })
}

// estimate returns a channel of what the stages before the given one put out.
func (b *builder) estimate(stage int, channel string) value {
	space := b.Space()
	switch own := slices.Index(space.Names, channel); {
	case stage == 0:
		return b.input(recipe.Source, channel)
	case b.greyOnly || !b.ColourOutput:
		return b.channel([]value{b.stage(stage-1, space.Grey)}, channel)
	case own >= 0:
		return b.stage(stage-1, own)
	}
	return b.mix([]value{b.stage(stage-1, 0), b.stage(stage-1, 1), b.stage(stage-1, 2)}, space.Express(pixels.Channels[channel]))
}

// blend goes a share Strength of the way from source to result.
func (b *builder) blend(source, result value) value {
	return value{node: &node{inputs: edges(reach{}, source, result), fill: func(t *tile, dst Plane, _, _ int, in []Plane) {
		kernels.Mix(dst, 0, kernels.Scaled{Weight: 1 - t.job.Strength, Plane: in[0]}, kernels.Scaled{Weight: t.job.Strength, Plane: in[1]})
	}}}
}
