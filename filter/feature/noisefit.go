package feature

import (
	"cmp"
	"math"
	"slices"
)

// tones is the number of brightnesses, evenly spaced from black to white, at which the noise
// has a level of its own.
const tones = 9

// A noiseFit is the noise of one channel: white noise plus a correlated rest.
type noiseFit struct {
	white   float64  // the variance
	rest    energies // in the measured bands
	byTone  [tones]float64
	ceiling float64 // the brightness of white
}

var Knob = map[string]float64{"cap": 4.5, "share": 0.4, "gen": 1.2, "prior": 1, "gamma": 0.6, "slack": 1.6, "add": 3, "w0": 1.45, "w1": 1.25, "c0": 1.42, "c1": 1.28, "b0": 1.5, "b1": 3, "tex": 2.2}
var Debug [9]float64

// ramp goes from 0 at one end to 1 at the other.
func ramp(v, zero, one float64) float64 { return min(max((v-zero)/(one-zero), 0), 1) }

func square(v float64) float64 { return v * v }

// fitNoise tells noise from detail by two facts: noise is a floor that no block of its
// brightness goes under, and many blocks lie close to that floor.
func fitNoise(blocks []noiseBlock) (fit noiseFit) {
	// A 16-bit file often holds 12 bits or 10, without scaling.
	brightest := slices.MaxFunc(blocks, func(a, b noiseBlock) int { return cmp.Compare(a.brightness, b.brightness) }).brightness
	fit.ceiling = max(brightest/1.5, 1)
	for _, share := range []float64{1.0 / 16, 1.0 / 64} {
		if brightest <= share {
			fit.ceiling = share
		}
	}
	groups := groupByTone(blocks, fit.ceiling)
	fit.findWhite(groups)
	fit.addRest(groups)
	return fit
}

// step is one 8-bit level.
func (fit *noiseFit) step() float64 { return fit.ceiling / 255 }

// groupByTone returns the blocks that could be noise.
func groupByTone(blocks []noiseBlock, ceiling float64) (groups [tones][]noiseBlock) {
	for _, b := range blocks {
		tone, steps := b.brightness/ceiling, math.Sqrt(b.coarse())*255/ceiling
		clipped := steps < 0.1 && (tone < 0.1 || tone > 0.9)
		// Faint noise is made uneven by rounding.
		drawn := steps > 4 && (b.evenness < 0.66 || b.evenness > 0.87)
		if !clipped && !drawn && !math.IsNaN(tone+steps) {
			i := int(min(max(tone, 0), 1)*(tones-1) + 0.5)
			groups[i] = append(groups[i], b)
		}
	}
	return groups
}

// nearFloor returns, flattest first, each tone's blocks whose deviation by some measure is
// within slack times the floor. A tone whose floor is far above that of the tones beside it has
// no flat block, and keeps none. It also returns how far blocks typically lie above the floor.
func (fit *noiseFit) nearFloor(groups [tones][]noiseBlock, measure func(energies) float64, slack float64) (near [tones][]noiseBlock, spread float64) {
	var floors [tones]float64
	logs, count := 3*math.Log(2), 3.0 // the doubt that is due to a small sample
	for tone, group := range groups {
		slices.SortFunc(group, func(a, b noiseBlock) int { return cmp.Compare(measure(a.energies), measure(b.energies)) })
		n := float64(len(group))
		at := func(rank float64) float64 {
			return math.Sqrt(measure(group[int(rank*n)].energies) + square(0.2*fit.step()))
		}
		if floors[tone] = math.Inf(1); n >= 2 {
			floors[tone] = at(0.15)
		}
		if n >= 6 {
			logs, count = logs+n*math.Log(at(0.45)/at(0.08)), count+n
		}
	}
	for i := 1; i < tones; i++ {
		floors[i] = min(floors[i], 1.4*floors[i-1]+fit.step())
	}
	for i := tones - 2; i >= 0; i-- {
		floors[i] = min(floors[i], 1.4*floors[i+1]+fit.step())
	}
	for tone, group := range groups {
		near[tone] = slices.DeleteFunc(slices.Clone(group), func(b noiseBlock) bool {
			return measure(b.energies) > square(slack*floors[tone]+Knob["add"]*(slack-1)*fit.step())
		})
	}
	return near, math.Exp(logs / count)
}

// findWhite finds the white noise. Blocks count by how white they are.
func (fit *noiseFit) findWhite(groups [tones][]noiseBlock) {
	near, spread := fit.nearFloor(groups, func(e energies) float64 { return e[0] }, 1.35)
	var sums, weights [tones]float64
	var all []float64
	for tone, group := range near {
		for _, b := range group {
			fine, next := b.energies[0], b.energies[1]
			weight := 1 / square(1+square(max(b.coarse()/(fine+1e-20)-1, 0)/0.5))
			// A photo's detail has about three times as much energy in the next band.
			variance := min(fine-(next-fine)/Knob["tex"], 1.3*fine, 2*b.energies[2], 2*b.energies[3])
			sums[tone], weights[tone], all = sums[tone]+weight*variance, weights[tone]+weight, append(all, variance)
		}
	}
	if len(all) == 0 {
		return
	}
	// Where few blocks are white, a crowded floor is the other sign of noise.
	slices.Sort(all)
	guess := max(all[len(all)/2], 0)
	sum, weight := 3*max(min(guess, square(2*fit.step())), guess*ramp(spread, Knob["w0"], Knob["w1"])), 3.0
	for tone := range sums {
		sum, weight = sum+sums[tone], weight+weights[tone]
	}
	fit.white = max(sum/weight, 0)
	for tone := range fit.byTone {
		fit.byTone[tone] = max(aroundTone(tone, sums, weights, fit.white), 0)
	}
	Debug[0], Debug[3] = math.Sqrt(fit.white)*255, spread
}

// aroundTone returns a weighted mean that leans on the tones nearby, and on the mean of all,
// where a tone has little weight of its own.
func aroundTone(tone int, sums, weights [tones]float64, overall float64) float64 {
	sum, weight := Knob["prior"]*overall, Knob["prior"]
	for other := range sums {
		share := 1.0
		if other != tone {
			share = 2 / square(float64(other-tone)) / (weights[other] + 10)
		}
		sum, weight = sum+share*sums[other], weight+share*weights[other]
	}
	return sum / weight
}

// addRest finds the correlated noise, in what the flatter blocks hold besides the white.
func (fit *noiseFit) addRest(groups [tones][]noiseBlock) {
	near, spread := fit.nearFloor(groups, energies.coarse, Knob["slack"])
	var sums, counts [tones]float64
	var spectrum energies
	var count, evenness float64
	for tone, group := range near {
		for _, b := range group[:int(math.Ceil(Knob["share"]*float64(len(group))))] {
			sums[tone], counts[tone], count = sums[tone]+b.coarse()-fit.byTone[tone], counts[tone]+1, count+1
			evenness += b.evenness
			for i, v := range b.energies {
				spectrum[i] += v - fit.byTone[tone]
			}
		}
	}
	typical := spectrum.coarse() / count
	if !(typical > 0) {
		return
	}
	// Faint correlated noise is in every photo. Strong correlated noise looks like texture,
	// so it is believed only where the floor is crowded, and its steps are as even as those of noise.
	limit := square(Knob["cap"] * fit.step() * ramp(math.Sqrt(typical)/fit.step(), 11, 6))
	crowded, beyondWhite := ramp(spread+8*(0.79-evenness/count), 1.45, 1.32), ramp(typical/(fit.white+1e-20), Knob["b0"], Knob["b1"])
	Debug[1], Debug[2] = math.Sqrt(typical)*255, spread
	Debug[4] = evenness / count
	for i, v := range spectrum {
		Debug[5+i] = math.Sqrt(v/count+fit.white) * 255
	}
	believe := func(rest float64) float64 {
		return square(Knob["gen"]) * beyondWhite * max(min(rest, limit), crowded*min(rest, 4*typical), 0)
	}
	// Noise never has less energy in a wider band. Regular patterns do.
	wider := math.Inf(1)
	for i, v := range slices.Backward(spectrum[:]) {
		wider = min(max(v, 0), wider)
		fit.rest[i] = wider / count * believe(typical) / typical
	}
	for tone := range fit.byTone {
		fit.byTone[tone] += believe(aroundTone(tone, sums, counts, typical))
	}
}
