package imagefile

import "image"

// interpolateChroma brings halved chroma planes to full size. Like libjpeg, it leaves coarser ones alone.
func interpolateChroma(m *image.YCbCr) {
	by, halved := map[image.YCbCrSubsampleRatio]image.Point{
		image.YCbCrSubsampleRatio420: {2, 2}, image.YCbCrSubsampleRatio422: {2, 1}, image.YCbCrSubsampleRatio440: {1, 2},
	}[m.SubsampleRatio]
	if !halved {
		return
	}
	size := m.Rect.Size()
	for _, plane := range []*[]byte{&m.Cb, &m.Cr} {
		full := make([]byte, size.X*size.Y)
		interpolate(samples{full, 1, size.X}, samples{*plane, 1, m.CStride}, size, by)
		*plane = full
	}
	m.CStride, m.SubsampleRatio = size.X, image.YCbCrSubsampleRatio444
}

// samples are one component of an image: (x, y) is at pix[x*step+y*stride].
type samples struct {
	pix          []byte
	step, stride int
}

// interpolate enlarges src to the given size, by 1 or 2 each way. It is the "fancy upsampling" of
// libjpeg and libwebp: 3/4 of the nearer sample and 1/4 of the farther, with edges repeated.
func interpolate(dst, src samples, size, by image.Point) {
	w, h := (size.X+by.X-1)/by.X, (size.Y+by.Y-1)/by.Y
	padded := make([]uint16, w+2)
	row, line := padded[1:w+1], make([]byte, 2*w)
	for y := range size.Y {
		near := src.pix[y/by.Y*src.stride:]
		far := near
		if by.Y == 2 {
			far = src.pix[min(max(y/2+y%2*2-1, 0), h-1)*src.stride:]
		}
		for x := range row {
			row[x] = 3*uint16(near[x*src.step]) + uint16(far[x*src.step])
		}
		padded[0], padded[w+1] = row[0], row[w-1]
		if by.X == 2 {
			for x, v := range row {
				line[2*x], line[2*x+1] = byte((3*v+padded[x]+8)>>4), byte((3*v+padded[x+2]+7)>>4)
			}
		} else {
			for x, v := range row {
				line[x] = byte((v + 1 + uint16(y%2)) >> 2)
			}
		}
		out := dst.pix[y*dst.stride:]
		if dst.step == 1 {
			copy(out, line[:size.X])
			continue
		}
		for x, v := range line[:size.X] {
			out[x*dst.step] = v
		}
	}
}
