package pixels

import (
	"context"
	"image"
	"image/draw"
)

// Convert copies an image to samples of another depth.
func Convert(img image.Image, depth int) (image.Image, error) {
	source, err := Open(img)
	if err != nil {
		return nil, err
	}
	sink := NewSink(img.Bounds(), Format{source.Colour, depth, 1}, source)
	return sink.Image, sink.Copy(context.Background(), source, 1)
}

// Draw is draw.Draw of all of src, with draw.Src, onto the top left of dst. It has fast paths
// between the types that differ only in depth, which package draw lacks.
func Draw(dst draw.Image, src image.Image, threads int) {
	to, direct := rasterOf(dst)
	if from, err := Open(src); err == nil && direct && dst.Bounds().Size() == src.Bounds().Size() &&
		(to.Colour || !from.Colour) && !(from.Alpha && premultiplied(dst)) {
		sink := &Sink{Image: dst, raster: to}
		if from.Alpha {
			sink.alpha = from
		}
		_ = sink.Copy(context.Background(), from, threads) // only the context can fail
		return
	}
	draw.Draw(dst, dst.Bounds(), src, src.Bounds().Min, draw.Src)
}

// Orient turns an integer image upright, given its EXIF orientation. Any value but 2 to 8
// leaves it as it is.
func Orient(img image.Image, orientation int) (image.Image, error) {
	if orientation < 2 || orientation > 8 {
		return img, nil
	}
	from, err := Open(img)
	if err != nil {
		return nil, err
	}
	transposed := orientation >= 5
	mirrored := orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 // the stored columns
	flipped := orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7  // the stored rows
	bounds := image.Rect(0, 0, from.W, from.H)
	if transposed {
		bounds = image.Rect(0, 0, from.H, from.W)
	}
	to, size := NewSink(bounds, from.Format, from), from.samples()*from.Depth/8
	for y := range from.H {
		in := from.bytesAt(0, y)
		for x := range from.W {
			u, v := x, y
			if mirrored {
				u = from.W - 1 - x
			}
			if flipped {
				v = from.H - 1 - y
			}
			if transposed {
				u, v = v, u
			}
			copy(to.pix[v*to.stride+u*size:], in[x*size:][:size])
		}
	}
	return to.Image, nil
}
