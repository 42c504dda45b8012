// Package imagefile opens and saves image files.
//
// It reads PNG, JPEG, GIF, BMP, TIFF, WebP, Netpbm and PFM, by their contents and not their
// names, and turns them upright. Of several frames or pages it reads the first. It writes
// PNG, JPEG, TIFF and PFM. Samples are never converted between colour profiles.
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
	embed      func(file, profile []byte) []byte  // or nil
	metadata   func(*metadata, []byte)            // or nil
}

var codecs = []codec{
	{"png", []string{"png"}, []string{"\x89PNG"}, png.DecodeConfig, png.Decode, encodePNG, embedInPNG, (*metadata).readPNG},
	{"jpeg", []string{"jpg", "jpeg", "jpe", "jfif"}, []string{"\xff\xd8"}, jpeg.DecodeConfig, jpeg.Decode, encodeJPEG, embedInJPEG, (*metadata).readJPEG},
	{"tiff", []string{"tiff", "tif"}, []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, tiff.DecodeConfig, tiff.Decode, encodeTIFF, embedInTIFF, (*metadata).readTIFF},
	{"pfm", []string{"pfm"}, []string{"Pf", "PF"}, configurePFM, decodePFM, encodePFM, nil, nil},
	{"webp", []string{"webp"}, []string{"RIFF"}, webp.DecodeConfig, decodeWebP, nil, nil, (*metadata).readWebP},
	{"gif", []string{"gif"}, []string{"GIF8"}, gif.DecodeConfig, gif.Decode, nil, nil, nil},
	{"bmp", []string{"bmp"}, []string{"BM"}, bmp.DecodeConfig, bmp.Decode, nil, nil, nil},
	{"netpbm", []string{"pbm", "pgm", "ppm", "pnm", "pam"}, []string{"P1", "P2", "P3", "P4", "P5", "P6", "P7"}, netpbm.DecodeConfig, netpbm.Decode, nil, nil, nil},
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

// A Picture is an image and the ICC profile that says which colours its samples stand for.
// Filter the Image, and save the result with the same Profile.
type Picture struct {
	Image   image.Image
	Profile []byte // or nil
}

// Open reads an image file. Its errors name the file.
func Open(path string) (Picture, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Picture{}, err
	}
	picture, err := Decode(data)
	if err != nil {
		return Picture{}, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}

// Decode reads the contents of an image file. It refuses one that is past the size limits
// of package filter before it decodes any pixel.
func Decode(data []byte) (picture Picture, err error) {
	i := slices.IndexFunc(codecs, func(c codec) bool {
		return slices.ContainsFunc(c.magic, func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) })
	})
	if len(data) == 0 {
		return Picture{}, errors.New("the file is empty")
	} else if i < 0 {
		return Picture{}, errors.New("not a PNG, JPEG, TIFF, PFM, WebP, GIF, BMP or Netpbm image")
	}
	c := codecs[i]
	defer func() {
		// The decoders are not ours, and a damaged file must not end the caller's program.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			picture, err = Picture{}, fmt.Errorf("cannot read this %s file: %w", strings.ToUpper(c.name), err)
		}
	}()
	config, err := c.config(bytes.NewReader(data))
	if err != nil {
		return Picture{}, err
	}
	if err := pixels.CheckSize(config.Width, config.Height); err != nil {
		return Picture{}, err
	}
	img, err := c.decode(bytes.NewReader(data))
	if err != nil {
		return Picture{}, err
	}
	var m metadata
	if c.metadata != nil {
		c.metadata(&m, data)
	}
	if c.name == "tiff" {
		uninvertFax(img, m.tags)
	}
	img, err = pixels.Orient(fillScreen(img, config), m.tags[tagOrientation])
	return Picture{img, bytes.Clone(m.profile)}, err
}
