package pixels

import (
	"encoding/binary"
	"image"

	"example.com/ssvr.git/kernels"
)

// A subsampling maps positions along one axis, counted from the image's edge, to chroma samples.
type subsampling struct{ origin, factor int }

// of rounds towards zero, as package image does at negative coordinates.
func (s subsampling) of(i int) int { return (s.origin+i)/s.factor - s.origin/s.factor }

// widen returns the chroma of each of len(buffer) pixels from x on, given a row of it.
func (s subsampling) widen(buffer, row []byte, x int) []byte {
	if s.factor == 1 {
		return row[x:]
	}
	out := buffer
	for ; len(out) > 0 && (s.origin+x < 0 || (s.origin+x)%s.factor != 0); out, x = out[1:], x+1 {
		out[0] = row[s.of(x)]
	}
	in, whole := row[min(s.of(x), len(row)):], len(out)&^7
	if s.factor == 2 {
		for i := 0; i < whole; i += 8 {
			v := uint64(binary.LittleEndian.Uint32(in[i/2:]))
			v = (v | v<<16) & 0x0000ffff0000ffff
			binary.LittleEndian.PutUint64(out[i:], (v|v<<8)&0x00ff00ff00ff00ff*0x0101)
		}
	} else {
		for i := 0; i < whole; i += 4 {
			binary.LittleEndian.PutUint32(out[i:], uint32(in[i/4])*0x01010101)
		}
	}
	for i := whole; i < len(out); i++ {
		out[i] = in[i>>(s.factor/2)]
	}
	return buffer
}

var subsamplings = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1},
	image.YCbCrSubsampleRatio410: {4, 2},
}

// ycbcrStorage repeats chroma samples, as the image's At does, but does not round the colours.
func ycbcrStorage(m *image.YCbCr) *storage {
	factors, w, h := subsamplings[m.SubsampleRatio], m.Rect.Dx(), m.Rect.Dy()
	across, down := subsampling{m.Rect.Min.X, max(factors.X, 1)}, subsampling{m.Rect.Min.Y, max(factors.Y, 1)}
	chroma := func(pix []byte) grid { return grid{pix, m.CStride, across.of(w-1) + 1, down.of(h-1) + 1} }
	s := &storage{Format: Format{true, 8, 1}, grids: []grid{{m.Y, m.YStride, w, h}, chroma(m.Cb), chroma(m.Cr)}}
	s.colours = func(dst rgba, x, y int) {
		const run = 1024
		var buffers [2][run]byte
		for left := 0; left < dst[0].W; left += run {
			var cb, cr []byte
			n, widened := min(run, dst[0].W-left), -1
			for row := range dst[0].H {
				if at := down.of(y + row); at != widened {
					cb = across.widen(buffers[0][:n], s.grids[1].row(at), x+left)
					cr = across.widen(buffers[1][:n], s.grids[2].row(at), x+left)
					widened = at
				}
				kernels.FromYCbCr(dst[0].Row(row)[left:][:n], dst[1].Row(row)[left:], dst[2].Row(row)[left:], s.grids[0].at(x+left, y+row), cb, cr)
			}
		}
	}
	return s
}
