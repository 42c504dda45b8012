package imagefile

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
)

// readGIF looks for a second frame.
func (h *header) readGIF(data []byte) {
	const extension, frame = 0x21, 0x2c
	// skip passes a descriptor of n bytes, and the palette that its flags announce.
	skip := func(n uint32, flags int) {
		if len(data) > flags && data[flags]&0x80 != 0 {
			n += 3 << (data[flags]&7 + 1)
		}
		_, data = cut(data, n)
	}
	skip(13, 10)
	for frames := 0; len(data) > 0 && !h.more; {
		switch data[0] {
		case extension:
			_, data = cut(data, 2)
		case frame:
			frames++
			h.more = frames > 1
			skip(10+1, 9) // with the code size
		default:
			return
		}
		for size := 1; size > 0 && len(data) > 0; {
			size = int(data[0])
			_, data = cut(data, uint32(1+size))
		}
	}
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
