package imagefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/ssvr.git/filter/internal/pixels"
)

// DefaultMaxPixels is the most pixels that a [Decoder] takes unless it is told otherwise.
const DefaultMaxPixels = 500_000_000

var (
	// ErrFormat is the cause when a file is in no image format that this package knows.
	ErrFormat = errors.New("not a PNG, JPEG, TIFF, PFM, WebP, GIF, BMP or Netpbm image")
	// ErrTooLarge is the cause when an image has more than a [Decoder]'s MaxPixels.
	ErrTooLarge = errors.New("too many pixels")
)

// A Decoder reads image files. The zero value has the defaults.
type Decoder struct {
	// MaxPixels is checked against the header, before any pixel is decoded. 0 means
	// [DefaultMaxPixels]. The limits of package filter hold too.
	MaxPixels int64
	// Measured keeps the numbers in a Netpbm file as they are, which a depth map needs.
	// A picture's are stretched so that the file's maxval is white.
	Measured bool
	// Admit, if not nil, is told the stored size before memory is taken for the pixels. It may
	// wait for that memory, or refuse with an error.
	Admit func(size image.Point) error
}

// Open reads an image file with the zero [Decoder].
func Open(path string) (Picture, error) { return Decoder{}.Open(path) }

// Open reads an image file. Its errors name the file.
func (d Decoder) Open(path string) (picture Picture, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		picture, err = d.Decode(file)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if e, ok := errors.AsType[*unsupportedError](err); ok {
		e.path = path
	}
	if err != nil {
		return Picture{}, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}

// Decode reads the contents of an image file.
func (d Decoder) Decode(r io.Reader) (Picture, error) {
	c, data, err := d.read(r)
	if err != nil {
		return Picture{}, err
	}
	h := header{measured: d.Measured}
	if c.scan != nil {
		c.scan(&h, data)
	}
	if h.size, err = c.size(data); err != nil {
		return Picture{}, c.refuse(err, &h)
	}
	if err := d.checkSize(h.size); err != nil {
		return Picture{}, err
	}
	if d.Admit != nil {
		if err := d.Admit(h.size); err != nil {
			return Picture{}, err
		}
	}
	img, err := guarded(func() (image.Image, error) { return c.decode(data, &h) })
	if err != nil {
		return Picture{}, c.refuse(err, &h)
	}
	if img, err = pixels.Orient(img, h.orientation); err != nil {
		return Picture{}, err
	}
	if r := &h.Resolution; h.orientation >= 5 && h.orientation <= 8 {
		r.X, r.Y = r.Y, r.X
	}
	h.Profile = bytes.Clone(h.Profile) // or it would hold on to the whole file
	return Picture{img, h.Metadata, h.more}, nil
}

// read returns a whole file, unless its start is reason enough to refuse it.
func (d Decoder) read(r io.Reader) (*codec, []byte, error) {
	var file bytes.Buffer
	if _, err := file.ReadFrom(io.LimitReader(r, 1<<16)); err != nil {
		return nil, nil, err
	}
	c := identify(file.Bytes())
	switch {
	case file.Len() == 0:
		return nil, nil, errors.New("the file is empty")
	case c == nil:
		return nil, nil, ErrFormat
	case c.decode == nil:
		return nil, nil, &unsupportedError{cause: fmt.Errorf("%s files are not read", c.name), float: c.name == "OpenEXR"}
	}
	if size, err := c.size(file.Bytes()); err == nil {
		if err := d.checkSize(size); err != nil {
			return nil, nil, err
		}
	}
	// A buffer that doubles would take up to three times the file's size.
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil {
			file.Grow(int(min(info.Size(), 1<<30)))
		}
	}
	_, err := file.ReadFrom(r)
	return c, file.Bytes(), err
}

func (d Decoder) checkSize(size image.Point) error {
	limit := cmp.Or(d.MaxPixels, DefaultMaxPixels)
	if float64(size.X)*float64(size.Y) > float64(limit) {
		return fmt.Errorf("%w: the image is %d×%d, and the limit is %g megapixels", ErrTooLarge, size.X, size.Y, float64(limit)/1e6)
	}
	return pixels.CheckSize(size.X, size.Y)
}

func (c *codec) size(data []byte) (image.Point, error) {
	config, err := guarded(func() (image.Config, error) { return c.config(bytes.NewReader(data)) })
	return image.Pt(config.Width, config.Height), err
}

// guarded turns a panic into an error. Most decoders are not ours, and a damaged file must not
// end the caller's program.
func guarded[T any](decode func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return decode()
}

// refuse words a decoder's error. The decoders of PNG, GIF and our own formats read every
// sound file, and no conversion mends one that is cut short.
func (c *codec) refuse(cause error, h *header) error {
	name := strings.ToUpper(c.name)
	if h.unread != "" {
		return &unsupportedError{cause: fmt.Errorf("%s with %s is not read", name, h.unread), float: h.float}
	}
	// The libraries have their own words for the end of a file, and do not wrap io's.
	if slices.ContainsFunc([]string{"EOF", "not enough", "short Huffman", "short chunk"}, func(words string) bool { return strings.Contains(cause.Error(), words) }) {
		return fmt.Errorf("this %s file is cut short: %w", name, cause)
	}
	switch c.name {
	case "png", "gif", "pfm", "netpbm":
		return fmt.Errorf("this %s file is damaged: %w", name, cause)
	}
	return &unsupportedError{cause: fmt.Errorf("cannot read this %s file: %w", name, cause), float: h.float}
}
