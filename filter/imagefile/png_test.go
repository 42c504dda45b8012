package imagefile

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/png"
	"io"
	"math/rand/v2"
	"testing"

	"example.com/ssvr.git/testimages"
)

// throughPNG encodes with ours and decodes with image/png, which also checks every checksum.
func throughPNG(t *testing.T, e Encoder, img image.Image) (image.Image, []byte) {
	t.Helper()
	var file bytes.Buffer
	if err := e.Encode(&file, "png", Picture{Image: img}); err != nil {
		t.Fatal(err)
	}
	got, err := png.Decode(bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return got, file.Bytes()
}

func samePixels(t *testing.T, got, want image.Image) {
	t.Helper()
	b := want.Bounds()
	if got.Bounds().Size() != b.Size() {
		t.Fatalf("%T: got %v, want %v", want, got.Bounds(), b)
	}
	for y := range b.Dy() {
		for x := range b.Dx() {
			if g, w := got.At(x, y), got.ColorModel().Convert(want.At(b.Min.X+x, b.Min.Y+y)); g != w {
				t.Fatalf("%T: (%d, %d) is %v, want %v", want, x, y, g, w)
			}
		}
	}
}

func TestPNGKeepsEveryTypeAtItsDepth(t *testing.T) {
	const bitsAt, colourTypeAt = 24, 25
	r, random := image.Rect(-3, 2, 30, 21), rand.New(rand.NewPCG(1, 2))
	sample := func() uint16 { return uint16(random.Uint32()) }
	opaque := func() color.Color { return color.NRGBA64{sample(), sample(), sample(), 0xffff} }
	translucent := func() color.Color { return color.NRGBA64{sample(), sample(), sample(), sample()} }
	grey := func() color.Color { v := sample(); return color.NRGBA64{v, v, v, sample()} }
	for _, c := range []struct {
		img              draw.Image
		fill             func() color.Color
		bits, colourType byte
	}{
		{image.NewGray(r), opaque, 8, 0}, {image.NewGray16(r), opaque, 16, 0},
		{image.NewRGBA(r), opaque, 8, 2}, {image.NewNRGBA64(r), opaque, 16, 2},
		{image.NewNRGBA(r), grey, 8, 4}, {image.NewNRGBA64(r), grey, 16, 4},
		{image.NewNRGBA(r), translucent, 8, 6}, {image.NewNRGBA64(r), translucent, 16, 6},
		{image.NewRGBA(r), translucent, 8, 6}, {image.NewRGBA64(r), translucent, 16, 6},
		{image.NewPaletted(r, palette.Plan9), opaque, 8, 2}, {struct{ draw.Image }{image.NewNRGBA(r)}, translucent, 8, 6},
	} {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				c.img.Set(x, y, c.fill())
			}
		}
		var img image.Image = c.img
		if m, ok := img.(interface {
			SubImage(image.Rectangle) image.Image
		}); ok {
			img = m.SubImage(r.Inset(2))
		}
		got, file := throughPNG(t, Encoder{}, img)
		if samePixels(t, got, img); file[bitsAt] != c.bits || file[colourTypeAt] != c.colourType {
			t.Errorf("%T has %d bits and colour type %d", img, file[bitsAt], file[colourTypeAt])
		}
	}
}

func TestPNGStripsJoinUpSmallOnAnyThreads(t *testing.T) {
	photo := testimages.Photo(700, 560, 1)
	_, mask := testimages.Shapes(1100, 1000, 1)
	for name, img := range map[string]image.Image{"photo": photo, "noisy": testimages.Noise(10)(photo, 1), "mask": mask, "chart": testimages.Chart(700, 560, 1)} {
		got, file := throughPNG(t, Encoder{Threads: 1}, img)
		samePixels(t, got, img)
		var parallel, stock bytes.Buffer
		if err := errors.Join(Encoder{Threads: 3}.Encode(&parallel, "png", Picture{Image: img}), png.Encode(&stock, img)); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(file, parallel.Bytes()) || bytes.Count(file, []byte("IDAT")) < 4 || len(file) > stock.Len()*11/10 {
			t.Errorf("%s: %d bytes on one thread, %d on three, and %d from image/png", name, len(file), parallel.Len(), stock.Len())
		}
	}
}

func TestBilevelPNG(t *testing.T) {
	grey := &image.Gray{Pix: []byte{0, 127, 128, 255, 1, 200, 3, 4, 129, 5}, Stride: 10, Rect: image.Rect(0, 0, 10, 1)}
	got, file := throughPNG(t, Encoder{Bilevel: true}, grey)
	if !bytes.Equal(got.(*image.Gray).Pix, []byte{0, 0, 255, 255, 0, 255, 0, 0, 255, 0}) || file[24] != 1 {
		t.Errorf("got %v in %d bits", got, file[24])
	}
	if err := (Encoder{Bilevel: true}).Encode(io.Discard, "png", Picture{Image: testimages.Photo(2, 2, 1)}); err == nil {
		t.Error("colour was taken")
	}
}

func TestPNGReportsAFailedWrite(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	if err := (Encoder{}).Encode(w, "png", Picture{Image: testimages.Photo(2, 2, 1)}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
