package imagefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"math"
	"slices"

	"golang.org/x/image/tiff"

	"example.com/ssvr.git/filter/internal/pixels"
)

// The libraries' JPEG and TIFF encoders write no metadata, so it is put into their files here.

func isGrey(img image.Image) bool {
	return img.ColorModel() == color.GrayModel || img.ColorModel() == color.Gray16Model
}

// profileFor returns the profile if it is whole, and for grey or RGB samples as asked. One for
// CMYK, say, fits nothing once the file has been decoded.
func (m Metadata) profileFor(grey bool) []byte {
	space := map[bool]string{true: "GRAY", false: "RGB "}[grey]
	if p := m.Profile; len(p) >= 128 && int64(binary.BigEndian.Uint32(p)) <= int64(len(p)) && string(p[16:20]) == space {
		return p
	}
	return nil
}

func (r Resolution) known() bool { return r.X > 0 && r.Y > 0 }

func (e Encoder) jpeg(w io.Writer, p Picture) (err error) {
	switch p.Image.(type) {
	case *image.Gray, *image.RGBA:
	default: // the encoder would truncate 16 bits, and write their grey as colour
		if p.Image, err = pixels.Convert(p.Image, 8); err != nil {
			return err
		}
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, p.Image, &jpeg.Options{Quality: cmp.Or(e.Quality, DefaultQuality)}); err != nil {
		return err
	}
	const app0, app1, app2 = 0xe0, 0xe1, 0xe2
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
