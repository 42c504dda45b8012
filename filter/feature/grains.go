package feature

import (
	"math"
	"sync"

	"example.com/ssvr.git/kernels"
)

// grains are the widths, in pixels, of the Gaussian autocorrelations that a noise is a sum of.
// The first is white noise.
var grains = [...]float64{1e-3, 0.9, 1.8, 4}

// A byGrain has a number for each of the grains.
type byGrain [len(grains)]float64

// passed returns the variance that some taps pass of each grain along one axis.
func passed(taps []float32, dilation int) (sums byGrain) {
	for k, grain := range grains {
		for lag := range taps {
			var overlap float64
			for i, tap := range taps[lag:] {
				overlap += float64(tap * taps[i])
			}
			sums[k] += float64(min(lag+1, 2)) * overlap * math.Exp(-square(float64(lag*dilation)/grain)/2)
		}
		sums[k] = max(sums[k], 0)
	}
	return sums
}

// knownGains holds the results of bandGains, which a small image would otherwise spend its time on.
var knownGains sync.Map

// bandGains returns what each frequency of a sliding DCT passes.
func bandGains(size, dilation int) []byGrain {
	key := [2]int{size, dilation}
	if gains, ok := knownGains.Load(key); ok {
		return gains.([]byGrain)
	}
	gains := make([]byGrain, size)
	for frequency := range gains {
		gains[frequency] = passed(kernels.DCT(size, frequency, 1), dilation)
	}
	knownGains.Store(key, gains)
	return gains
}

// grainEnergies are those of each grain at a variance of 1.
var grainEnergies = func() (all [len(grains)]energies) {
	for i := range len(energies{}) {
		dilation, down := 1<<max(i-1, 0), levelTaps
		if i == 0 {
			down = curveTaps
		}
		a, b := passed(curveTaps, dilation), passed(down, dilation)
		for k := range grains {
			all[k][i] = a[k] * b[k]
		}
	}
	return all
}()

// mixture returns the variance of each grain, by least squares of the relative error in the
// measured bands, among variances that are not negative.
func mixture(measured energies) (variances byGrain) {
	if measured == (energies{}) {
		return variances
	}
	// Coordinate descent: steps[k] is the best change to variance k, and overlaps[j][k] how far
	// a change to j moves that.
	var overlaps [len(grains)]byGrain
	var steps byGrain
	for i, v := range measured {
		weight := 1 / square(v+measured.coarse()/4+1e-20)
		for k := range grains {
			steps[k] += weight * grainEnergies[k][i] * v
			for j := range grains {
				overlaps[j][k] += weight * grainEnergies[k][i] * grainEnergies[j][i]
			}
		}
	}
	for k := range grains {
		norm := overlaps[k][k]
		steps[k] /= norm
		for j := range grains {
			overlaps[j][k] /= norm
		}
	}
	for range 50 {
		for j := range grains {
			change := steps[j]
			if change < -variances[j] {
				change = -variances[j]
			}
			variances[j] += change
			for k := range steps {
				steps[k] -= change * overlaps[j][k]
			}
		}
	}
	return variances
}
