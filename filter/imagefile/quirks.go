package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"image/gif"
	"io"

	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
)

// stock is for the decoders whose results need no correction.
func stock(decode func(io.Reader) (image.Image, error)) func([]byte, *header) (image.Image, error) {
	return func(data []byte, _ *header) (image.Image, error) { return decode(bytes.NewReader(data)) }
}

// decodeTIFF corrects x/image/tiff, which inverts a CCITT-compressed page whose 0 means black.
func decodeTIFF(data []byte, h *header) (image.Image, error) {
	img, err := tiff.Decode(bytes.NewReader(data))
	if page, grey := img.(*image.Gray); grey && h.invertedFax {
		for i, v := range page.Pix {
			page.Pix[i] = ^v
		}
	}
	return img, err
}

func decodeGIF(data []byte, h *header) (image.Image, error) {
	frame, err := gif.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return place(frame, frame.Bounds().Min, h.size), nil
}

// place puts an animation's first frame, which may be smaller than the picture, on a clear screen.
func place(frame image.Image, at, size image.Point) image.Image {
	if at == (image.Point{}) && frame.Bounds().Size() == size {
		return frame
	}
	screen := image.NewNRGBA(image.Rectangle{Max: size})
	draw.Draw(screen, screen.Rect.Add(at), frame, frame.Bounds().Min, draw.Src)
	return screen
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
