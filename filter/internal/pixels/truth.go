package pixels

import (
	"fmt"
	"image"

	"example.com/ssvr.git/kernels"
)

// A Truth is a target image and how much each of its pixels counts.
type Truth struct {
	*Source
	Weights     *Source // or nil
	ZeroUnknown bool    // whether 0 in an integer image means unknown
}

// OpenTruth prepares to read a target and its weights, which may be nil.
func OpenTruth(target, weights image.Image, zeroUnknown bool) (*Truth, error) {
	source, err := Open(target)
	if err != nil {
		return nil, err
	}
	t := &Truth{Source: source, ZeroUnknown: zeroUnknown && source.Depth != Float}
	if weights != nil {
		if t.Weights, err = source.OpenBeside(weights); err != nil {
			return nil, fmt.Errorf("weights: %w", err)
		}
	}
	return t, nil
}

// Complete reports whether every pixel has a weight of 1, as far as the format tells.
func (t *Truth) Complete() bool {
	return t.Weights == nil && !t.Alpha && !t.ZeroUnknown && t.Depth != Float
}

// ReadWeights fills dst with the weights of the rectangle that starts at (x, y).
// A pixel that is unknown in any way has weight 0.
func (t *Truth) ReadWeights(dst Plane, x, y int, scratch *kernels.Buffer) {
	dst.Fill(1)
	if t.Weights != nil {
		t.Weights.ReadChannel(dst, Channels["y"], x, y, scratch)
		kernels.Clamp(dst, dst, 0, Huge)
		t.Weights.fade(dst, x, y, scratch)
	}
	t.fade(dst, x, y, scratch)
	if !t.ZeroUnknown {
		return
	}
	layers := Layers(scratch, t.Layers(), dst.W, dst.H)
	t.Read(layers, x, y)
	Channels["l"].Mix(layers[0], layers)
	for row := range dst.H {
		for i, v := range layers[0].Row(row) {
			if v == 0 {
				dst.Row(row)[i] = 0
			}
		}
	}
}

// fade multiplies dst by alpha, and zeroes it where a sample is not finite.
func (s *Source) fade(dst Plane, x, y int, scratch *kernels.Buffer) {
	if s.Alpha {
		alpha := scratch.Plane(dst.W, dst.H)
		s.stored.alpha(alpha, x, y)
		kernels.Multiply(dst, dst, alpha)
	}
	if s.Depth != Float {
		return
	}
	layers := Layers(scratch, s.Layers(), dst.W, dst.H)
	s.stored.colours(asRGB(layers), x, y)
	for _, layer := range layers {
		for row := range dst.H {
			for i, v := range layer.Row(row) {
				if !finite(v) {
					dst.Row(row)[i] = 0
				}
			}
		}
	}
}

// Scan calls visit with each row's layers and weights.
func (t *Truth) Scan(visit func(y int, layers [][]float32, weights []float32)) {
	var memory, scratch kernels.Buffer
	planes, rows := Layers(&memory, t.Layers()+1, t.W, 1), make([][]float32, t.Layers())
	for i := range rows {
		rows[i] = planes[i+1].Row(0)
	}
	for y := range t.H {
		t.Read(planes[1:], 0, y)
		t.ReadWeights(planes[0], 0, y, &scratch)
		visit(y, rows, planes[0].Row(0))
	}
}
