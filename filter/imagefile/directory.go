package imagefile

import (
	"bytes"
	"encoding/binary"
)

// The tags and types that matter here, of TIFF and so of EXIF, and the size of an entry.
const (
	tagSubfile        = 254
	tagCompression    = 259
	tagPhotometric    = 262
	tagOrientation    = 274
	tagSamples        = 277
	tagXResolution    = 282
	tagYResolution    = 283
	tagPlanar         = 284
	tagResolutionUnit = 296
	tagSampleFormat   = 339
	tagEXIF           = 34665
	tagProfile        = 34675
	tagGamma          = 42240

	typeShort, typeLong, typeRational, typeUndefined = 3, 4, 5, 7

	entrySize = 12
)

// A directory is one table of tags in a TIFF file, which is also the form of EXIF.
type directory struct {
	file    []byte
	order   binary.ByteOrder
	entries []byte
	next    uint32 // the offset of the next page's, or 0
}

func firstDirectory(file []byte) directory {
	d := directory{file: file, order: binary.LittleEndian}
	if len(file) < 8 {
		return d
	}
	if file[0] == 'M' {
		d.order = binary.BigEndian
	}
	return d.at(d.order.Uint32(file[4:]))
}

// at returns another directory of the same file, which is empty if it is not there.
func (d directory) at(offset uint32) directory {
	d.entries, d.next = nil, 0
	if _, rest := cut(d.file, offset); offset > 0 && len(rest) >= 2 {
		if d.entries, rest = cut(rest[2:], entrySize*uint32(d.order.Uint16(rest))); len(rest) >= 4 {
			d.next = d.order.Uint32(rest)
		}
	}
	return d
}

// value returns a tag's type and its bytes, in place.
func (d directory) value(tag uint16) (kind uint16, value []byte) {
	for e := d.entries; len(e) >= entrySize; e = e[entrySize:] {
		if d.order.Uint16(e) != tag {
			continue
		}
		kind = d.order.Uint16(e[2:])
		size := min(d.order.Uint32(e[4:]), 1<<28) * max(map[uint16]uint32{typeShort: 2, typeLong: 4, typeRational: 8}[kind], 1)
		if value = e[8:entrySize]; size > 4 {
			_, value = cut(d.file, d.order.Uint32(value))
		}
		value, _ = cut(value, size)
		break
	}
	return kind, value
}

// number returns a tag's first value, or 0.
func (d directory) number(tag uint16) float64 {
	switch kind, v := d.value(tag); {
	case kind == typeShort && len(v) >= 2:
		return float64(d.order.Uint16(v))
	case kind == typeLong && len(v) >= 4:
		return float64(d.order.Uint32(v))
	case kind == typeRational && len(v) >= 8 && d.order.Uint32(v[4:]) > 0:
		return float64(d.order.Uint32(v)) / float64(d.order.Uint32(v[4:]))
	}
	return 0
}

// readEXIF takes JPEG's prefix too, which common writers put in other formats.
func (h *header) readEXIF(data []byte) {
	if h.exif {
		return
	}
	d := firstDirectory(bytes.TrimPrefix(data, []byte(exifPrefix)))
	h.exif, h.orientation = true, int(d.number(tagOrientation))
	h.setResolution(d.number(tagXResolution), d.number(tagYResolution), map[float64]float64{0: 1, 2: 1, 3: 0.01 / inch}[d.number(tagResolutionUnit)])
	if h.Gamma == 0 {
		h.Gamma = d.at(uint32(d.number(tagEXIF))).number(tagGamma)
	}
}

// appendEntry adds to a little-endian directory. The value is an offset if it does not fit.
func appendEntry(entries []byte, tag, kind uint16, count, value int) []byte {
	order := binary.LittleEndian
	return order.AppendUint32(order.AppendUint32(order.AppendUint16(order.AppendUint16(entries, tag), kind), uint32(count)), uint32(value))
}

// rational returns a positive number as a little-endian fraction.
func rational(v float64) []byte {
	const denominator = 10000
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, whole(v*denominator)), denominator)
}
