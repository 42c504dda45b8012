package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"image"
	"io"
	"strings"
)

// A header is what is known of a file besides its pixels, and what the decoders do not tell.
// Like viewers, we pass over what is damaged in it.
type header struct {
	Metadata
	size        image.Point
	orientation int    // EXIF's
	more        bool   // frames or pages
	measured    bool   // see Decoder.Measured
	unread      string // a feature that explains a failure better than the decoder does

	exif        bool          // whether EXIF has been read; only the first counts
	float       bool          // TIFF: floating-point samples
	invertedFax bool          // TIFF: see decodeTIFF
	sampling    []image.Point // JPEG: each component's sampling factors
	frame       []byte        // WebP: the first frame of an animation
}

const (
	exifPrefix, iccPrefix, jfifPrefix = "Exif\x00\x00", "ICC_PROFILE\x00", "JFIF\x00"
	// maxMetadata bounds one inflated piece of metadata.
	maxMetadata = 8 << 20
	inch        = 0.0254 // metres
	gammaUnit   = 100000 // of PNG's gAMA chunk, which holds the inverse
)

// cut splits data after n bytes, or at its end.
func cut(data []byte, n uint32) (head, tail []byte) {
	at := min(uint64(n), uint64(len(data)))
	return data[:at], data[at:]
}

// setResolution takes pixels per unit, for a unit of the given inches; 0 means that there is
// none. The first resolution with a unit stands, unless it is the 72 dpi that writers fill in.
func (h *header) setResolution(x, y, inches float64) {
	switch stands := h.Resolution.known() && !h.Resolution.Relative && h.Resolution != (Resolution{X: 72, Y: 72}); {
	case stands || !(x > 0 && y > 0):
	case inches > 0:
		h.Resolution = Resolution{X: x / inches, Y: y / inches}
	case x != y:
		h.Resolution = Resolution{x, y, true}
	}
}

func (h *header) readJPEG(data []byte) {
	const baseline, progressive, app0, app1, app2, startOfScan = 0xc0, 0xc2, 0xe0, 0xe1, 0xe2, 0xda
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

func (h *header) readPNG(data []byte) {
	number := func(b []byte) float64 { return float64(binary.BigEndian.Uint32(b)) }
	seen := map[string]bool{}
	for _, data = cut(data, 8); len(data) >= 8; {
		name := string(data[4:8])
		var body []byte
		body, data = cut(data[8:], binary.BigEndian.Uint32(data))
		_, data = cut(data, 4) // the checksum
		switch keyword, value, _ := bytes.Cut(body, []byte{0}); {
		case string(keyword) == "Raw profile type exif" && !h.exif:
			// ImageMagick's text form: a name, a length, and hexadecimal digits.
			if name == "zTXt" {
				value = inflate(value)
			}
			words := strings.Fields(string(value))
			exif, _ := hex.DecodeString(strings.Join(words[min(len(words), 2):], ""))
			h.readEXIF(exif)
		case seen[name]:
		case name == "eXIf":
			h.readEXIF(body)
		case name == "iCCP":
			h.Profile = inflate(value)
		case name == "gAMA" && len(body) == 4 && number(body) > 0:
			h.Gamma = gammaUnit / number(body)
		case name == "sRGB" && len(body) == 1, name == "cHRM" && len(body) == 32, name == "cICP" && len(body) == 4:
			h.chunks = appendChunk(h.chunks, name, body)
		case name == "pHYs" && len(body) == 9:
			h.Resolution = Resolution{} // PNG's own goes before EXIF's
			h.setResolution(number(body), number(body[4:]), map[byte]float64{1: 1 / inch}[body[8]])
		case name == "acTL" && len(body) == 8:
			h.more = number(body) > 1
		}
		seen[name] = true
	}
}

// inflate reads a PNG chunk's compression method and zlib stream.
func inflate(value []byte) []byte {
	_, value = cut(value, 1)
	if r, err := zlib.NewReader(bytes.NewReader(value)); err == nil {
		if data, err := io.ReadAll(io.LimitReader(r, maxMetadata)); err == nil {
			return data
		}
	}
	return nil
}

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
