package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"

	"golang.org/x/image/tiff"
)

func (h *header) readTIFF(data []byte) {
	const (
		group3, group4, jpeg      = 3, 4, 7
		blackIsZero, cmyk         = 1, 5
		signed, floatingPoint     = 2, 3
		separate                  = 2
		thumbnail, mostThumbnails = 1, 64
	)
	h.readEXIF(data)
	d := firstDirectory(data)
	_, h.Profile = d.value(tagProfile)
	h.float = d.number(tagSampleFormat) == floatingPoint
	compression := d.number(tagCompression)
	switch {
	case h.float:
		h.unread = "floating-point samples"
	case d.number(tagSampleFormat) == signed:
		h.unread = "signed samples"
	case compression == jpeg:
		h.unread = "JPEG compression"
	case d.number(tagPhotometric) == cmyk:
		h.unread = "CMYK samples"
	case d.number(tagPlanar) == separate && d.number(tagSamples) > 1:
		h.unread = "separate planes"
	}
	h.invertedFax = (compression == group3 || compression == group4) && d.number(tagPhotometric) == blackIsZero
	for range mostThumbnails {
		if d = d.at(d.next); len(d.entries) > 0 && uint32(d.number(tagSubfile))&thumbnail == 0 {
			h.more = true
		}
	}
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

// tiff puts the metadata into the library's file, which has none.
func (Encoder) tiff(w io.Writer, p Picture) error {
	var buffer bytes.Buffer
	if err := tiff.Encode(&buffer, p.Image, &tiff.Options{Compression: tiff.Deflate}); err != nil {
		return err
	}
	file, order := buffer.Bytes(), binary.LittleEndian
	d := firstDirectory(file)
	set := func(tag uint16, value []byte) {
		_, old := d.value(tag)
		copy(old, value)
	}
	// The encoder always claims 72 dpi.
	r := p.Resolution
	if !r.known() {
		r = Resolution{1, 1, true}
	}
	set(tagXResolution, rational(r.X))
	set(tagYResolution, rational(r.Y))
	if r.Relative {
		set(tagResolutionUnit, []byte{1, 0})
	}
	// The profile is appended, and then a copy of the directory that ends with its tag, the highest.
	if profile := p.profileFor(isGrey(p.Image)); profile != nil {
		table := append(order.AppendUint16(nil, uint16(len(d.entries)/entrySize+1)), d.entries...)
		table = append(appendEntry(table, tagProfile, typeUndefined, len(profile), len(file)+len(file)%2), 0, 0, 0, 0)
		for _, part := range [][]byte{profile, table} {
			file = append(file, make([]byte, len(file)%2)...) // offsets are even
			order.PutUint32(file[4:], uint32(len(file)))
			file = append(file, part...)
		}
	}
	_, err := w.Write(file)
	return err
}
