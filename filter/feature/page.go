package feature

import (
	"math"
	"slices"

	"example.com/ssvr.git/internal/registry"
	"example.com/ssvr.git/kernels"
)

func init() {
	Register(page{}, "survey: the share of its paper's light that a page's ink takes; it also surveys the page for page-layer")
	Register(pageLayer{Layer: "paper"}, "informed: what page found around the pixel: paper, backdrop, step, rival, light or margin")
}

// pageLayers are what a page's survey holds for each cell. The last three are the same in any light.
var pageLayers = []string{
	"paper",    // the level behind ink, which follows stains wider than 40 pixels
	"backdrop", // the level behind ink of any width, which in a dark margin is the margin's own
	"step",     // how much darker than its paper the page's ink would be here
	"rival",    // the depth of the darkest mark within 24 pixels, as a share of the ink's
	"light",    // the backdrop, as a share of the page's
	"margin",   // the least light within 40 pixels
}

// cell is the side of the squares on which a page is surveyed. What is wide costs little there.
const cell = 4

type page struct{}

func (page) Name() string { return "page" }
func (page) Inputs() int  { return 1 }

// pageHeader counts the numbers before the layers.
const pageHeader = 4

// Survey returns the ink's contrast, the paper's grain as a share of that, how much of a cell a stroke
// fills, the number of cells in a row, and then each layer.
func (page) Survey(w, h int, read Reader) []float32 {
	const leastContrast, leastLevel = 0.1, 0.02 // so that a blank page's grain is not stretched into ink
	means, depth := cells(w, h, read)
	size := len(means.Pix)
	numbers := make([]float32, pageHeader+len(pageLayers)*size)
	layer := func(name string) Plane {
		return Plane{Pix: numbers[pageHeader+slices.Index(pageLayers, name)*size:][:size], Stride: means.W, W: means.W, H: means.H}
	}
	paper, backdrop, step, rival, light, margin := layer("paper"), layer("backdrop"), layer("step"), layer("rival"), layer("light"), layer("margin")
	var m morphology
	m.close(paper, means, 11, 13)
	followRays(light, means)
	level := max(quantile(light.Pix, 0.85), leastLevel)
	m.close(backdrop, light, 7, 9) // so that a stroke which the border cuts is no margin
	m.close(margin, backdrop, 1, 19)
	for i, behind := range backdrop.Pix {
		if paper.Pix[i] < 0.4*behind { // too dark for a stain, so a wider stroke
			paper.Pix[i] = behind
		}
	}
	kernels.Mix(light, 0, kernels.Scaled{Weight: 1 / level, Plane: backdrop})
	kernels.Mix(margin, 0, kernels.Scaled{Weight: 1 / level, Plane: margin})

	kernels.Ratio(depth, depth, paper, level/4)
	kernels.Mix(depth, 1, kernels.Scaled{Weight: -1, Plane: depth})
	// The contrast is a mean of the depths that stand out of the grain, away from margins. Weighting
	// them by their square makes it the same for one line of text as for many.
	grain := max(quantile(depth.Pix, 0.4), 0)
	sum, filled, total := 0.0, 0.0, 1e-9
	for i, d := range depth.Pix {
		if excess := d - 2*grain; excess > 0 && margin.Pix[i] > 0.5 && light.Pix[i] > 0.5 && paper.Pix[i] > level/4 {
			weight := float64(excess * excess)
			sum, filled, total = sum+weight*float64(d), filled+weight*float64(1-means.Pix[i]/paper.Pix[i]), total+weight
		}
	}
	contrast := max(float32(sum/total), leastContrast, min(5*grain, 0.4))
	kernels.Mix(depth, 0, kernels.Scaled{Weight: 1 / contrast, Plane: depth})
	m.close(rival, depth, 13, 1)
	kernels.Mix(step, 0, kernels.Scaled{Weight: contrast / 2, Plane: paper}, kernels.Scaled{Weight: contrast / 2, Plane: backdrop})
	kernels.Clamp(step, step, contrast*level/3, 1e30)
	copy(numbers, []float32{contrast, grain / contrast, float32(filled / (sum + 1e-9)), float32(means.W)})
	return numbers
}

// quantile judges by a sample of the values.
func quantile(values []float32, share float64) float32 {
	some := make([]float32, min(len(values), 1021))
	for i := range some {
		some[i] = values[int(int64(i)*int64(len(values))/int64(len(some)))]
	}
	slices.Sort(some)
	return some[int(share*float64(len(some)))]
}

// cells returns each cell's mean, and that of its darkest 2×2 pixels. A cell that the border cuts moves inwards.
func cells(w, h int, read Reader) (means, darkest Plane) {
	const rows, columns = 4 * cell, 512 * cell
	across, down := (w+cell-1)/cell, (h+cell-1)/cell
	means = Plane{Pix: make([]float32, across*down), Stride: across, W: across, H: down}
	darkest = Plane{Pix: make([]float32, across*down), Stride: across, W: across, H: down}
	wide, high := min(cell, w), min(cell, h)
	mean := func(n int) []float32 { return slices.Repeat([]float32{1 / float32(n)}, n) }
	cellAcross, cellDown, pairAcross, pairDown := mean(wide), mean(high), mean(min(2, w)), mean(min(2, h))
	var scratch, memory kernels.Buffer
	for top := 0; top < h; top += rows {
		for left := 0; left < w; left += columns {
			x0, y0, x1, y1 := min(left, w-wide), min(top, h-high), min(left+columns, w), min(top+rows, h)
			piece, all := read(x0, y0, x1-x0, y1-y0)[0], memory.Plane(x1-x0, cell+2)
			lines, pairs := all.View(0, 0, piece.W-wide+1, 2), all.View(0, 3, piece.W-len(pairAcross)+1, high-len(pairDown)+1)
			for y := top; y < y1; y += cell {
				band, least := piece.View(0, min(y, h-high)-y0, piece.W, high), all.View(0, 2, pairs.W, 1)
				separate(lines.View(0, 0, lines.W, 1), band, cellAcross, cellDown, &scratch)
				separate(pairs, band, pairAcross, pairDown, &scratch)
				kernels.Least(least, pairs, pairs.H, pairs.Stride)
				kernels.Least(lines.View(0, 1, lines.W, 1), least, wide-len(pairAcross)+1, 1)
				for i, p := range [2]Plane{means, darkest} {
					for x, from, to := left, lines.Row(i), p.Row(y/cell); x < x1; x += cell {
						to[x/cell] = from[min(x, w-wide)-x0]
					}
				}
			}
		}
	}
	return means, darkest
}

// followRays sets each cell of dst to the lightest cell on the darkest of its four straight ways to
// the border. Ink is crossed by paper on every way; a margin is not. The planes have no gaps.
func followRays(dst, src Plane) {
	// Numbers that are not negative sort as their bits do, and integers are compared without a branch.
	dst.Fill(1e30)
	kernels.Clamp(src, src, 0, 1e30)
	for _, way := range [2]struct{ first, step int }{{0, 1}, {len(src.Pix) - 1, -1}} {
		at, columns := way.first, make([]int32, src.W)
		for range src.H {
			var row int32
			for x := range columns {
				v := int32(math.Float32bits(src.Pix[at]))
				row, columns[x] = max(row, v), max(columns[x], v)
				dst.Pix[at] = math.Float32frombits(uint32(min(int32(math.Float32bits(dst.Pix[at])), row, columns[x])))
				at += way.step
			}
		}
	}
}

// A morphology is memory for the extremes of whole planes.
type morphology struct{ padded, between, scratch kernels.Buffer }

// close sets dst to the darkest of the lightest of src, in windows of two sizes. The border
// repeats, so a dark strip along it stays, however narrow.
func (m *morphology) close(dst, src Plane, lightest, darkest int) {
	const band = 96
	inner, pad := darkest/2, darkest/2+lightest/2
	for y := 0; y < dst.H; y += band {
		rows := min(band, dst.H-y)
		padded, between := m.padded.Plane(src.W+2*pad, rows+2*pad), m.between.Plane(src.W+2*inner, rows+2*inner)
		replicate(padded, src, -pad, y-pad)
		window{lightest}.extreme(between, padded, &m.scratch, kernels.Greatest)
		window{darkest}.extreme(dst.View(0, y, dst.W, rows), between, &m.scratch, kernels.Least)
	}
}

type pageLayer struct {
	pointwise
	Layer string `json:"layer"`
}

func (pageLayer) Name() string  { return "page-layer" }
func (pageLayer) Inputs() int   { return 1 }
func (pageLayer) Reads() string { return "page" }

func (l pageLayer) Validate() error {
	if !slices.Contains(pageLayers, l.Layer) {
		return registry.Unknown("layer", l.Layer, pageLayers)
	}
	return nil
}

func (l pageLayer) FillAt(dst Plane, _ []Plane, at Place, _ *kernels.Buffer) {
	size, across := (len(at.Numbers)-pageHeader)/len(pageLayers), int(at.Numbers[pageHeader-1])
	layer := at.Numbers[pageHeader+slices.Index(pageLayers, l.Layer)*size:]
	for y := range dst.H {
		if y > 0 && (at.Y+y)%cell != 0 {
			copy(dst.Row(y), dst.Row(y-1))
			continue
		}
		from, row := layer[min(max(at.Y+y, 0)/cell, size/across-1)*across:][:across], dst.Row(y)
		for x := 0; x < len(row); {
			v := from[min(max(at.X+x, 0)/cell, across-1)]
			if (at.X+x)%cell == 0 && x+cell <= len(row) {
				row[x], row[x+1], row[x+2], row[x+3] = v, v, v, v
				x += cell
			} else {
				row[x] = v
				x++
			}
		}
	}
}
