// Package imagefile opens and saves image files.
//
// It reads PNG, JPEG, GIF, BMP, TIFF, WebP, Netpbm and PFM, by their contents and not their
// names, and turns them upright. Of several frames or pages it reads the first, and says that
// there are more. It writes PNG, JPEG, TIFF and PFM. Samples are never converted between
// colour profiles.
//
// Importing it also registers all these formats with [image.Decode], which gives the pixels
// as they are stored.
package imagefile

import (
	"bytes"
	"image"
	"image/gif"
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kovidgoyal/imaging/jpeg"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
)

// A Picture is an image and what its file says about it. Filter the Image, and save the result
// with the same Metadata.
type Picture struct {
	Image image.Image
	Metadata
	// More is whether the file has further frames or pages, which were not read.
	More bool
}

// A codec is one file format. One that is known but not read has no functions.
type codec struct {
	name       string
	extensions []string
	magic      []string // how a file starts; ? is any byte
	config     func(io.Reader) (image.Config, error)
	scan       func(*header, []byte) // or nil
	decode     func([]byte, *header) (image.Image, error)
	encode     func(Encoder, io.Writer, Picture) error // or nil
}

var codecs = []codec{
	{"png", []string{"png", "apng"}, []string{"\x89PNG"}, png.DecodeConfig, (*header).readPNG, stock(png.Decode), Encoder.png},
	{"jpeg", []string{"jpg", "jpeg", "jpe", "jfif"}, []string{"\xff\xd8"}, jpeg.DecodeConfig, (*header).readJPEG, decodeJPEG, Encoder.jpeg},
	{"tiff", []string{"tiff", "tif"}, []string{"II*\x00", "MM\x00*"}, tiff.DecodeConfig, (*header).readTIFF, decodeTIFF, Encoder.tiff},
	{"pfm", []string{"pfm"}, []string{"Pf", "PF"}, configurePFM, nil, decodePFM, Encoder.pfm},
	{"webp", []string{"webp"}, []string{"RIFF????WEBP"}, webp.DecodeConfig, (*header).readWebP, decodeWebP, nil},
	{"gif", []string{"gif"}, []string{"GIF8"}, gif.DecodeConfig, (*header).readGIF, decodeGIF, nil},
	{"bmp", []string{"bmp"}, []string{"BM"}, bmp.DecodeConfig, (*header).readBMP, stock(bmp.Decode), nil},
	{"netpbm", []string{"pbm", "pgm", "ppm", "pnm", "pam"}, []string{"P1", "P2", "P3", "P4", "P5", "P6", "P7"}, configureNetpbm, nil, decodeNetpbm, nil},

	{name: "BigTIFF", magic: []string{"II+\x00", "MM\x00+"}},
	{name: "HEIF", extensions: []string{"heic", "heif"}, magic: []string{"????ftyphei", "????ftypmif1"}},
	{name: "AVIF", extensions: []string{"avif"}, magic: []string{"????ftypavi"}},
	{name: "JPEG XL", extensions: []string{"jxl"}, magic: []string{"\xff\x0a", "????JXL "}},
	{name: "JPEG 2000", extensions: []string{"jp2"}, magic: []string{"????jP  "}},
	{name: "OpenEXR", extensions: []string{"exr"}, magic: []string{"v/1\x01"}},
}

// stock is for the decoders whose results need no correction.
func stock(decode func(io.Reader) (image.Image, error)) func([]byte, *header) (image.Image, error) {
	return func(data []byte, _ *header) (image.Image, error) { return decode(bytes.NewReader(data)) }
}

// The libraries register their own formats.
func init() {
	for _, c := range []*codec{codecOf("pfm"), codecOf("pnm")} {
		for _, magic := range c.magic {
			image.RegisterFormat(c.name, magic, func(r io.Reader) (image.Image, error) {
				picture, err := Decoder{}.Decode(r)
				return picture.Image, err
			}, c.config)
		}
	}
}

func findCodec(match func(codec) bool) *codec {
	if i := slices.IndexFunc(codecs, match); i >= 0 {
		return &codecs[i]
	}
	return nil
}

func codecOf(extension string) *codec {
	extension = strings.ToLower(strings.TrimPrefix(extension, "."))
	return findCodec(func(c codec) bool { return slices.Contains(c.extensions, extension) })
}

// identify returns the codec of a file that starts with the given bytes, or nil.
func identify(start []byte) *codec {
	return findCodec(func(c codec) bool {
		return slices.ContainsFunc(c.magic, func(magic string) bool {
			for i := range len(magic) {
				if i >= len(start) || magic[i] != '?' && magic[i] != start[i] {
					return false
				}
			}
			return true
		})
	})
}

// IsImage reports whether a path has the extension of an image format. [Open] reads such a
// file, or says how to convert it.
func IsImage(path string) bool { return codecOf(filepath.Ext(path)) != nil }
