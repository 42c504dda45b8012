package feature

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// tones is the number of brightnesses, evenly spaced from black to white, at which the noise
// has a level of its own.
const tones = 9

// A noiseFit is the noise of one channel: white noise plus a correlated rest.
//
// Noise is told from detail by three facts. It is a floor that no block of its brightness goes
// under. Many blocks lie close to that floor. And a photo has little detail in chroma, so noise
// there vouches for noise in luma. The thresholds part clean training photos from noisy ones.
type noiseFit struct {
	white   float64  // the variance
	rest    energies // in the measured bands
	byTone  [tones]float64
	ceiling float64 // the brightness of white
	busy    float64 // the mean deviation of the finest band, noise or not, in 8-bit levels
	faint   float64 // the most correlated noise, in 8-bit levels, that needs no proof
	// doubt is 0 where what was found is surely noise, and 1 where it is more likely detail.
	doubt float64
	// crowded is 1 where the blocks lie as close to the floor as those of pure noise.
	crowded float64
}

type toneGroups [tones][]noiseBlock

// ramp goes from 0 at one end to 1 at the other.
func ramp(v, zero, one float64) float64 { return min(max((v-zero)/(one-zero), 0), 1) }

func square(v float64) float64 { return v * v }

// step is one 8-bit level.
func (fit *noiseFit) step() float64 { return fit.ceiling / 255 }

// levels turns a variance into a deviation in 8-bit levels.
func (fit *noiseFit) levels(variance float64) float64 { return math.Sqrt(variance) / fit.step() }

func (fit *noiseFit) variance() float64 { return fit.white + fit.rest.coarse() }

// witness is 1 for the chroma of a colour picture. Noise that it could vouch for, and does not,
// needs more proof.
func (fit *noiseFit) witness() float64 { return math.Ceil(min(fit.variance(), 1)) }

// fitNoise reorders the blocks. chroma is the fit of the same picture's chroma, or the zero value.
func fitNoise(blocks []noiseBlock, faint float64, chroma noiseFit) (fit noiseFit) {
	fit.faint = faint
	// A 16-bit file often holds 12 bits or 10, without scaling.
	var brightest float64
	for _, b := range blocks {
		brightest = max(brightest, b.brightness)
	}
	fit.ceiling = max(brightest/1.5, 1)
	for _, share := range []float64{1.0 / 16, 1.0 / 64} {
		if brightest <= share {
			fit.ceiling = share
		}
	}
	for _, b := range blocks {
		fit.busy += fit.levels(b.energies[0]) / float64(len(blocks))
	}
	groups := fit.groupByTone(blocks)
	fit.addRest(groups, fit.findWhite(groups, chroma), chroma)
	return fit
}

// groupByTone returns the blocks that could be noise.
func (fit *noiseFit) groupByTone(blocks []noiseBlock) (groups toneGroups) {
	blocks = slices.DeleteFunc(blocks, func(b noiseBlock) bool {
		tone, size := b.brightness/fit.ceiling, fit.levels(b.coarse())
		clipped := size < 0.1 && (tone < 0.1 || tone > 0.9)
		drawn := size > 4 && (b.evenness < 0.66 || b.evenness > 0.87) // rounding makes faint noise uneven
		return clipped || drawn || math.IsNaN(tone+size)
	})
	// Each pass moves one tone's blocks to the front.
	for tone := range groups {
		n := 0
		for i, b := range blocks {
			if b.brightness/fit.ceiling*(tones-1) < float64(tone)+0.5 || tone == tones-1 {
				blocks[n], blocks[i] = b, blocks[n]
				n++
			}
		}
		groups[tone], blocks = blocks[:n], blocks[n:]
	}
	return groups
}

// nearFloor returns, flattest first, each tone's blocks whose deviation by some measure is
// within slack times the floor. A tone whose floor is far above that of the tones beside it has
// no flat block, and keeps none. It also returns how far blocks typically lie above the floor:
// about 1.15 times for noise, and 1.5 or more for detail.
func (fit *noiseFit) nearFloor(groups toneGroups, measure func(energies) float64, slack float64) (near toneGroups, spread float64) {
	var floors [tones]float64
	logs, count := 3*math.Log(2), 3.0 // the doubt that is due to a small sample
	for tone, group := range groups {
		for i := range group {
			group[i].key = measure(group[i].energies)
		}
		slices.SortFunc(group, func(a, b noiseBlock) int { return cmp.Compare(a.key, b.key) })
		n := float64(len(group))
		at := func(rank float64) float64 { return math.Sqrt(group[int(rank*n)].key + square(0.2*fit.step())) }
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
		most := square(slack*floors[tone] + 3*(slack-1)*fit.step())
		near[tone] = group[:sort.Search(len(group), func(i int) bool { return group[i].key > most })]
	}
	return near, math.Exp(logs / count)
}

// findWhite finds the white noise, and returns the spread of the finest band. Blocks count by
// how white they are.
func (fit *noiseFit) findWhite(groups toneGroups, chroma noiseFit) float64 {
	near, spread := fit.nearFloor(groups, func(e energies) float64 { return e[0] }, 1.35)
	var sums, weights [tones]float64
	var plain, count float64
	for tone, group := range near {
		for _, b := range group {
			fine, next := b.energies[0], b.energies[1]
			weight := 1 / square(1+square(max(b.coarse()/(fine+1e-20)-1, 0)/0.5))
			// A photo's detail has about three times as much energy in the next band.
			variance := min(fine-(next-fine)/2.2, 1.3*fine, 2*b.energies[2], 2*b.energies[3])
			sums[tone], weights[tone], plain, count = sums[tone]+weight*variance, weights[tone]+weight, plain+variance, count+1
		}
	}
	if count == 0 {
		fit.doubt = 1
		return spread
	}
	// Where few blocks are white, a crowded floor is the other sign of noise.
	plain, vouched := max(plain/count, 0), ramp(fit.levels(chroma.white), 1.2, 2.2)
	sum, weight := 3*max(min(plain, square(2*fit.step())), plain*max(ramp(spread, 1.45, 1.25), vouched)), 3.0
	for tone := range sums {
		sum, weight = sum+sums[tone], weight+weights[tone]
	}
	fit.white = max(sum/weight, 0)
	for tone := range fit.byTone {
		fit.byTone[tone] = max(aroundTone(tone, sums, weights, fit.white), 0)
	}
	fit.doubt = ramp(spread+0.05*chroma.witness(), 1.28, 1.45) * ramp(fit.levels(fit.white)-7*chroma.witness(), 9, 5) * (1 - vouched)
	return spread
}

// aroundTone returns a weighted mean that leans on the tones nearby, and on the mean of all,
// where a tone has little weight of its own.
func aroundTone(tone int, sums, weights [tones]float64, overall float64) float64 {
	sum, weight := 2*overall, 2.0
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
func (fit *noiseFit) addRest(groups toneGroups, fineSpread float64, chroma noiseFit) {
	near, spread := fit.nearFloor(groups, energies.coarse, 1.6)
	var sums, counts [tones]float64
	var spectrum energies
	var count, evenness float64
	for tone, group := range near {
		for _, b := range group[:(7*len(group)+9)/10] {
			sums[tone], counts[tone] = sums[tone]+b.coarse()-fit.byTone[tone], counts[tone]+1
			count, evenness = count+1, evenness+b.evenness
			for i, v := range b.energies {
				spectrum[i] += v - fit.byTone[tone]
			}
		}
	}
	typical := spectrum.coarse() / count
	if !(typical > 0) {
		return
	}
	// Strong correlated noise looks like texture, so it is believed only where the floor is crowded
	// and its steps are even, or as far as chroma vouches for it.
	fit.crowded = ramp(spread+8*(0.79-evenness/count)+0.14*chroma.witness(), 1.4, 1.28)
	vouched := chroma.crowded * ramp(fit.levels(chroma.rest.coarse()), 2.5, 4)
	faint, beyondWhite := square(fit.faint*fit.step()*ramp(fit.levels(typical), 10, 4)), ramp(typical/(fit.white+1e-20), 1.5, 3)
	believe := func(rest float64) float64 {
		// A camera has smoothed its flat parts, and left more noise near detail.
		generous, strong := 3.2*rest, min(1.5*rest, 6*typical)
		return beyondWhite * max(min(generous, faint), fit.crowded*strong, vouched*min(strong, 4*chroma.rest.coarse()), 0)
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
	// Detail goes on growing at wider bands, where noise has levelled off.
	growth := math.Sqrt(max(spectrum[3]/count+fit.white, 0) / max(spectrum[2]/count+fit.white, 1e-20))
	// And a picture as a camera delivers it is soft, while one that was made smaller is sharp all over.
	doubt := max(ramp(fineSpread+(growth-1)/2, 1.5, 1.8), ramp(fit.busy, 1.8, 4.5)) * (1 - max(fit.crowded, vouched))
	fit.doubt += believe(typical) / (believe(typical) + fit.white + 1e-20) * (doubt - fit.doubt)
}
