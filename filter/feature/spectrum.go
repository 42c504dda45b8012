package feature

import (
	"math"
	"slices"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

func init() {
	Register(noiseSpectrum{Share: 1}, "survey: the deviation of the noise, by channel, band and tone; reads the channels l and u")
	Register(noiseWeight{}, "informed: 1 over the noise at a brightness, relative to its noise-spectrum; for a gate's times")
}

// The places of a noiseSpectrum's numbers for one channel, after the deviation.
const (
	atKind     = 1                      // 0 for white noise, 1 for correlated, 2 for none
	atGrains   = 2                      // the variance of each grain
	atCeiling  = atGrains + len(grains) // the brightness of white
	atTones    = atCeiling + 1          // 1 over the relative deviation at each tone
	perChannel = atTones + tones
)

type noiseSpectrum struct {
	// Override, if set, is the deviation of white noise in 8-bit levels, in place of the estimate.
	Override *float64 `json:"sigma-override"`
	// Share is the most of a picture that is read, unless that is less than leastPieces.
	Share float64 `json:"share"`
}

func (noiseSpectrum) Name() string { return "noise-spectrum" }
func (noiseSpectrum) Inputs() int  { return 2 }

func (n noiseSpectrum) Validate() error {
	if err := within("share", n.Share, 0, 1); err != nil || n.Override == nil {
		return err
	}
	return within("the noise", *n.Override, 0, 255)
}

// Start has one set of numbers for luma, one for chroma, and one for red, green and blue.
func (noiseSpectrum) Start(channel string) int {
	switch c := pixels.Channels[channel]; {
	case c.Chroma():
		return perChannel
	case slices.Contains(c.Weights[:], 1):
		return 2 * perChannel
	}
	return 0
}

func (n noiseSpectrum) Survey(w, h int, read Reader) []float32 {
	luma, chroma := noiseFit{ceiling: 1}, noiseFit{ceiling: 1}
	sample := noiseSamples.Get().(*noiseSample)
	defer noiseSamples.Put(sample)
	if min(w, h) < 2*noiseSide+noiseMargin {
		luma.white = square(float64(noise{}.Measure(w, h, read)))
		chroma.white = square(float64(noise{}.Measure(w, h, func(x, y, w, h int) []Plane { return read(x, y, w, h)[1:] })))
	} else {
		sample.take(w, h, n.Share, read)
		chroma = fitNoise(sample.chroma, 2.5, noiseFit{})
		luma = fitNoise(sample.luma, 6, chroma)
	}
	if n.Override != nil {
		variance, colour := square(*n.Override*luma.step()), chroma.variance() > 1e-12
		if luma, chroma = (noiseFit{white: variance, ceiling: luma.ceiling}), (noiseFit{ceiling: luma.ceiling}); colour {
			luma.white, chroma.white = variance/3, variance/2
		}
	}
	// Independent noise in red, green and blue is a third as strong in l, and half in u.
	primary := luma
	primary.white += chroma.white * 4 / 3
	// Luma speaks for the picture. What would be rounded away is not worth removing.
	correlated := ramp(luma.rest.coarse()/(luma.variance()+1e-20), 0.1, 0.8)
	doubt := max(luma.doubt, ramp(luma.levels(primary.variance()), 0.4, 0.2))
	// Doubt leads from correlated noise to none. White noise is made weaker instead.
	kind, share := correlated*(1+doubt), 1-doubt*(1-correlated)
	if doubt > 0.9 {
		kind = 2
	}
	numbers := make([]float32, 3*perChannel)
	lumaGrains := mixture(luma.rest)
	rests := []byGrain{lumaGrains, mixture(chroma.rest), lumaGrains}
	for i, fit := range []noiseFit{luma, chroma, primary} {
		numbers[i*perChannel+atKind] = float32(kind)
		fit.describe(numbers[i*perChannel:], rests[i], &luma, share)
	}
	return numbers
}

// describe sets one channel's numbers, for a share of its deviation, given the mixture of its rest. They
// are for mid-grey, which clipping does not reach, and vary with brightness as luma's noise does.
func (fit *noiseFit) describe(numbers []float32, variances byGrain, luma *noiseFit, share float64) {
	relative := func(tone int) float64 {
		if luma.byTone == [tones]float64{} {
			return 1
		}
		return max(luma.byTone[tone]/(luma.variance()+1e-20), 0.02)
	}
	middle := relative(tones / 2)
	factor := middle * share * share
	numbers[0], numbers[atCeiling] = float32(math.Sqrt(factor*fit.variance())), float32(luma.ceiling)
	variances[0] += fit.white
	for i, v := range variances {
		numbers[atGrains+i] = float32(factor * v)
	}
	for tone := range tones {
		numbers[atTones+tone] = float32(math.Sqrt(middle / relative(tone)))
	}
}

func (noiseSpectrum) Bands(dst Plane, numbers []float32, dilation int) {
	gains := bandGains(dst.W, dilation)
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
	scratch.Table(at.Numbers[atTones:perChannel], tones).Lookup(dst, Plane{}, Plane{}, nil, brightness)
}
