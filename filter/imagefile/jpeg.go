package imagefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	stockjpeg "image/jpeg"
	"io"
	"math"
	"slices"

	"github.com/kovidgoyal/imaging/jpeg"
	"github.com/kovidgoyal/imaging/nrgb"

	"example.com/ssvr.git/filter/internal/pixels"
)

// The markers of the segments that hold metadata, and how those start.
const (
	app0, app1, app2                  = 0xe0, 0xe1, 0xe2
	jfifPrefix, exifPrefix, iccPrefix = "JFIF\x00", "Exif\x00\x00", "ICC_PROFILE\x00"
)

// decodeJPEG interpolates subsampled components. Go's decoders repeat their samples, which
// shows as steps along coloured edges.
func decodeJPEG(data []byte, h *header) (image.Image, error) {
	img, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var components []samples
	switch m := img.(type) {
	case *image.YCbCr:
		if m.SubsampleRatio != image.YCbCrSubsampleRatio444 {
			interpolateChroma(m)
			return m, nil
		}
		components = []samples{{m.Y, 1, m.YStride}, {m.Cb, 1, m.CStride}, {m.Cr, 1, m.CStride}}
	case *nrgb.Image:
		components = []samples{{m.Pix, 3, m.Stride}, {m.Pix[1:], 3, m.Stride}, {m.Pix[2:], 3, m.Stride}}
	}
	// With RGB or unusual factors, the decoder has already repeated the samples.
	var most image.Point
	for _, factors := range h.sampling {
		most = image.Pt(max(most.X, factors.X), max(most.Y, factors.Y))
	}
	for i, c := range components[:min(len(components), len(h.sampling))] {
		if by := image.Pt(most.X/h.sampling[i].X, most.Y/h.sampling[i].Y); max(by.X, by.Y) == 2 {
			interpolate(c, samples{bytes.Clone(c.pix), c.step * by.X, c.stride * by.Y}, h.size, by)
		}
	}
	return img, nil
}

func (h *header) readJPEG(data []byte) {
	const baseline, progressive, startOfScan = 0xc0, 0xc2, 0xda
	var parts [256][]byte // of the profile, by number
	for _, data = cut(data, 2); len(data) >= 4 && !(data[0] == 0xff && data[1] == startOfScan); {
		marker := data[1]
		if data[0] != 0xff || marker == 0xff || marker == 0 { // padding, or stray bytes that decoders skip
			data = data[1:]
			continue
		}
		var body []byte
		body, data = cut(data[4:], max(uint32(binary.BigEndian.Uint16(data[2:])), 2)-2)
		switch {
		case marker == app0 && bytes.HasPrefix(body, []byte(jfifPrefix)) && len(body) >= 12:
			x, y := binary.BigEndian.Uint16(body[8:]), binary.BigEndian.Uint16(body[10:])
			h.setResolution(float64(x), float64(y), map[byte]float64{1: 1, 2: 0.01 / inch}[body[7]])
		case marker == app1 && bytes.HasPrefix(body, []byte(exifPrefix)):
			h.readEXIF(body)
		case marker == app2 && bytes.HasPrefix(body, []byte(iccPrefix)) && len(body) > len(iccPrefix)+2:
			parts[body[len(iccPrefix)]] = body[len(iccPrefix)+2:]
		case marker >= baseline && marker <= progressive && h.sampling == nil:
			for i := 7; i < len(body); i += 3 {
				h.sampling = append(h.sampling, image.Pt(int(body[i]>>4), int(body[i]&15)))
			}
		}
	}
	h.Profile = bytes.Join(parts[:], nil)
}

// jpeg puts the metadata into the library's file, which has none.
func (e Encoder) jpeg(w io.Writer, p Picture) (err error) {
	switch p.Image.(type) {
	case *image.Gray, *image.RGBA:
	default: // the encoder would truncate 16 bits, and write their grey as colour
		if p.Image, err = pixels.Convert(p.Image, 8); err != nil {
			return err
		}
	}
	var file bytes.Buffer
	if err := stockjpeg.Encode(&file, p.Image, &stockjpeg.Options{Quality: cmp.Or(e.Quality, DefaultQuality)}); err != nil {
		return err
	}
	start := slices.Clone(file.Next(2))
	segment := func(marker byte, prefix string, body []byte) {
		start = binary.BigEndian.AppendUint16(append(start, 0xff, marker), uint16(2+len(prefix)+len(body)))
		start = append(append(start, prefix...), body...)
	}
	segment(app0, jfifPrefix, jfif(p.Resolution))
	if p.Gamma > 0 {
		segment(app1, exifPrefix, exifWithGamma(p.Gamma))
	}
	if parts := slices.Collect(slices.Chunk(p.profileFor(isGrey(p.Image)), 0xffff-len(iccPrefix)-4)); len(parts) <= 255 {
		for i, part := range parts {
			segment(app2, iccPrefix, append([]byte{byte(i + 1), byte(len(parts))}, part...))
		}
	}
	_, err = io.Copy(w, io.MultiReader(bytes.NewReader(start), &file))
	return err
}

// jfif returns the version, the unit, the two densities, and the size of no thumbnail.
func jfif(r Resolution) []byte {
	body := []byte{1, 2, 0}
	if !r.known() {
		r = Resolution{1, 1, true}
	}
	if most := max(r.X, r.Y); most > math.MaxUint16 {
		r = Resolution{r.X / most * math.MaxUint16, r.Y / most * math.MaxUint16, true}
	}
	if !r.Relative {
		body[2] = 1
	}
	return append(binary.BigEndian.AppendUint32(body, whole(r.X)<<16|whole(r.Y)), 0, 0)
}

// exifWithGamma returns a directory that points to one with the gamma, JPEG's only place for it.
func exifWithGamma(gamma float64) []byte {
	const directorySize = 2 + entrySize + 4
	exif := []byte("II*\x00\x08\x00\x00\x00")
	for _, e := range [][2]uint16{{tagEXIF, typeLong}, {tagGamma, typeRational}} {
		exif = append(appendEntry(append(exif, 1, 0), e[0], e[1], 1, len(exif)+directorySize), 0, 0, 0, 0)
	}
	return append(exif, rational(gamma)...)
}
