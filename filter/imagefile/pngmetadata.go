package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"io"
	"strings"
)

const (
	maxMetadata = 8 << 20 // bytes in one inflated chunk
	gammaUnit   = 100000  // of the gAMA chunk, which holds the inverse
)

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

// pngStart returns all that comes before the pixels.
func pngStart(lines *scanlines, m Metadata) []byte {
	pair := func(a, b float64) []byte {
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, whole(a)), whole(b))
	}
	colourType := []byte{1: 0, 2: 4, 3: 2, 4: 6}[lines.channels]
	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(pair(float64(lines.w), float64(lines.h)), byte(lines.bits), colourType, 0, 0, 0))
	if profile := m.profileFor(lines.channels <= 2); profile != nil {
		body := bytes.NewBufferString("ICC profile\x00\x00")
		deflate := zlib.NewWriter(body)
		deflate.Write(profile) // a buffer takes every write
		deflate.Close()
		file = appendChunk(file, "iCCP", body.Bytes())
	}
	if m.Gamma > 0 {
		file = appendChunk(file, "gAMA", binary.BigEndian.AppendUint32(nil, whole(gammaUnit/m.Gamma)))
	}
	file = append(file, m.chunks...)
	if r := m.Resolution; r.known() && r.Relative {
		file = appendChunk(file, "pHYs", append(pair(r.X, r.Y), 0))
	} else if r.known() {
		file = appendChunk(file, "pHYs", append(pair(r.X/inch, r.Y/inch), 1))
	}
	return file
}
