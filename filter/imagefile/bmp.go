package imagefile

import "encoding/binary"

func (h *header) readBMP(data []byte) {
	const infoSize, bitsAt, compressionAt, resolutionAt = 40, 28, 30, 38
	if len(data) < 14+infoSize {
		return
	}
	field := func(at int) int32 { return int32(binary.LittleEndian.Uint32(data[at:])) }
	if field(14) < infoSize {
		h.unread = "an OS/2 header"
		return
	}
	h.setResolution(float64(field(resolutionAt)), float64(field(resolutionAt+4)), 1/inch)
	if h.unread = map[int32]string{1: "run-length coding", 2: "run-length coding", 3: "bit fields"}[field(compressionAt)]; data[bitsAt] == 16 {
		h.unread = "16 bits per pixel"
	}
}
