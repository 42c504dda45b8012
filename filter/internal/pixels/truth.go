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

// OpenBeside opens an image that must be the size of s.
func (s *Source) OpenBeside(img image.Image) (*Source, error) {
	other, err := Open(img)
	if err == nil && (other.W != s.W || other.H != s.H) {
		return nil, fmt.Errorf("the sizes differ: %d×%d and %d×%d", s.W, s.H, other.W, other.H)
	}
	return other, err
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
		// Read as grey, every fourth sample of a row is alpha.
		samples := []Plane{scratch.Plane(4*dst.W, 1)}
		for row := range dst.H {
			s.pixelsAt(x, y+row).Read(samples)
			for i := range dst.W {
				dst.Row(row)[i] *= samples[0].Pix[4*i+3]
			}
		}
	}
	if s.Depth != Float {
		return
	}
	for row := range dst.H {
		for i, v := range s.floatsAt(x, y+row)[:dst.W*s.Layers()] {
			if !finite(v) {
				dst.Row(row)[i/s.Layers()] = 0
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
