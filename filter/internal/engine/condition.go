package engine

import (
	"slices"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/kernels"
)

// conditions are the gates of a table, after its first, that are statistics and come last.
// They are the same all over an image, so filtering blends their axes away before it looks at
// a pixel. That lets one model have weights for each kind of image, at no cost.
type conditions []gate

// uniform reports whether a gate is the same all over an image.
func (b *builder) uniform(spec recipe.Gate, s scope) bool {
	return b.resolve(spec.Map, s).number != nil && spec.Pool == 0 && spec.Times == ""
}

// split returns how many of a term's gates come before its conditions.
func (b *builder) split(specs []recipe.Gate, s scope) int {
	n := len(specs)
	for n > 1 && b.uniform(specs[n-1], s) {
		n--
	}
	return n
}

func (c conditions) barriers() (all []*barrier) {
	for _, g := range c {
		all = slices.Concat(all, g.scale.barriers(), g.value.barriers)
	}
	return all
}

// blend returns a job's table, out of one for each combination of the conditions' knots.
func (c conditions) blend(j *Job, tables []float32, scratch *kernels.Buffer) []float32 {
	if len(c) == 0 {
		return tables
	}
	memory := scratch.Floats(len(tables) + 1)
	value, blended := memory[:1], memory[1:]
	for _, g := range slices.Backward(c) {
		value[0] = g.value.number.of(j)
		gate, size := g.over(j, Plane{Pix: value}), len(tables)/g.Size()
		for knot := range gate.Knots {
			share := gate.Share(knot)
			if share == 0 && knot > 0 {
				continue
			}
			for i, v := range tables[knot*size:][:size] {
				if knot == 0 { // v may lie here
					blended[i] = 0
				}
				blended[i] += share * v
			}
		}
		tables = blended[:size]
	}
	return tables
}
