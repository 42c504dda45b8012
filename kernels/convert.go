package kernels

import "encoding/binary"

// Pixels are integer pixels as package image stores them: one sample for grey, or red, green,
// blue and alpha, each of 8 bits or of 16 with the high byte first.
type Pixels struct {
	Pix    []byte
	Stride int
	Bits   int
}

var convertOps = [2][5][2]op{ // by direction, planes and depth
	{1: {opFromGrey8, opFromGrey16}, 3: {opFromRGB8, opFromRGB16}, 4: {opFromRGBA8, opFromRGBA16}},
	{1: {opToGrey8, opToGrey16}, 3: {opToRGB8, opToRGB16}, 4: {opToRGBA8, opToRGBA16}},
}

// size is the bytes in a pixel of so many planes.
func (p Pixels) size(planes int) int {
	if planes == 1 {
		return p.Bits / 8
	}
	return p.Bits / 2
}

func (p Pixels) peak() float32 { return float32(int(1)<<p.Bits - 1) }

// Read sets one plane to grey pixels, or three or four to the first samples of RGBA pixels,
// scaled to 0..1. A plane that is given several times ends as the last of its samples.
func (p Pixels) Read(dst []Plane) {
	if p.convert(0, dst) {
		return
	}
	size, scale := p.size(len(dst)), 1/p.peak()
	for c, plane := range dst {
		for y := range plane.H {
			out, in := plane.Row(y), p.Pix[y*p.Stride+c*p.Bits/8:]
			for x := range out {
				if p.Bits == 8 {
					out[x] = scale * float32(in[size*x])
				} else {
					out[x] = scale * float32(binary.BigEndian.Uint16(in[size*x:]))
				}
			}
		}
	}
}

// Write rounds planes, held within 0..1, to grey pixels or to RGBA pixels, which three planes
// leave opaque.
func (p Pixels) Write(src []Plane) {
	if p.convert(1, src) {
		return
	}
	size, peak := p.size(len(src)), p.peak()
	for c := range 8 * size / p.Bits {
		plane := Plane{}.or(ones, src[0]) // alpha
		if c < len(src) {
			plane = src[c]
		}
		for y := range plane.H {
			out := p.Pix[y*p.Stride+c*p.Bits/8:]
			for x, v := range plane.Row(y) {
				// The inner conversion stops the compiler from fusing the two roundings.
				if sample := uint16(float32(clamp(v, 0, 1)*peak) + 0.5); p.Bits == 8 {
					out[size*x] = byte(sample)
				} else {
					binary.BigEndian.PutUint16(out[size*x:], sample)
				}
			}
		}
	}
}

// convert runs a conversion in assembly if it can. AVX2 cannot mask bytes, so the last vector
// of a row overlaps the one before. Every tier rounds alike.
func (p Pixels) convert(direction int, planes []Plane) bool {
	if p.Bits != 8 && p.Bits != 16 || len(planes) != 1 && len(planes) != 3 && len(planes) != 4 {
		panic("kernels: pixels have 8 or 16 bits, and 1, 3 or 4 planes")
	}
	w, h, size := planes[0].W, planes[0].H, p.size(len(planes))
	if plain() || w < widest || h <= 0 {
		return false
	}
	for _, x := range [2]int{0, w - widest} {
		c := call{w: w - x, h: h}
		for i, plane := range planes {
			c.planes[i] = refer(plane.Pix[x:], plane.Stride, c.w, h)
		}
		c.planes[len(planes)] = refer(p.Pix[size*x:], p.Stride, size*c.w, h)
		c.run(convertOps[direction][len(planes)][p.Bits/16])
	}
	return true
}

// JFIF's weights of the chroma samples in red, green and blue.
const crRed, cbGreen, crGreen, cbBlue = 1.402, -0.344136, -0.714136, 1.772

// FromYCbCr sets a row of red, green and blue, held within 0..1, from JPEG's samples, one of
// each kind per pixel. Every tier rounds alike, and neutral chroma gives exactly the grey.
func FromYCbCr(r, g, b []float32, y, cb, cr []byte) {
	if w := len(r); !plain() && w >= widest {
		for _, x := range [2]int{0, w - widest} {
			c := call{w: w - x, h: 1}
			for i, row := range [3][]float32{r, g, b} {
				c.planes[i] = refer(row[x:], 0, c.w, 1)
			}
			for i, row := range [3][]byte{y, cb, cr} {
				c.planes[3+i] = refer(row[x:], 0, c.w, 1)
			}
			c.run(opFromYCbCr)
		}
		return
	}
	scaled := func(v float32) float32 { return min(max(v, 0), 255) * (1.0 / 255) }
	for x := range r {
		luma, blue, red := float32(y[x]), float32(cb[x])-128, float32(cr[x])-128
		// The conversions stop the compiler from fusing.
		r[x] = scaled(luma + float32(crRed*red))
		g[x] = scaled(luma + float32(cbGreen*blue) + float32(crGreen*red))
		b[x] = scaled(luma + float32(cbBlue*blue))
	}
}
