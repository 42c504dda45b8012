package imagefile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/internal/pixels"
)

// A PFM file starts with "Pf" (grey) or "PF", the width, the height, and a number whose sign
// gives the byte order. Rows of float32 follow, from the bottom up.
type pfmHeader struct {
	w, h, channels int
	order          binary.ByteOrder
}

func readPFMHeader(r io.Reader) (pfmHeader, error) {
	var magic string
	var scale float64
	h := pfmHeader{order: binary.BigEndian}
	if _, err := fmt.Fscan(r, &magic, &h.w, &h.h, &scale); err != nil {
		return h, fmt.Errorf("in its header: %w", err)
	}
	if h.channels = map[string]int{"Pf": 1, "PF": 3}[magic]; h.channels == 0 || scale == 0 || math.IsNaN(scale) {
		return h, errors.New("its header has no valid type or byte order")
	}
	if scale < 0 {
		h.order = binary.LittleEndian
	}
	return h, nil
}

func configurePFM(r io.Reader) (image.Config, error) {
	h, err := readPFMHeader(bufio.NewReader(r))
	return image.Config{ColorModel: (&floatimage.Image{Channels: h.channels}).ColorModel(), Width: h.w, Height: h.h}, err
}

func decodePFM(data []byte, _ *header) (image.Image, error) {
	in := bytes.NewReader(data)
	h, err := readPFMHeader(in)
	if err != nil {
		return nil, err
	}
	if data = data[len(data)-in.Len():]; int64(len(data)) < 4*int64(h.channels)*int64(h.w)*int64(h.h) {
		return nil, io.ErrUnexpectedEOF
	}
	// One white-space byte ends the header, or two where it was written with CR LF.
	size, start := 4*h.channels*h.w*h.h, 1
	if len(data) > size+1 && data[1] == '\n' && (data[0] == '\r' || data[0] == ' ') {
		start = 2
	}
	if len(data) < start+size {
		return nil, io.ErrUnexpectedEOF
	}
	m := floatimage.New(image.Rect(0, 0, h.w, h.h), h.channels)
	for y := range h.h {
		if _, err := binary.Decode(data[start+4*m.Stride*(h.h-1-y):], h.order, m.Pix[y*m.Stride:][:m.Stride]); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (Encoder) pfm(w io.Writer, p Picture) (err error) {
	img := p.Image
	if _, ok := img.(*floatimage.Image); !ok {
		if img, err = pixels.Convert(img, pixels.Float); err != nil {
			return err
		}
	}
	m, out := img.(*floatimage.Image), bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\n%d %d\n-1.0\n", map[int]string{1: "Pf", 3: "PF"}[m.Channels], m.Rect.Dx(), m.Rect.Dy())
	for y := m.Rect.Dy() - 1; y >= 0; y-- {
		if err := binary.Write(out, binary.LittleEndian, m.Pix[y*m.Stride:][:m.Rect.Dx()*m.Channels]); err != nil {
			return err
		}
	}
	return out.Flush()
}
