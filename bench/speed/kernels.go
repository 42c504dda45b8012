package main

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"

	"example.com/ssvr.git/kernels"
)

// printKernels times the kernels that profiles of the built-in models show, on planes that fit the
// second cache. An operation is one lane of one arithmetic instruction or lookup, as the plain Go
// loop would need at the least. The peak is the rate of the Gram kernel in the first cache, which
// does nothing but multiply and add.
func printKernels(tier kernels.Tier) {
	const w, h, margin = 192, 48, 16
	plane := func(w, h int) kernels.Plane {
		p := kernels.NewPlane(w, h)
		for i := range p.Pix {
			p.Pix[i] = rand.Float32()
		}
		return p
	}
	dst, total, a, b := plane(w, h), plane(w, h), plane(w+margin, h+margin), plane(w+margin, h+margin)
	rate := func(operations int, run func()) float64 {
		_, took := clocked("", func() image.Image { run(); return nil }).best()
		return float64(operations) / float64(took.Nanoseconds())
	}
	columns, gram := slices.Repeat([][]float32{plane(1024, 1).Row(0)}, 48), make([]float64, 48*49/2)
	peak := rate(1024*(48*48/2+48*3), func() { kernels.AddGram(gram, columns) }) // its blocks overlap the diagonal
	fmt.Printf("\n%v: a peak of %.1f operations per ns\n\n| Kernel | ms per megapixel | Share of the peak |\n|---|---|---|\n", tier, peak)
	row := func(name string, perPixel int, run func()) {
		r := rate(perPixel*w*h, run)
		fmt.Printf("| %s | %.2f | %.0f%% |\n", name, float64(perPixel)/r, 100*r/peak)
	}

	var scratch kernels.Buffer
	for _, shape := range []kernels.Shape{{Size: 4, Sources: 1}, {Size: 5, Sources: 2}, {Size: 8, Sources: 1}} {
		shape.Dilation = 1
		n, s := shape.Size, kernels.NewShrinker(shape, 7)
		gains, grown := &kernels.Gains{Tables: a.Pix[:n*n*shape.Sources*7], Bands: [8][8]float32{{3}}}, 2*shape.Span()
		// Per band: each source's two passes and its table, the gate's position, and the inverse.
		perBand := shape.Sources*(1+(n+1)/2+1+4) + 3 + (n+1)/2 + 3
		add := func() {
			s.Add(dst, kernels.Plane{}, gains, &scratch, a.View(0, 0, w+grown, h+grown), b.View(0, 0, w+grown, h+grown))
		}
		row(fmt.Sprintf("Fused bands, %d×%[1]d, sources: %d", n, shape.Sources), n*n*perBand, add)
		// The same in 16 bits, two to a lane, with butterflies and a table that needs no slope.
		gains.Rounding, perBand = 1.0/255, shape.Sources*((n+2)/2+3)+3+(n+2)/2+1
		row("The same, quick", n*n*perBand/2, add)
	}
	gates := []kernels.Gate{{Map: a.View(0, 0, w, h), Scale: 3, Knots: 4}, {Map: b.View(0, 0, w, h), Scale: 3, Knots: 4}}
	line, sheet := kernels.NewTable(a.Pix[:4], 4), kernels.NewTable(a.Pix[:16], 4)
	row("Table of one gate", 9, func() { line.Lookup(dst, total, a, nil, gates[0]) })
	row("Table of two gates", 10+4*7, func() { sheet.Lookup(dst, total, a, nil, gates...) })
	row("Filter of 9 taps", 9, func() { kernels.Across(dst, kernels.Plane{}, a, b.Pix[:9], 1) })
	bends := []kernels.Bend{{X: 1}, {X: 2}, {Y: 1}, {Y: 2}, {X: 1, Y: 1}, {X: -1, Y: 1}}
	gates[0].Knots, gates[1].Knots = 3, 3
	row("Steered filter of 6 bends", 20+6*10, func() { kernels.Steer(dst, total, a.View(0, 0, w+4, h+4), bends, b.Pix, gates[0], gates[1], &scratch) })
	row("Weights of patches", 6+2+5, func() { kernels.Affinity(dst, a, b, total, 3) })
	picks := []kernels.Pick{{}, {Weight: 1, Value: 2}, {Weight: 2, Value: 4}, {Weight: 3, Value: 6}, {Value: 1}, {Value: 3}, {Value: 5}, {Value: 7}}
	row("Weighted sums", 2*len(picks), func() { kernels.Gather(dst, total, a, b, picks) })
}
