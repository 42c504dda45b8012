package feature

import (
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// A probe is one number of a descriptor: a sum of separable filters on a channel.
type probe struct {
	channel string
	filters [][2][]float32 // across and down
}

// probeRadius is how far the widest probe reads.
const probeRadius = 2

// descriptors are the paper's five ways to compare pixels (§3.2).
var descriptors = map[string][]probe{
	"rgb":   plainProbes("r", "g", "b"),
	"ycbcr": plainProbes("y", "cb", "cr"),
	"prewitt": {
		{"y", [][2][]float32{{{-1, 0, 1}, {1, 1, 1}}}},
		{"y", [][2][]float32{{{1, 1, 1}, {-1, 0, 1}}}},
		{"y", [][2][]float32{{{0, 1, 1}, {1, 1, 0}}, {{-1, -1, 0}, {0, 1, 1}}}},
		{"y", [][2][]float32{{{1, 1, 0}, {1, 1, 0}}, {{0, -1, -1}, {0, 1, 1}}}},
	},
	"laws3": lawsProbes([]float32{1, 2, 1}, []float32{-1, 0, 1}, []float32{-1, 2, -1}),
	"laws5": lawsProbes([]float32{1, 4, 6, 4, 1}, []float32{-1, -2, 0, 2, 1}, []float32{-1, 0, 2, 0, -1},
		[]float32{-1, 2, 0, -2, 1}, []float32{1, -4, 6, -4, 1}),
}

func plainProbes(channels ...string) (probes []probe) {
	for _, channel := range channels {
		probes = append(probes, probe{channel, [][2][]float32{{{1}, {1}}}})
	}
	return probes
}

func lawsProbes(vectors ...[]float32) (probes []probe) {
	for _, across := range vectors {
		for _, down := range vectors {
			probes = append(probes, probe{"y", [][2][]float32{{across, down}}})
		}
	}
	return probes
}

// describe returns the probes of some rows of an RGB image, with a margin on every
// side. Beyond the image, its edge pixels repeat.
func describe(probes []probe, rgb []Plane, y, rows, margin int) []Plane {
	var scratch kernels.Buffer
	w, h, pad := rgb[0].W+2*margin, rows+2*margin, margin+probeRadius
	padded := pixels.Layers(new(kernels.Buffer), 4, w+2*probeRadius, h+2*probeRadius)
	for c, p := range rgb {
		replicate(padded[c], p, -pad, y-pad)
	}
	out := pixels.Layers(new(kernels.Buffer), len(probes)+1, w, h)
	channel, part := padded[3], out[len(probes)]
	for i, p := range probes {
		pixels.Channels[p.channel].Mix(channel, padded[:3])
		for _, filter := range p.filters {
			centred(part, channel, filter[0], filter[1], &scratch)
			kernels.Mix(out[i], 0, kernels.Scaled{Weight: 1, Plane: out[i]}, kernels.Scaled{Weight: 1, Plane: part})
		}
	}
	return out[:len(probes)]
}

// replicate fills dst from the rectangle of src that starts at (x, y), beyond which its edge pixels repeat. The
// rectangle spans the width of src, and meets some of its rows.
func replicate(dst, src Plane, x, y int) { replicateThrough(dst, src, x, y, kernels.Copy) }

// replicateThrough is replicate with a pointwise function in place of the copy.
func replicateThrough(dst, src Plane, x, y int, convert func(dst, src Plane)) {
	top, bottom := max(-y, 0), min(src.H-y, dst.H)
	convert(dst.View(-x, top, src.W, bottom-top), src.View(0, y+top, src.W, bottom-top))
	for row := top; row < bottom; row++ {
		out := dst.Row(row)
		before, after, first, last := out[:-x], out[src.W-x:], out[-x], out[src.W-x-1]
		for i := range before {
			before[i] = first
		}
		for i := range after {
			after[i] = last
		}
	}
	for row := range dst.H {
		if row < top || row >= bottom {
			copy(dst.Row(row), dst.Row(min(max(row, top), bottom-1)))
		}
	}
}
