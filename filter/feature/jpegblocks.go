package feature

import "example.com/ssvr.git/kernels"

func init() {
	Register(jpegExcess{Share: 0.5}, "informed: the part of a change to a picture that moves its coefficients by more than a share of a jpeg-grid's steps")
	Register(jpegLost{}, "informed: the part of the second map in the coefficients that a jpeg-grid's quantisers took from the first")
}

// A blockDCT transforms the whole 8×8 blocks of a plane. Its coefficients are transposed, which
// lets both passes run down the columns.
type blockDCT struct {
	upright, turned Plane
	coefficients    [2]Plane
}

func newBlockDCT(scratch *kernels.Buffer, w, h int) blockDCT {
	all := scratch.Floats(4 * w * h)
	plane := func(i, w, h int) Plane { return Plane{Pix: all[i*w*h:][:w*h], Stride: w, W: w, H: h} }
	return blockDCT{plane(0, w, h), plane(1, h, w), [2]Plane{plane(2, h, w), plane(3, h, w)}}
}

var jpegBasis, jpegInverse = func() (basis, inverse [jpegSide][jpegSide]float32) {
	for k := range basis {
		for i, tap := range kernels.DCT(jpegSide, k, 1) {
			basis[k][i], inverse[i][k] = tap, tap
		}
	}
	return basis, inverse
}()

// everyEighth returns the rows of p that start at first and lie a block apart.
func everyEighth(p Plane, first int) Plane {
	return Plane{Pix: p.Pix[first*p.Stride:], Stride: jpegSide * p.Stride, W: p.W, H: p.H / jpegSide}
}

func transformColumns(dst, src Plane, matrix *[jpegSide][jpegSide]float32) {
	for k := range matrix {
		kernels.Across(everyEighth(dst, k), Plane{}, everyEighth(src, 0), matrix[k][:], src.Stride)
	}
}

// forward sets and returns the ith plane of coefficients.
func (d blockDCT) forward(i int, src Plane) Plane {
	transformColumns(d.upright, src, &jpegBasis)
	kernels.Transpose(d.turned, d.upright)
	transformColumns(d.coefficients[i], d.turned, &jpegBasis)
	return d.coefficients[i]
}

// inverse returns the pixels of some coefficients, in their memory.
func (d blockDCT) inverse(coefficients Plane) Plane {
	transformColumns(d.turned, coefficients, &jpegInverse)
	kernels.Transpose(d.upright, d.turned)
	out := Plane{Pix: coefficients.Pix, Stride: d.upright.W, W: d.upright.W, H: d.upright.H}
	transformColumns(out, d.upright, &jpegInverse)
	return out
}

// intoBlock returns how far a coordinate lies into its block, on a grid that starts at origin.
func intoBlock(coordinate int, origin float32) int {
	return (coordinate - int(origin)) & (jpegSide - 1)
}

type onJPEGGrid struct{}

func (onJPEGGrid) Reads() string { return jpegGrid{}.Name() }

// jpegExcess stands on the fact that the original's coefficients lie within half a step of the
// JPEG's.
type jpegExcess struct {
	onJPEGGrid
	Share float64 `json:"share"`
}

func (jpegExcess) Name() string      { return "jpeg-excess" }
func (jpegExcess) Inputs() int       { return 2 }
func (jpegExcess) Radius() int       { return jpegSide - 1 }
func (e jpegExcess) Validate() error { return within("share", e.Share, 0, 1) }

func (e jpegExcess) FillAt(dst Plane, in []Plane, at Place, scratch *kernels.Buffer) {
	changeBlocks(dst, in, at, scratch, func(c, _, steps, work Plane) {
		kernels.Divide(work, c, steps)
		kernels.Clamp(work, work, -float32(e.Share), float32(e.Share))
		kernels.Multiply(work, work, steps)
		kernels.Mix(c, 0, kernels.Scaled{Weight: 1, Plane: c}, kernels.Scaled{Weight: -1, Plane: work})
	})
}

// changeBlocks transforms one or two planes on the grid, lets change alter the coefficients of
// the last, a horizontal frequency at a time, and inverts those into dst.
func changeBlocks(dst Plane, in []Plane, at Place, scratch *kernels.Buffer, change func(c, first, steps, work Plane)) {
	const radius = jpegSide - 1
	left, top := intoBlock(at.X, at.Numbers[atColumn]), intoBlock(at.Y, at.Numbers[atRow])
	w, h := (left+dst.W+radius)&-jpegSide, (top+dst.H+radius)&-jpegSide
	dct := newBlockDCT(scratch, w, h)
	var coefficients Plane
	for i, p := range in {
		coefficients = dct.forward(i, p.View(radius-left, radius-top, w, h))
	}
	steps := Plane{Pix: dct.upright.Pix, W: h, H: w / jpegSide} // one row stands for all
	for horizontal := range jpegSide {
		for x := range h {
			steps.Pix[x] = max(at.Numbers[atSteps+horizontal*jpegSide+x%jpegSide], 1e-9)
		}
		change(everyEighth(coefficients, horizontal), everyEighth(dct.coefficients[0], horizontal), steps, everyEighth(dct.turned, 0))
	}
	kernels.Copy(dst, dct.inverse(coefficients).View(left, top, dst.W, dst.H))
}

// jpegLost separates a guess at what was dropped from a change to what was kept.
type jpegLost struct{ onJPEGGrid }

func (jpegLost) Name() string { return "jpeg-lost" }
func (jpegLost) Inputs() int  { return 3 }
func (jpegLost) Radius() int  { return jpegSide - 1 }

func (jpegLost) FillAt(dst Plane, in []Plane, at Place, scratch *kernels.Buffer) {
	changeBlocks(dst, in, at, scratch, func(c, source, steps, work Plane) {
		kernels.Divide(work, source, steps)
		kernels.Hat(c, c, kernels.Gate{Map: work, Abs: true, Scale: 1, Knots: 3}, 0)
	})
}
