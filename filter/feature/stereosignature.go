package feature

import (
	"math"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// censusPairs are the offsets of the pixels that a signature compares. They lie close together, which keeps
// a near thing's texture from spilling over its outline.
var censusPairs = [8 * kernels.CensusBytes][4]int{
	{0, 0, -1, -1}, {0, 0, 0, -1}, {0, 0, 1, -1}, {0, 0, -1, 0}, {0, 0, 1, 0}, {0, 0, -1, 1}, {0, 0, 0, 1}, {0, 0, 1, 1},
	{0, 0, 2, 0}, {0, 0, -2, 0}, {0, 0, 0, 2}, {0, 0, 0, -2}, {-1, 0, 1, 0}, {0, -1, 0, 1}, {-1, -1, 1, 1}, {-1, 1, 1, -1},
	{-1, -1, 0, -1}, {0, -1, 1, -1}, {-1, 1, 0, 1}, {0, 1, 1, 1}, {-1, -1, -1, 0}, {-1, 0, -1, 1}, {1, -1, 1, 0}, {1, 0, 1, 1},
}

// A signature's levels are luma's slope across, red, blue, and luma's slope down. Colours differ a little
// between any two views, so they count only beyond a slack.
var (
	levelGains  = [kernels.Levels]float32{6, 0.4, 0.4, 1}
	levelSlacks = [kernels.Levels]byte{0, 4, 4, 0}
	levelCaps   = [kernels.Levels]byte{7, 8, 8, 7}
)

// A penalty is the cost of changing disparity by one and by more, in a flat area and at an edge. It is
// halfway between where red, green and blue differ by knee in all. Units are 255ths.
type penalty struct {
	knee       float32
	flat, edge [2]float32
}

// penalties are those along rows and along columns.
var penalties = [2]penalty{{6, [2]float32{11, 48}, [2]float32{7, 9}}, {12, [2]float32{8, 90}, [2]float32{4, 11}}}

// A tone is the mean and the standard deviation of a channel.
type tone struct{ mean, spread float32 }

// A view is red, green and blue, and their tones.
type view struct {
	rgb   []Plane
	tones [3]tone
	// signatures, if not nil, keeps those of every block of rows for a second match.
	signatures []byte
}

func viewOf(rgb []Plane) view {
	v := view{rgb: rgb}
	for c, p := range rgb {
		rows := everyOther(everyOther(p, 0), 0)
		sum, squares := kernels.Inner(Plane{}, rows)
		n := float64(rows.W * rows.H)
		v.tones[c] = tone{float32(sum / n), float32(math.Sqrt(max(squares/n-sum*sum/(n*n), 1e-10)))}
	}
	return v
}

// exposure is the gain that lets a view fill the range of a byte, if it is dark or not on a 0..1 scale.
func (v view) exposure() float32 {
	top := float32(1e-5)
	for _, t := range v.tones {
		top = max(top, t.mean+2*t.spread)
	}
	return min(max(top, 0.7), 1) / top
}

// signatureReach is how far a signature reads.
const signatureReach = 2

// A strip is a block of rows of one view, with a margin, and the memory to describe it in.
type strip struct {
	rgb       []Plane
	luma      Plane
	grey, out kernels.Bytes
}

// moved returns a plane of the strip without its margin, moved by an offset.
func (s strip) moved(p Plane, dx, dy int) Plane {
	return p.View(signatureReach+dx, signatureReach+dy, s.out.W, block)
}

// describe returns both views' signatures for a block of rows, and the penalties at each pixel's left edge, all
// transposed. It stores those at the upper edges.
func (v *volume) describe(memory *pixels.Loans, y int) (signatures [2][]byte, small, large kernels.Bytes) {
	wide := blocks(v.w) * block
	w, h := wide+2*signatureReach, block+2*signatureReach
	p := pixels.Layers(memory.Buffer(w, 4*h), 4, w, h)
	s := strip{p[:3], p[3], newBytes(memory, w, h), newBytes(memory, wide, block)}
	size, exposure := wide*kernels.Signature, v.like.exposure()
	load := func(from view) {
		// Both views get one mean and one contrast, which undoes a difference of exposure.
		for c, in := range from.rgb {
			gain := exposure * v.like.tones[c].spread / from.tones[c].spread
			bias := exposure*v.like.tones[c].mean - gain*from.tones[c].mean
			replicateThrough(s.rgb[c], in, -signatureReach, y-signatureReach, func(dst, src Plane) {
				kernels.Mix(dst, bias, kernels.Scaled{Weight: gain, Plane: src})
			})
		}
	}
	for _, i := range [2]int{1, 0} { // so that the strip ends up with the first, whose penalties count
		if signatures[i] = v.views[i].signatures; signatures[i] == nil {
			signatures[i] = memory.Bytes(size)
		} else {
			signatures[i] = signatures[i][y/block*size:]
		}
		if !v.signed || i == 0 {
			load(v.views[i])
		}
		if !v.signed {
			s.sign(signatures[i], v.levels)
		}
	}
	small, large = newBytes(memory, block, wide), newBytes(memory, block, wide)
	spare := s.grey.View(0, 0, wide, block)
	s.penalise(s.out, spare, penalties[0], -1, 0)
	kernels.TransposeBytes(small, s.out)
	kernels.TransposeBytes(large, spare)
	s.penalise(v.small.View(0, y, wide, block), v.large.View(0, y, wide, block), penalties[1], 0, -1)
	return signatures, small, large
}

// sign writes the signature of each of the strip's columns, up to a number of levels.
func (s strip) sign(signatures []byte, levels int) {
	keep := func() {
		kernels.TransposeBytes(kernels.Bytes{Pix: signatures, Stride: kernels.Signature}, s.out)
		signatures = signatures[block:]
	}
	pixels.Channels["y"].Mix(s.luma, s.rgb)
	kernels.Pixels{Pix: s.grey.Pix, Stride: s.grey.Stride, Bits: 8}.Write([]Plane{s.luma})
	grey := func(dx, dy int) kernels.Bytes {
		return s.grey.View(signatureReach+dx, signatureReach+dy, s.out.W, block)
	}
	for i, pair := range censusPairs {
		if kernels.Census(s.out, grey(pair[0], pair[1]), grey(pair[2], pair[3])); i%8 == 7 {
			keep()
		}
	}
	pairs := [kernels.Levels][2]Plane{
		{s.moved(s.luma, 1, 0), s.moved(s.luma, -1, 0)}, {s.moved(s.rgb[0], 0, 0)}, {s.moved(s.rgb[2], 0, 0)}, {s.moved(s.luma, 0, 1), s.moved(s.luma, 0, -1)},
	}
	for i, pair := range pairs[:levels] {
		kernels.Quantise(s.out, 0.5, kernels.Scaled{Weight: levelGains[i], Plane: pair[0]}, kernels.Scaled{Weight: -levelGains[i], Plane: pair[1]})
		keep()
	}
}

// penalise sets the small and the large penalty towards one neighbour.
func (s strip) penalise(small, large kernels.Bytes, p penalty, dx, dy int) {
	var pairs [3][2]Plane
	for i, c := range s.rgb {
		pairs[i] = [2]Plane{s.moved(c, 0, 0), s.moved(c, dx, dy)}
	}
	kernels.Penalties([2]kernels.Bytes{small, large}, pairs, p.knee/255, p.flat, p.edge)
}
