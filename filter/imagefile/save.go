package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/image/tiff"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/internal/registry"
)

// Format returns the name of the format that is written for an extension, with or without
// its dot: png, jpeg, tiff or pfm.
func Format(extension string) (string, error) {
	if c := codecOf(extension); c != nil && c.encode != nil {
		return c.name, nil
	}
	var valid []string
	for _, c := range codecs {
		if c.encode != nil {
			valid = append(valid, c.name)
		}
	}
	return "", registry.Unknown("output format", extension, valid)
}

// Save writes an image in the format of the path's extension. Except on Windows, the file
// appears whole or not at all.
func Save(path string, p Picture) error {
	var data bytes.Buffer
	if err := Encode(&data, filepath.Ext(path), p); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return maybe.WriteFile(path, data.Bytes(), 0o666)
}

// Encode writes an image in a format that [Format] knows. It refuses where the format would
// drop transparency, or clip floating-point values that are not on a 0..1 scale. PFM has
// no place for the profile.
func Encode(w io.Writer, format string, p Picture) error {
	img := p.Image
	format, err := Format(format)
	if err != nil {
		return err
	}
	if err := pixels.Check(img); err != nil {
		return err
	}
	if !pixels.Opaque(img) && (format == "jpeg" || format == "pfm") {
		return fmt.Errorf("%s cannot hold the image's transparency; use png or tiff", format)
	}
	beyond := func(v float32) bool { return math.Abs(float64(v)) >= 2 && !math.IsInf(float64(v), 0) }
	if m, ok := img.(*floatimage.Image); ok && format != "pfm" && slices.ContainsFunc(m.Pix, beyond) {
		return errors.New("the image has values far outside 0..1, which only pfm can hold")
	}
	c := codecOf(format)
	if c.embed == nil || !describes(p.Profile, img) {
		return c.encode(w, img)
	}
	var file bytes.Buffer
	if err := c.encode(&file, img); err != nil {
		return err
	}
	_, err = w.Write(c.embed(file.Bytes(), p.Profile))
	return err
}

// encodePNG favours speed: the default level takes many times as long as filtering does.
func encodePNG(w io.Writer, img image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, img)
}

func encodeJPEG(w io.Writer, img image.Image) error {
	return jpeg.Encode(w, img, &jpeg.Options{Quality: 95})
}

func encodeTIFF(w io.Writer, img image.Image) error {
	// The encoder would take an image type that it does not know for 8-bit colour.
	if m, ok := img.(*floatimage.Image); ok {
		var err error
		if img, err = pixels.Convert(m, 16); err != nil {
			return err
		}
	}
	return tiff.Encode(w, img, &tiff.Options{Compression: tiff.Deflate})
}
