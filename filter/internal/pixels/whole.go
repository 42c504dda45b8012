package pixels

import (
	"context"
	"image"
)

// Convert copies an image to samples of another depth. Floating point drops transparency.
func Convert(img image.Image, depth int) (image.Image, error) {
	source, err := Open(img)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	format, alpha := Format{source.Colour, depth, 1}, source
	if depth == Float {
		alpha = nil
	}
	out := NewImage(img.Bounds(), format, alpha)
	sink, err := NewSink(out, img.Bounds().Min, format, alpha)
	if err != nil {
		return nil, err
	}
	return out, sink.Copy(context.Background(), source, source.Bounds(), 1)
}

// Orient turns an image upright, given its EXIF orientation. Any value but 2 to 8
// leaves it as it is.
func Orient(img image.Image, orientation int) (image.Image, error) {
	if orientation < 2 || orientation > 8 {
		return img, nil
	}
	source, err := Open(img)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	if source.stored.put == nil { // not laid out as any image that NewImage makes
		if img, err = Convert(img, source.Depth); err != nil {
			return nil, err
		}
		return Orient(img, orientation)
	}
	transposed := orientation >= 5
	mirrored := orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 // the stored columns
	flipped := orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7  // the stored rows
	bounds := source.Bounds()
	if transposed {
		bounds = image.Rect(0, 0, source.H, source.W)
	}
	out := NewImage(bounds, source.Format, source)
	to, from := storageOf(out).grids[0], source.stored.grids[0]

	// Where the first stored pixel goes, and the steps to its neighbours.
	size := from.w / source.W
	first, across, down := 0, size, to.stride
	if transposed {
		across, down = down, across
	}
	if mirrored {
		first, across = first+across*(source.W-1), -across
	}
	if flipped {
		first, down = first+down*(source.H-1), -down
	}
	const columns = 64 // at a time, so that the rows which they become stay in the cache
	for left := 0; left < source.W; left += columns {
		for y := range source.H {
			in, at := from.row(y)[left*size:min(left+columns, source.W)*size], first+left*across+y*down
			for ; len(in) > 0; in, at = in[size:], at+across {
				if size == 4 {
					*(*[4]byte)(to.pix[at:]) = [4]byte(in)
				} else {
					copy(to.pix[at:], in[:size])
				}
			}
		}
	}
	return out, nil
}
