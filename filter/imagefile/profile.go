package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"slices"
)

// describes reports whether an ICC profile is whole, and for an image's kind of samples. One for CMYK, say,
// no longer is once the file has been decoded to RGB.
func describes(profile []byte, img image.Image) bool {
	space := "RGB "
	if model := img.ColorModel(); model == color.GrayModel || model == color.Gray16Model {
		space = "GRAY"
	}
	return len(profile) >= 128 && int(binary.BigEndian.Uint32(profile)) <= len(profile) && string(profile[16:20]) == space
}

// embedInPNG puts an iCCP chunk behind the header chunk.
func embedInPNG(file, profile []byte) []byte {
	const headerEnd = 8 + 12 + 13
	body := bytes.NewBufferString("iCCPICC profile\x00\x00")
	deflate := zlib.NewWriter(body)
	deflate.Write(profile) // a buffer takes every write
	deflate.Close()
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(body.Len()-4)), body.Bytes()...)
	return slices.Insert(file, headerEnd, binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body.Bytes()))...)
}

// embedInJPEG puts numbered APP2 segments behind the start marker.
func embedInJPEG(file, profile []byte) []byte {
	parts := slices.Collect(slices.Chunk(profile, 0xffff-len(iccPrefix)-4))
	if len(parts) > 255 {
		return file
	}
	var segments []byte
	for i, part := range parts {
		segments = binary.BigEndian.AppendUint16(append(segments, 0xff, 0xe2), uint16(len(iccPrefix)+4+len(part)))
		segments = append(append(append(segments, iccPrefix...), byte(i+1), byte(len(parts))), part...)
	}
	return slices.Insert(file, 2, segments...)
}

// embedInTIFF appends the profile to a little-endian file, and then a copy of the directory that
// ends with its tag, which is the highest.
func embedInTIFF(file, profile []byte) []byte {
	const undefined = 7
	order := binary.LittleEndian
	old := file[order.Uint32(file[4:]):]
	count := order.Uint16(old)
	directory := append(order.AppendUint16(nil, count+1), old[2:][:entrySize*int(count)]...)
	for _, word := range []int{tagProfile | undefined<<16, len(profile), len(file) + len(file)%2, 0} {
		directory = order.AppendUint32(directory, uint32(word))
	}
	for _, part := range [][]byte{profile, directory} {
		file = append(file, make([]byte, len(file)%2)...) // offsets are even
		order.PutUint32(file[4:], uint32(len(file)))
		file = append(file, part...)
	}
	return file
}
