package feature

import (
	"cmp"
	"math"

	"example.com/ssvr.git/kernels"
)

func init() {
	Register(noiseSpectrum{}, "survey: the deviation of a map's noise, by band and by tone; reads the map and the brightness")
	Register(noiseWeight{}, "informed: 1 over the noise at a brightness, relative to its noise-spectrum; for a gate's times")
}

// grains are the widths, in pixels, of the Gaussian autocorrelations that a noise is a sum of.
// The first is white noise.
var grains = [...]float64{1e-3, 0.9, 1.8, 4}

// The places of a noiseSpectrum's numbers, after the deviation.
const (
	atCorrelated = 1                      // how far the noise is from white, from 0 to 1
	atGrains     = 2                      // the variance of each grain
	atCeiling    = atGrains + len(grains) // the brightness of white
	atTones      = atCeiling + 1          // 1 over the relative deviation at each tone
)

type noiseSpectrum struct {
	// Override, if set, is the deviation of white noise in 8-bit levels, in place of the estimate.
	Override *float64 `json:"sigma-override"`
}

func (noiseSpectrum) Name() string { return "noise-spectrum" }
func (noiseSpectrum) Inputs() int  { return 2 }

func (n noiseSpectrum) Validate() error {
	if n.Override == nil {
		return nil
	}
	return within("the noise", *n.Override, 0, 255)
}

func (n noiseSpectrum) Survey(w, h int, read Reader) []float32 {
	fit := noiseFit{ceiling: 1}
	switch {
	case n.Override != nil:
		fit.white = square(*n.Override / 255)
	case min(w, h) < 2*noiseSide+noiseMargin:
		fit.white = square(float64(noise{}.Measure(w, h, read)))
	default:
		fit = fitNoise(noiseBlocks(w, h, read))
	}
	// Everything is relative to mid-grey, which clipping does not reach.
	numbers, variance := make([]float32, atTones+tones), fit.white+fit.rest.coarse()
	middle := max(cmp.Or(fit.byTone[tones/2], variance), variance/16)
	numbers[0], numbers[atCeiling] = float32(math.Sqrt(middle)), float32(fit.ceiling)
	numbers[atCorrelated] = float32(fit.rest.coarse() / (variance + 1e-20))
	for i, v := range fit.mixture() {
		numbers[atGrains+i] = float32(v * middle / (variance + 1e-20))
	}
	for tone, v := range fit.byTone {
		if numbers[atTones+tone] = 1; fit.byTone != [tones]float64{} {
			numbers[atTones+tone] = float32(math.Sqrt(middle / max(v, variance/100, 1e-20)))
		}
	}
	return numbers
}

// gain returns the variance that some taps pass of a grain along one axis.
func gain(taps []float32, dilation int, grain float64) (sum float64) {
	for lag := range taps {
		var overlap float64
		for i, tap := range taps[lag:] {
			overlap += float64(tap * taps[i])
		}
		sum += float64(min(lag+1, 2)) * overlap * math.Exp(-square(float64(lag*dilation)/grain)/2)
	}
	return max(sum, 0)
}

// mixture returns the variance of each grain, by least squares of the relative error in the
// measured bands, among variances that are not negative.
func (fit *noiseFit) mixture() (variances [len(grains)]float64) {
	level, curve := kernels.DCT(3, 0, 1), kernels.DCT(3, 2, 1)
	var shapes [len(grains)]energies
	var left energies
	for i, v := range fit.rest {
		weight, dilation, down := 1/(v+fit.rest.coarse()/4+1e-20), 1<<max(i-1, 0), level
		if i == 0 {
			down = curve
		}
		for k, grain := range grains {
			shapes[k][i] = weight * gain(curve, dilation, grain) * gain(down, dilation, grain)
		}
		left[i] = weight * v
	}
	for range 50 {
		for k, shape := range shapes {
			var along, norm float64
			for i, v := range shape {
				along, norm = along+v*left[i], norm+v*v
			}
			change := max(along/norm, -variances[k])
			variances[k] += change
			for i, v := range shape {
				left[i] -= change * v
			}
		}
	}
	variances[0] += fit.white
	return variances
}

func (noiseSpectrum) Bands(dst Plane, numbers []float32, dilation int) {
	gains := make([][len(grains)]float64, dst.W)
	for frequency := range gains {
		for k, grain := range grains {
			gains[frequency][k] = gain(kernels.DCT(dst.W, frequency, 1), dilation, grain)
		}
	}
	for y, down := range gains {
		for x, across := range gains {
			var variance float64
			for k := range grains {
				variance += float64(numbers[atGrains+k]) * across[k] * down[k]
			}
			// JPEG leaves more in the finest bands than a smooth grain does.
			dst.Row(y)[x] = max(float32(math.Sqrt(variance)), numbers[0]/6)
		}
	}
}

type noiseWeight struct{ pointwise }

func (noiseWeight) Name() string  { return "noise-weight" }
func (noiseWeight) Reads() string { return noiseSpectrum{}.Name() }
func (noiseWeight) Inputs() int   { return 2 }

func (noiseWeight) FillAt(dst Plane, in []Plane, at Place, scratch *kernels.Buffer) {
	brightness := kernels.Gate{Map: in[0], Scale: (tones - 1) / at.Numbers[atCeiling], Knots: tones}
	scratch.Table(at.Numbers[atTones:], tones).Lookup(dst, Plane{}, Plane{}, nil, brightness)
}
