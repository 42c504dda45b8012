// Package imagefile opens and saves image files.
//
// It reads PNG, JPEG, GIF, BMP, TIFF, WebP, Netpbm and PFM, by their contents and not their
// names, and turns them upright. Of several frames or pages it reads the first. It writes
// PNG, JPEG, TIFF and PFM.
package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bep/imagemeta"
	"github.com/kovidgoyal/imaging/jpeg"
	"github.com/kovidgoyal/imaging/netpbm"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"example.com/ssvr.git/filter/internal/pixels"
)

// A codec is one file format.
type codec struct {
	name       string
	extensions []string
	magic      []string // how a file starts
	config     func(io.Reader) (image.Config, error)
	decode     func(io.Reader) (image.Image, error)
	encode     func(io.Writer, image.Image) error // or nil
	metadata   imagemeta.ImageFormat              // where it can hold an orientation
}

var codecs = []codec{
	{"png", []string{"png"}, []string{"\x89PNG"}, png.DecodeConfig, png.Decode, encodePNG, imagemeta.PNG},
	{"jpeg", []string{"jpg", "jpeg", "jpe", "jfif"}, []string{"\xff\xd8"}, jpeg.DecodeConfig, jpeg.Decode, encodeJPEG, imagemeta.JPEG},
	{"tiff", []string{"tiff", "tif"}, []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, tiff.DecodeConfig, tiff.Decode, encodeTIFF, imagemeta.TIFF},
	{"pfm", []string{"pfm"}, []string{"Pf", "PF"}, configurePFM, decodePFM, encodePFM, 0},
	{"webp", []string{"webp"}, []string{"RIFF"}, webp.DecodeConfig, decodeWebP, nil, imagemeta.WebP},
	{"gif", []string{"gif"}, []string{"GIF8"}, gif.DecodeConfig, gif.Decode, nil, 0},
	{"bmp", []string{"bmp"}, []string{"BM"}, bmp.DecodeConfig, bmp.Decode, nil, 0},
	{"netpbm", []string{"pbm", "pgm", "ppm", "pnm", "pam"}, []string{"P1", "P2", "P3", "P4", "P5", "P6", "P7"}, netpbm.DecodeConfig, netpbm.Decode, nil, 0},
}

func codecOf(extension string) *codec {
	extension = strings.ToLower(strings.TrimPrefix(extension, "."))
	if i := slices.IndexFunc(codecs, func(c codec) bool { return slices.Contains(c.extensions, extension) }); i >= 0 {
		return &codecs[i]
	}
	return nil
}

// IsImage reports whether a path has the extension of a format that [Open] reads.
func IsImage(path string) bool { return codecOf(filepath.Ext(path)) != nil }

// Open reads an image file. Its errors name the file.
func Open(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	img, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return img, nil
}

// Decode reads the contents of an image file. It refuses one that is past the size limits
// of package filter before it decodes any pixel.
func Decode(data []byte) (img image.Image, err error) {
	i := slices.IndexFunc(codecs, func(c codec) bool {
		return slices.ContainsFunc(c.magic, func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) })
	})
	if len(data) == 0 {
		return nil, errors.New("the file is empty")
	} else if i < 0 {
		return nil, errors.New("not a PNG, JPEG, TIFF, PFM, WebP, GIF, BMP or Netpbm image")
	}
	c := codecs[i]
	defer func() {
		// The decoders are not ours, and a damaged file must not end the caller's program.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			img, err = nil, fmt.Errorf("cannot read this %s file: %w", strings.ToUpper(c.name), err)
		}
	}()
	config, err := c.config(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if err := pixels.CheckSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	if img, err = c.decode(bytes.NewReader(data)); err != nil {
		return nil, err
	}
	return pixels.Orient(fillScreen(img, config), orientation(data, c.metadata))
}
