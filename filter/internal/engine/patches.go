package engine

import (
	"context"
	"image"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// Patches expands Φ on a few small rectangles of an image, for a stage without edges. Each
// is computed in its real surroundings. It calls visit concurrently, with a rectangle's index,
// its base and its columns, which share a stride. A zero Plane as base stands for 0.
func (l *Linear) Patches(ctx context.Context, j *Job, patches []image.Rectangle, visit func(i int, base Plane, columns []Plane)) error {
	p, err := j.prepare(ctx, l.columns)
	if err != nil {
		return err
	}
	return parallel.Each(ctx, j.Threads, len(patches), func(i int) error {
		t, memory := j.newTile(patches[i]), columnMemory.Get().(*kernels.Buffer)
		defer t.release()
		defer columnMemory.Put(memory)
		t.columns = pixels.Layers(memory, l.Size, t.Dx(), t.Dy())
		clear(t.columns[0].Pix)
		visit(i, p.run(t)[0], t.columns)
		return nil
	})
}

// Expand returns the columns of a plain table, one with no bands, pool or scale, from lists of
// the values of its carrier and gates.
func Expand(t recipe.Term, carrier []float32, maps ...[]float32) [][]float32 {
	line := func(values []float32) Plane { return Plane{Pix: values, Stride: len(values), W: len(values), H: 1} }
	gates, columns := make([]kernels.Gate, len(maps)), make([][]float32, t.Entries())
	for i, values := range maps {
		gates[i] = gate{Gate: t.Gates[i]}.over(nil, line(values))
	}
	expand(line(carrier), gates, make([]kernels.Buffer, len(gates)), 0, func(i int, feature Plane) {
		columns[i] = append(columns[i], feature.Row(0)...)
	})
	return columns
}
