package imagefile

import (
	"image"
	"image/draw"
	"io"

	"golang.org/x/image/webp"
)

// uninvertFax corrects x/image/tiff, which inverts a CCITT-compressed page whose 0 means black.
func uninvertFax(img image.Image, tags map[int]int) {
	const group3, group4, blackIsZero = 3, 4, 1
	page, grey := img.(*image.Gray)
	if c := tags[tagCompression]; grey && (c == group3 || c == group4) && tags[tagPhotometric] == blackIsZero {
		for i, v := range page.Pix {
			page.Pix[i] = ^v
		}
	}
}

// fillScreen places a GIF's first frame, which may be smaller than the picture.
func fillScreen(frame image.Image, config image.Config) image.Image {
	screen := image.Rect(0, 0, config.Width, config.Height)
	if _, paletted := frame.(*image.Paletted); !paletted || frame.Bounds() == screen {
		return frame
	}
	out := image.NewNRGBA(screen)
	draw.Draw(out, frame.Bounds(), frame, frame.Bounds().Min, draw.Src)
	return out
}

// decodeWebP stretches lossy WebP's samples, which have video's range (luma from 16 to 235,
// chroma to 240), to the full range that image.YCbCr takes them to have.
func decodeWebP(r io.Reader) (image.Image, error) {
	img, err := webp.Decode(r)
	planes, _ := img.(*image.YCbCr)
	if m, ok := img.(*image.NYCbCrA); ok {
		planes = &m.YCbCr
	}
	if planes != nil {
		stretch(planes.Y, 16, 0, 219)
		stretch(planes.Cb, 128, 128, 224)
		stretch(planes.Cr, 128, 128, 224)
	}
	return img, err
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
