package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"

	"golang.org/x/image/webp"
)

func (h *header) readWebP(data []byte) {
	for _, data = cut(data, 12); len(data) >= 8; {
		name, size := string(data[:4]), binary.LittleEndian.Uint32(data[4:])
		var body []byte
		body, data = cut(data[8:], size)
		switch _, data = cut(data, size%2); {
		case name == "EXIF":
			h.readEXIF(body)
		case name == "ICCP":
			h.Profile = body
		case name == "ANMF" && h.frame == nil:
			h.frame = body
		case name == "ANMF":
			h.more = true
		}
	}
}

// decodeWebP stretches lossy WebP's samples, which have video's range (luma from 16 to 235,
// chroma to 240), to the full range that image.YCbCr takes them to have.
func decodeWebP(data []byte, h *header) (image.Image, error) {
	var at image.Point
	if len(h.frame) > frameHeaderSize {
		data, at = stillWebP(h.frame)
	}
	img, err := webp.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	planes, _ := img.(*image.YCbCr)
	if m, ok := img.(*image.NYCbCrA); ok {
		planes = &m.YCbCr
	}
	if planes != nil {
		stretch(planes.Y, 16, 0, 219)
		stretch(planes.Cb, 128, 128, 224)
		stretch(planes.Cr, 128, 128, 224)
		interpolateChroma(planes)
	}
	return place(img, at, h.size), nil
}

// An ANMF chunk starts with half the frame's x and y, and its width and height less one, in three
// bytes each. The chunks of a still picture follow.
const frameHeaderSize = 16

// stillWebP makes a file of an animation's frame, since x/image/webp reads no animation.
func stillWebP(frame []byte) (file []byte, at image.Point) {
	const hasAlpha = 0x10
	order := binary.LittleEndian
	file = []byte("RIFF....WEBP")
	if bytes.HasPrefix(frame[frameHeaderSize:], []byte("ALPH")) {
		file = append(order.AppendUint32(order.AppendUint32(append(file, "VP8X"...), 10), hasAlpha), frame[6:12]...)
	}
	file = append(file, frame[frameHeaderSize:]...)
	order.PutUint32(file[4:], uint32(len(file)-8))
	return file, image.Pt(int(order.Uint32(frame)&0xffffff), int(order.Uint32(frame[3:])&0xffffff)).Mul(2)
}

func stretch(samples []byte, from, to, span float64) {
	var table [256]byte
	for v := range table {
		table[v] = byte(min(max((float64(v)-from)*255/span+to, 0), 255) + 0.5)
	}
	for i, v := range samples {
		samples[i] = table[v]
	}
}
