// Package loss says what a filter should learn. It knows nothing of images.
//
// A loss is of one of two kinds. A [Margin] is the paper's: it scores the length
// of an example's whole residual, and trains from sufficient statistics alone. A
// [Pixel] loss scores each residual by itself. Every quantity is per pixel, on a
// scale where black is 0 and white is 1.
//
// Pass a loss to the trainer as a value, or [Register] it so that [Parse] and the
// command line know it by name. Package losstest checks a new one.
package loss

import (
	"errors"
	"fmt"
)

// A Loss is a [Margin] or a [Pixel] loss. Its exported fields are its parameters.
// It must be safe for concurrent use.
//
// A loss may also have a method Validate() error, to refuse bad parameters.
type Loss interface {
	// Name is the loss's name on the command line and in model files.
	Name() string
}

// A Margin is the Δ of the paper's eq. 4, as a function of b, the root mean
// square distance from the true labels to a rival labelling.
type Margin interface {
	Loss
	// Margin returns Δ(b).
	Margin(b float64) float64
	// Range bounds the rivals: 0 < lo ≤ b ≤ hi < ∞.
	Range() (lo, hi float64)
}

// A Pixel loss is a penalty on each pixel that is convex in the residual, finite,
// and never negative.
type Pixel interface {
	Loss
	// Penalize sets value[i] to the penalty of residual[i], which is the output
	// less target[i], and slope[i] to a subgradient with respect to the residual.
	// The four slices have one length.
	Penalize(value, slope, residual, target []float32)
}

// Default returns the loss used when none is named.
func Default() Loss { return Sphere{Epsilon: defaultRadius} }

// Check reports why l cannot be trained with: bad parameters, a margin that is not
// proper, or a penalty that is not finite, convex and bounded below. It samples
// the loss, so it can miss a fault that lies between its samples.
func Check(l Loss) error {
	if l == nil {
		return errors.New("no loss given")
	}
	if err := check(l); err != nil {
		return fmt.Errorf("loss %s: %w", l.Name(), err)
	}
	return nil
}

func check(l Loss) error {
	if v, ok := l.(interface{ Validate() error }); ok {
		if err := v.Validate(); err != nil {
			return err
		}
	}
	switch l := l.(type) {
	case Margin:
		return checkMargin(l)
	case Pixel:
		return checkPixel(l)
	}
	return fmt.Errorf("%T is neither a loss.Margin nor a loss.Pixel", l)
}
