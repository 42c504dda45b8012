// Package engine runs a model's stages over tiles. It knows no task.
//
// A builder turns a recipe and its weights into a graph of nodes, each of which fills
// one plane from others. A program is a graph put in order, with the margin that each
// node needs around a tile and the buffer that it may use. The inputs are mirrored at
// the image's border, as are the stages of a quick recipe. Every other node just reads its
// margin, so a pixel does not depend on the tiling. Statistics, global maps and solves are
// barriers: a job finds them before the tiles that read them, and keeps them.
//
// Training sees the same nodes through [Linear], so the two cannot drift apart.
package engine

import (
	"cmp"
	"context"
	"image"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// Plane is the kernels' plane.
type Plane = kernels.Plane

// A Level is what training made of a calibrated statistic: Constant + Factor × it.
type Level struct {
	Constant float32 `json:"constant"`
	Factor   float32 `json:"factor"`
}

// A Model is what the engine needs of a trained model, whole or in part.
type Model struct {
	Recipe       *recipe.Recipe // valid
	ColourSource bool           // whether it has learned from colour
	ColourOutput bool
	Levels       map[string][]Level // by map and channel
	Weights      [][][]float32      // by stage and channel

	// General turns the fused kernels off.
	General bool
}

// Space returns the channels that have weights.
func (m *Model) Space() pixels.Space {
	if !m.ColourOutput {
		return pixels.Grey
	}
	return pixels.Spaces[cmp.Or(m.Recipe.Space, "opponent")]
}

// Colours reports whether the result is in colour, given whether the source is. A
// picture stays as it is unless the model has learned to change that.
func (m *Model) Colours(source bool) bool {
	if m.Recipe.Output() == recipe.Picture && m.ColourSource == m.ColourOutput {
		return source
	}
	return m.ColourOutput
}

// A Cascade runs all of a model's stages. It is safe for concurrent use.
type Cascade struct{ plain, blended *programs }

// Cascade prepares to run the model, which must not change afterwards.
func (m *Model) Cascade() *Cascade {
	return &Cascade{
		m.programs(func(b *builder) []edge { return b.result(false) }),
		m.programs(func(b *builder) []edge { return b.result(true) }),
	}
}

// Run calls write, concurrently, with each tile of the result within job.Area: one plane of
// grey, or three of red, green and blue. The result lies a share job.Strength of the way
// from the source to the model's output.
func (c *Cascade) Run(ctx context.Context, job *Job, write func(image.Rectangle, []Plane)) error {
	programs := c.blended
	if job.Strength == 1 {
		programs = c.plain
	}
	p, err := programs.of(job)
	if err != nil {
		return err
	}
	return job.eachIn(ctx, p, job.Area, write)
}

// result builds the channels of the finished image.
func (b *builder) result(blend bool) (outputs []edge) {
	colour, last := b.inputs[recipe.Source], len(b.Recipe.Stages)
	channels := []string{"y"}
	if b.Colours(colour) {
		channels = pixels.Spaces["rgb"].Names
	} else {
		b.greyOnly = true
	}
	for _, channel := range channels {
		in := b
		if b.Colours(colour) && !b.ColourOutput {
			in = b.through(channel)
		}
		v := in.estimate(last, channel)
		if blend {
			v = b.blend(b.orWhereUnknown(b.channel(b.load(recipe.Source), channel), v), v)
		}
		outputs = append(outputs, edge{value: v})
	}
	return outputs
}

// Measure returns a function that finds a statistic of the source, uncalibrated.
func (m *Model) Measure(name string, channel int) func(context.Context, *Job) (float32, error) {
	raw := *m
	raw.Levels = nil
	programs := raw.programs(func(b *builder) []edge {
		return []edge{{value: b.resolve(name, scope{0, m.Space().Names[channel]})}}
	})
	return func(ctx context.Context, job *Job) (float32, error) {
		p, err := job.prepare(ctx, programs)
		if err != nil {
			return 0, err
		}
		t := job.newTile(image.Rect(0, 0, 1, 1))
		defer t.release()
		return p.run(t)[0].Pix[0], nil
	}
}
