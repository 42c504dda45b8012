package cli

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter/imagefile"
)

// pixelCount is the value of --max-pixels.
type pixelCount int64

func (n *pixelCount) String() string { return fmt.Sprintf("%gM", float64(*n)/1e6) }

func (n *pixelCount) Set(text string) error {
	v, err := strconv.ParseFloat(strings.NewReplacer("K", "e3", "M", "e6", "G", "e9").Replace(strings.TrimSuffix(strings.ToUpper(text), "P")), 64)
	if err != nil || !(v >= 1 && v <= 1e18) {
		return errors.New("give a number of pixels, such as 800M")
	}
	*n = pixelCount(v)
	return nil
}

func maxPixelsFlag() cli.Flag {
	return &cli.GenericFlag{Name: "max-pixels", Value: new(pixelCount(imagefile.DefaultMaxPixels)), Usage: "refuse an image of more than `N` pixels; N may end in K, M or G"}
}

// standardInput returns a reader that an interruption does not have to wait for.
func standardInput(c *cli.Context) io.Reader {
	r, w := io.Pipe()
	stop := context.AfterFunc(c.Context, func() { w.CloseWithError(c.Context.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, c.App.Reader)
		w.CloseWithError(err)
	}()
	return r
}

// A reader decodes groups. It is safe for concurrent use.
type reader struct {
	c                        *cli.Context
	depthSource, depthTarget bool
}

// images are a group's files, decoded. Those that it lacks are nil.
type images struct {
	source          imagefile.Picture
	target, weights image.Image
	with            map[string]image.Image
	// partial lists the files that have further pages or frames.
	partial []string
}

// open decodes a group's files. It calls admit, if it is not nil, with the size of the first.
func (r reader) open(g group, admit func(image.Point) error) (all images, err error) {
	decode := func(path string, measured bool) (picture imagefile.Picture) {
		if path == "" || err != nil {
			return picture
		}
		d := imagefile.Decoder{MaxPixels: int64(*r.c.Generic("max-pixels").(*pixelCount)), Measured: measured, Admit: admit}
		if admit = nil; path != pipe {
			picture, err = d.Open(path)
		} else if picture, err = d.Decode(standardInput(r.c)); err != nil {
			err = about("standard input", err)
		}
		if errors.Is(err, imagefile.ErrTooLarge) {
			err = fmt.Errorf("%w; --max-pixels raises it", err)
		}
		if picture.More {
			all.partial = append(all.partial, path)
		}
		return picture
	}
	// A guide is at least as large as its source, so it goes first.
	all.with = map[string]image.Image{}
	for _, name := range slices.Sorted(maps.Keys(g.with)) {
		all.with[name] = decode(g.with[name], false).Image
	}
	all.target = decode(g.target, r.depthTarget).Image
	all.source = decode(g.path, r.depthSource)
	all.weights = decode(g.weights, false).Image
	return all, err
}

func firstPageOnly(path string) string {
	return path + ": it has several pages or frames, and only the first was read"
}

// describe names a group's files, for an error that may be about any of them.
func (in images) describe(g group) string {
	if len(g.paths()) == 1 {
		return g.path
	}
	var parts []string
	add := func(path string, img image.Image) {
		if img != nil {
			parts = append(parts, fmt.Sprintf("%s is %d×%d", path, img.Bounds().Dx(), img.Bounds().Dy()))
		}
	}
	add(g.path, in.source.Image)
	add(g.target, in.target)
	add(g.weights, in.weights)
	for _, name := range slices.Sorted(maps.Keys(g.with)) {
		add(g.with[name], in.with[name])
	}
	return strings.Join(parts, ", ")
}

// oneSize reports whether all the images have the size of the target.
func (in images) oneSize() bool {
	return !slices.ContainsFunc(append(slices.Collect(maps.Values(in.with)), in.source.Image, in.weights), func(img image.Image) bool {
		return img != nil && img.Bounds().Size() != in.target.Bounds().Size()
	})
}
