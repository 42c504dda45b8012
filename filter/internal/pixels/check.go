package pixels

import (
	"errors"
	"fmt"
	"image"
	"math"
	"reflect"
	"slices"

	"example.com/ssvr.git/filter/floatimage"
)

// The limits of an image's size. On a 32-bit machine, 16 bytes a pixel must fit in an int.
const (
	maxSide   = 1 << 20
	maxPixels = min(1<<33, (math.MaxInt+1)/16)
)

// CheckSize refuses a size that is empty or past the limits.
func CheckSize(w, h int) error {
	if w <= 0 || h <= 0 {
		return errors.New("the image has no pixels")
	}
	if w > maxSide || h > maxSide || int64(w)*int64(h) > maxPixels {
		return fmt.Errorf("the image is %d×%d; the limits are %d pixels a side and %d in all", w, h, maxSide, maxPixels)
	}
	return nil
}

// Check reports why an image cannot be read.
func Check(img image.Image) error {
	if _, err := inspect(img); err != nil {
		return err
	}
	return CheckSize(img.Bounds().Dx(), img.Bounds().Dy())
}

// Bounds returns the bounds of an image that may be nil.
func Bounds(img image.Image) (image.Rectangle, error) {
	if v := reflect.ValueOf(img); img == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return image.Rectangle{}, errors.New("the image is nil")
	}
	r := img.Bounds()
	r.Max = image.Pt(max(r.Min.X, r.Max.X), max(r.Min.Y, r.Max.Y))
	return r, nil
}

// Sound reports whether an image, of whatever size, can be used without a panic.
func Sound(img image.Image) bool {
	_, err := inspect(img)
	return err == nil
}

// inspect checks an image of any size, and returns its storage if its type is known.
func inspect(img image.Image) (*storage, error) {
	bounds, err := Bounds(img)
	if err != nil {
		return nil, err
	}
	s := storageOf(img)
	if s == nil || bounds.Empty() {
		return s, nil
	}
	if f, ok := img.(*floatimage.Image); ok && f.Channels != 1 && f.Channels != 3 {
		return nil, fmt.Errorf("the image has %d channels, not 1 or 3", f.Channels)
	}
	if slices.ContainsFunc(s.grids, grid.short) {
		return nil, errors.New("the image's Pix is too short for its bounds and stride")
	}
	return s, nil
}

// Opaque reports whether an image has no transparency, as far as it says.
func Opaque(img image.Image) bool {
	o, ok := img.(interface{ Opaque() bool })
	return !ok || o.Opaque()
}
