package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"io"
	"strings"
)

// maxMetadata bounds one inflated piece of metadata.
const maxMetadata = 8 << 20

// metadata is what a file says of how to show its pixels. Like viewers, we pass over what is
// damaged in it.
type metadata struct {
	tags    map[int]int // the whole-number tags of the first EXIF or TIFF directory
	profile []byte
}

const exifPrefix, iccPrefix = "Exif\x00\x00", "ICC_PROFILE\x00"

// readEXIF takes JPEG's prefix too, which common writers put in other formats.
func (m *metadata) readEXIF(data []byte) { m.readTIFF(bytes.TrimPrefix(data, []byte(exifPrefix))) }

// The TIFF tags that matter here, and the size of a directory's entry.
const (
	tagCompression = 259
	tagPhotometric = 262
	tagOrientation = 274
	tagProfile     = 34675
	entrySize      = 12
)

// readTIFF reads the first directory of a TIFF file, which is also the form of EXIF.
func (m *metadata) readTIFF(data []byte) {
	const short, long = 3, 4
	if m.tags = map[int]int{}; len(data) < 8 {
		return
	}
	var order binary.ByteOrder = binary.LittleEndian
	if data[0] == 'M' {
		order = binary.BigEndian
	}
	_, directory := cut(data, order.Uint32(data[4:]))
	if len(directory) < 2 {
		return
	}
	for entries, _ := cut(directory[2:], entrySize*uint32(order.Uint16(directory))); len(entries) >= entrySize; entries = entries[entrySize:] {
		switch tag, kind, value := int(order.Uint16(entries)), order.Uint16(entries[2:]), entries[8:]; {
		case tag == tagProfile:
			_, from := cut(data, order.Uint32(value))
			m.profile, _ = cut(from, order.Uint32(entries[4:]))
		case kind == short:
			m.tags[tag] = int(order.Uint16(value))
		case kind == long:
			m.tags[tag] = int(order.Uint32(value))
		}
	}
}

// cut splits data after n bytes, or at its end.
func cut(data []byte, n uint32) (head, tail []byte) {
	at := min(uint64(n), uint64(len(data)))
	return data[:at], data[at:]
}

func (m *metadata) readJPEG(data []byte) {
	const app1, app2, startOfScan = 0xe1, 0xe2, 0xda
	var parts [256][]byte // of the profile, by number
	for _, data = cut(data, 2); len(data) >= 4 && data[0] == 0xff && data[1] != startOfScan; {
		marker := data[1]
		if marker == 0xff { // padding
			data = data[1:]
			continue
		}
		var body []byte
		body, data = cut(data[4:], max(uint32(binary.BigEndian.Uint16(data[2:])), 2)-2)
		if marker == app1 && m.tags == nil && bytes.HasPrefix(body, []byte(exifPrefix)) {
			m.readEXIF(body)
		}
		if part, ok := bytes.CutPrefix(body, []byte(iccPrefix)); ok && marker == app2 && len(part) > 2 {
			parts[part[0]] = part[2:]
		}
	}
	m.profile = bytes.Join(parts[:], nil)
}

func (m *metadata) readWebP(data []byte) {
	for _, data = cut(data, 12); len(data) >= 8; {
		name, size := string(data[:4]), binary.LittleEndian.Uint32(data[4:])
		var body []byte
		body, data = cut(data[8:], size)
		switch _, data = cut(data, size%2); {
		case name == "EXIF" && m.tags == nil:
			m.readEXIF(body)
		case name == "ICCP":
			m.profile = body
		}
	}
}

func (m *metadata) readPNG(data []byte) {
	for _, data = cut(data, 8); len(data) >= 8; {
		name := string(data[4:8])
		var body []byte
		body, data = cut(data[8:], binary.BigEndian.Uint32(data))
		_, data = cut(data, 4) // the checksum
		switch keyword, value, _ := bytes.Cut(body, []byte{0}); {
		case name == "iCCP" && m.profile == nil:
			m.profile = inflate(value)
		case m.tags != nil:
		case name == "eXIf":
			m.readEXIF(body)
		case string(keyword) == "Raw profile type exif":
			// ImageMagick's text form: a name, a length, and hexadecimal digits.
			if name == "zTXt" {
				value = inflate(value)
			}
			words := strings.Fields(string(value))
			exif, _ := hex.DecodeString(strings.Join(words[min(len(words), 2):], ""))
			m.readEXIF(exif)
		}
	}
}

// inflate reads a PNG chunk's compression method and zlib stream. Its result is never nil.
func inflate(value []byte) []byte {
	_, value = cut(value, 1)
	if r, err := zlib.NewReader(bytes.NewReader(value)); err == nil {
		if data, err := io.ReadAll(io.LimitReader(r, maxMetadata)); err == nil {
			return data
		}
	}
	return []byte{}
}
