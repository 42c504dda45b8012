package kernels

// FromGrey sets dst to 8-bit pixels, scaled to 0..1.
func FromGrey(dst Plane, pix []byte, stride int) {
	if grey(opFromGrey, dst, pix, stride) {
		return
	}
	for y := range dst.H {
		out := dst.Row(y)
		for x, v := range pix[y*stride:][:dst.W] {
			out[x] = normalise(v)
		}
	}
}

// ToGrey rounds src, held within 0..1, to 8-bit pixels.
func ToGrey(pix []byte, stride int, src Plane) {
	if grey(opToGrey, src, pix, stride) {
		return
	}
	for y := range src.H {
		out := pix[y*stride:][:src.W]
		for x, v := range src.Row(y) {
			out[x] = quantise(v)
		}
	}
}

// grey runs a conversion in assembly if it can. AVX2 cannot mask bytes, so the
// last vector of a row overlaps the one before.
func grey(o op, p Plane, pix []byte, stride int) bool {
	if plain() || p.W < widest || p.H <= 0 {
		return false
	}
	for _, x := range [2]int{0, p.W - widest} {
		c := call{w: p.W - x, h: p.H}
		c.planes[0], c.planes[1] = refer(p.Pix[x:], p.Stride, c.w, c.h), refer(pix[x:], stride, c.w, c.h)
		c.run(o)
	}
	return true
}

// FromRGBA sets rgb to the first three bytes of 4-byte pixels, scaled to 0..1.
func FromRGBA(rgb [3]Plane, pix []byte, stride int) {
	if colour(opFromRGBA, rgb, pix, stride) {
		return
	}
	for c, p := range rgb {
		for y := range p.H {
			out, in := p.Row(y), pix[y*stride:]
			for x := range out {
				out[x] = normalise(in[4*x+c])
			}
		}
	}
}

// ToRGBA rounds rgb, held within 0..1, to opaque 4-byte pixels.
func ToRGBA(pix []byte, stride int, rgb [3]Plane) {
	if colour(opToRGBA, rgb, pix, stride) {
		return
	}
	for y := range rgb[0].H {
		out, g, b := pix[y*stride:], rgb[1].Row(y), rgb[2].Row(y)
		for x, r := range rgb[0].Row(y) {
			*(*[4]byte)(out[4*x:]) = [4]byte{quantise(r), quantise(g[x]), quantise(b[x]), 255}
		}
	}
}

func colour(o op, rgb [3]Plane, pix []byte, stride int) bool {
	if plain() || rgb[0].W <= 0 || rgb[0].H <= 0 {
		return false
	}
	var c call
	c.planes[3] = refer(pix, stride, 4*rgb[0].W, rgb[0].H)
	c.over(o, rgb[:]...)
	return true
}

func normalise(v byte) float32 { return float32(v) * (1.0 / 255) }

// The inner conversion stops the compiler from fusing the two roundings.
func quantise(v float32) byte { return byte(float32(clamp(v, 0, 1)*255) + 0.5) }
