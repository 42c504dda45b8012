package imagefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/testimages"
)

func encoded(t testing.TB, format string, p Picture) []byte {
	var file bytes.Buffer
	if err := (Encoder{}).Encode(&file, format, p); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func decoded(t testing.TB, data []byte) Picture {
	p, err := Decoder{}.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func profiled(img image.Image, space string, size int) Picture {
	profile := testimages.GreyPhoto(size, 1, 1).Pix
	binary.BigEndian.PutUint32(profile, uint32(size))
	copy(profile[16:], space)
	return Picture{Image: img, Metadata: Metadata{Profile: profile, Gamma: 2.2, Resolution: Resolution{X: 300, Y: 150}}}
}

func TestSavedPicturesOpenAgain(t *testing.T) {
	for _, p := range []Picture{profiled(testimages.Photo(40, 30, 1), "RGB ", 70000), profiled(testimages.GreyPhoto(40, 30, 1), "GRAY", 200)} {
		for extension, psnr := range map[string]float64{"png": 100, "TIF": 100, "pfm": 100, "jpg": 28} {
			path := filepath.Join(t.TempDir(), "a."+extension)
			if err := Save(path, p); err != nil {
				t.Fatal(err)
			}
			got, err := Open(path)
			if err != nil {
				t.Fatal(err)
			}
			if s, err := score.Compare(got.Image, p.Image, score.Options{}); err != nil || *s.PSNR < psnr {
				t.Errorf("%s: %v: %v", extension, s, err)
			}
			if (extension != "pfm") != bytes.Equal(got.Profile, p.Profile) {
				t.Errorf("%s: the profile has %d bytes", extension, len(got.Profile))
			}
			if r := got.Resolution; extension != "pfm" && math.Abs(r.X-300)+math.Abs(r.Y-150) > 0.05 {
				t.Errorf("%s: the resolution is %v", extension, r)
			}
			if (extension == "png" || extension == "jpg") && math.Abs(got.Gamma-2.2) > 1e-3 {
				t.Errorf("%s: the gamma is %v", extension, got.Gamma)
			}
		}
	}
}

func TestAProfileForOtherSamplesIsDropped(t *testing.T) {
	if got := decoded(t, encoded(t, "png", profiled(testimages.Photo(2, 2, 1), "CMYK", 200))); got.Profile != nil {
		t.Error("it was kept")
	}
}

func TestPFMAsOthersWriteIt(t *testing.T) {
	want := &floatimage.Image{Pix: []float32{float32(math.Inf(1)), 2}, Stride: 1, Channels: 1, Rect: image.Rect(0, 0, 1, 2)}
	const little, big = "\x00\x00\x00\x40\x00\x00\x80\x7f", "\x40\x00\x00\x00\x7f\x80\x00\x00" // bottom row first
	for _, file := range []string{"Pf\n1 2\n-1.0\n" + little, "Pf\r\n1 2\r\n-0.0039\r\n" + little, "Pf 1\n2 1\n" + big, "Pf\n1 2\n1\n" + big + "\n"} {
		if got := decoded(t, []byte(file)).Image; !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v", file, got)
		}
	}
}

// newDirectory returns a TIFF directory of pairs of tags and short values, and the data behind it.
func newDirectory(data string, entries ...int) []byte {
	file := binary.LittleEndian.AppendUint32([]byte("II*\x00"), uint32(8+len(data)))
	file = binary.LittleEndian.AppendUint16(append(file, data...), uint16(len(entries)/2))
	for pair := range slices.Chunk(entries, 2) {
		file, _ = binary.Append(file, binary.LittleEndian, []uint16{uint16(pair[0]), 3, 1, 0, uint16(pair[1]), 0})
	}
	return append(file, 0, 0, 0, 0)
}

func withChunk(png []byte, name, body string) []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), name+body...)
	return slices.Insert(slices.Clone(png), 33, binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))...)
}

func TestPicturesAreTurnedUpright(t *testing.T) {
	stored := Picture{Image: &image.Gray{Pix: []byte("abcdef"), Stride: 3, Rect: image.Rect(0, 0, 3, 2)}}
	png := encoded(t, "png", stored)
	for value, want := range []string{1: "abcdef", "cbafed", "fedcba", "defabc", "adbecf", "daebfc", "fcebda", "cfbead", "abcdef"}[1:] {
		exif := newDirectory("", tagOrientation, value+1)
		for name, file := range map[string][]byte{
			"eXIf":     withChunk(png, "eXIf", string(exif)),
			"prefixed": withChunk(png, "eXIf", exifPrefix+string(exif)),
			"text":     withChunk(png, "tEXt", fmt.Sprintf("Raw profile type exif\x00\nexif\n  %d\n%x\n", len(exif), exif)),
			"TIFF":     newDirectory("abcdef", 256, 3, 257, 2, 258, 8, 259, 1, 262, 1, 273, 8, tagOrientation, value+1, 278, 2, 279, 6),
		} {
			if got := string(decoded(t, file).Image.(*image.Gray).Pix); got != want {
				t.Errorf("%s with orientation %d gives %s, want %s", name, value+1, got, want)
			}
		}
	}
	exif := exifPrefix + string(newDirectory("", tagOrientation, 6))
	jpeg := slices.Insert(encoded(t, "jpeg", stored), 2, append([]byte{0xff, 0xe1, 0, byte(len(exif) + 2)}, exif...)...)
	if got := decoded(t, jpeg).Image.Bounds(); got != image.Rect(0, 0, 2, 3) {
		t.Errorf("JPEG gives %v", got)
	}
}

func TestAFaxFollowsItsPhotometricTag(t *testing.T) {
	// One row of Group 4 that repeats the imaginary row above, which is all zeros.
	for photometric, want := range []byte{255, 0} {
		file := newDirectory("\x80\x08\x00\x80", 256, 8, 257, 1, 258, 1, 259, 4, 262, photometric, 273, 8, 278, 1, 279, 4)
		if got := decoded(t, file).Image.(*image.Gray).Pix[0]; got != want {
			t.Errorf("photometric %d gives %d, want %d", photometric, got, want)
		}
	}
}

func TestAGIFsFirstFrameKeepsItsPlace(t *testing.T) {
	palette := color.Palette{color.White}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &gif.GIF{
		Image: []*image.Paletted{image.NewPaletted(image.Rect(2, 1, 3, 2), palette)}, Delay: []int{0},
		Config: image.Config{ColorModel: palette, Width: 5, Height: 4},
	}); err != nil {
		t.Fatal(err)
	}
	if got := decoded(t, file.Bytes()).Image; got.Bounds() != image.Rect(0, 0, 5, 4) || got.At(2, 1) != (color.NRGBA{255, 255, 255, 255}) {
		t.Errorf("got %v", got)
	}
}

func TestBadFilesNameTheFileAndTheCause(t *testing.T) {
	png := encoded(t, "png", Picture{Image: testimages.Photo(30, 30, 1)})
	for data, want := range map[string]string{
		"":                       "empty",
		"hello":                  "not a PNG",
		string(png[:len(png)/2]): "this PNG file is cut short",
		"Pf\n9 9\n-1\nabc":       "unexpected EOF",
		"PF\n90000 90000\n-1\n":  "the limit is 500 megapixels",
		"P5\n90000 90000\n255\n": "the limit is 500 megapixels",
		"P5\n2000000 1\n255\n":   "a side",
		string(newDirectory("abc", 256, 1, 257, 1, 258, 8, 262, 2, 273, 8, tagSamples, 3, 279, 1, tagPlanar, 2)): "TIFF with separate planes is not read",
		"P2 1 1 9 10":              "a sample is 10",
		"P6 9 9 255 abc":           "cut short",
		"\x00\x00\x00\x18ftypheic": "HEIF files are not read; convert it with ImageMagick: magick ",
		string(newDirectory("abcd", 256, 1, 257, 1, 258, 32, 262, 1, 273, 8, 279, 4, tagSampleFormat, 3)): "bad-converted.pfm",
	} {
		path := filepath.Join(t.TempDir(), "bad.png")
		if err := os.WriteFile(path, []byte(data), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSavingRefusesToLoseData(t *testing.T) {
	pixel := image.Rect(0, 0, 1, 1)
	for name, img := range map[string]image.Image{
		"clear.jpg": image.NewNRGBA(pixel), "far.png": &floatimage.Image{Pix: []float32{80}, Stride: 1, Channels: 1, Rect: pixel}, "a.xyz": image.NewGray(pixel),
	} {
		folder := t.TempDir()
		err := Save(filepath.Join(folder, name), Picture{Image: img})
		if left, _ := os.ReadDir(folder); err == nil || len(left) > 0 {
			t.Errorf("%s: left %v: %v", name, left, err)
		}
	}
}

func TestMetadataAsOthersWriteIt(t *testing.T) {
	png := encoded(t, "png", Picture{Image: image.NewGray(image.Rect(0, 0, 3, 2))})
	png = withChunk(withChunk(png, "gAMA", "\x00\x00\xc3\x50"), "sRGB", "\x01") // 50000
	png = withChunk(png, "pHYs", "\x00\x00\x27\x10\x00\x00\x13\x88\x01")        // 10000 and 5000 a metre
	p := decoded(t, withChunk(png, "eXIf", string(newDirectory("", tagOrientation, 6))))
	if r := p.Resolution; p.Gamma != 2 || math.Abs(r.X-127)+math.Abs(r.Y-254) > 1e-9 {
		t.Errorf("got %+v", p.Metadata)
	}
	for format, wants := range map[string][]string{
		"png":  {"gAMA\x00\x00\xc3\x50", "sRGB\x01", "pHYs\x00\x00\x13\x88\x00\x00\x27\x10\x01"},
		"jpeg": {"JFIF\x00\x01\x02\x01\x00\x7f\x00\xfe"},
	} {
		for _, want := range wants {
			if !bytes.Contains(encoded(t, format, p), []byte(want)) {
				t.Errorf("the %s has no %q", format, want)
			}
		}
	}
	for _, format := range Formats() {
		if got := decoded(t, encoded(t, format, Picture{Image: p.Image})).Metadata; got.Gamma != 0 || got.Resolution != (Resolution{}) {
			t.Errorf("%s makes up %+v", format, got)
		}
	}
}

// animatedWebP returns a 4×3 animation whose frames are one clear lossless pixel at (2, 0).
func animatedWebP(frames int) []byte {
	const pixel = "VP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	body := "WEBPVP8X\x0a\x00\x00\x00\x12\x00\x00\x00\x03\x00\x00\x02\x00\x00ANIM\x06\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
		strings.Repeat("ANMF\x26\x00\x00\x00\x01"+strings.Repeat("\x00", 15)+pixel, frames)
	return append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(body))), body...)
}

func TestFurtherPagesAreNoticed(t *testing.T) {
	for pages := 1; pages <= 2; pages++ {
		var animation bytes.Buffer
		frame := image.NewPaletted(image.Rect(0, 0, 4, 3), color.Palette{color.White, color.Black})
		if err := gif.EncodeAll(&animation, &gif.GIF{Image: slices.Repeat([]*image.Paletted{frame}, pages), Delay: make([]int, pages)}); err != nil {
			t.Fatal(err)
		}
		// The second directory is a page, or else a thumbnail.
		tiff := newDirectory("abcdefghijkl", 256, 4, 257, 3, 258, 8, 259, 1, 262, 1, 273, 8, 278, 3, 279, 12)
		binary.LittleEndian.PutUint32(tiff[len(tiff)-4:], uint32(len(tiff)))
		for name, file := range map[string][]byte{
			"GIF": animation.Bytes(), "WebP": animatedWebP(pages), "TIFF": append(tiff, newDirectory("", tagSubfile, 2-pages)[8:]...),
			"PNG": withChunk(encoded(t, "png", Picture{Image: frame}), "acTL", fmt.Sprintf("\x00\x00\x00%c\x00\x00\x00\x00", pages)),
			"PGM": bytes.Repeat([]byte("P5 4 3 255 abcdefghijkl"), pages),
		} {
			if got := decoded(t, file); got.More != (pages > 1) || got.Image.Bounds() != frame.Rect {
				t.Errorf("%s of %d pages: %v, and More is %v", name, pages, got.Image.Bounds(), got.More)
			}
		}
	}
}

func TestNetpbm(t *testing.T) {
	for _, c := range []struct{ file, picture, measured string }{
		{"P1 # a comment\n3 1\n01\n0", "\xff\x00\xff", ""},
		{"P4 3 2\n\x40\x80", "\xff\x00\xff\x00\xff\xff", ""},
		{"P2 2 1 15\n1\n15\n", "\x11\xff", "\x01\x0f"},
		{"P5 2 1 255\n\n ", "\n ", ""}, // samples that look like white space
		{"P5\r\n2 1\r\n255\r\nab", "ab", ""},
		{"P5 2 1 1023\n\x00\x01\x03\xff", "\x00\x40\xff\xff", "\x00\x01\x03\xff"},
		{"P3 1 1 65535 1 256 513", "\x00\x01\x01\x00\x02\x01\xff\xff", ""},
		{"P6 1 1 255 abc", "abc\xff", ""},
		{"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 65535\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nabcd", "abababcd", ""},
	} {
		for measured, want := range map[bool]string{false: c.picture, true: cmp.Or(c.measured, c.picture)} {
			p, err := Decoder{Measured: measured}.Decode(strings.NewReader(c.file))
			if err != nil {
				t.Fatalf("%q: %v", c.file, err)
			}
			if got := reflect.ValueOf(p.Image).Elem().FieldByName("Pix").Bytes(); string(got) != want {
				t.Errorf("%q, measured %v: got %q, want %q", c.file, measured, got, want)
			}
		}
	}
	for file, want := range map[string]string{"P6 1 1 255 abc": "netpbm", "Pf 1 1 1 abcd": "pfm"} {
		if _, format, err := image.Decode(strings.NewReader(file)); err != nil || format != want {
			t.Errorf("image.Decode gives %q: %v", format, err)
		}
	}
}

// The files are from libjpeg-turbo: cjpeg with the -sample in their names, then djpeg.
func TestSubsampledJPEGsDecodeAsInLibjpeg(t *testing.T) {
	for _, name := range []string{"2x2", "2x1", "1x2", "2x2-rgb", "2x2,2x1,1x2"} {
		got, err := Open("testdata/" + name + ".jpg")
		want, err2 := Open("testdata/" + name + ".png")
		if err := cmp.Or(err, err2); err != nil {
			t.Fatal(err)
		}
		// The inverse DCTs round differently. Repeated samples would score under 32 dB.
		if s, err := score.Compare(got.Image, want.Image, score.Options{}); err != nil || *s.PSNR < 48 {
			t.Errorf("%s: %v: %v", name, s, err)
		}
	}
}

func TestLimitsComeBeforeTheRestIsRead(t *testing.T) {
	file := io.MultiReader(strings.NewReader("P5 1000 1000 255 "+strings.Repeat("a", 1<<17)), iotest.ErrReader(errors.New("read too far")))
	if _, err := (Decoder{MaxPixels: 999999}).Decode(file); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestJPEGQualityAndDeepGrey(t *testing.T) {
	deep := image.NewGray16(image.Rect(0, 0, 64, 64))
	draw.Draw(deep, deep.Rect, testimages.GreyPhoto(64, 64, 1), image.Point{}, draw.Src)
	var low bytes.Buffer
	if err := (Encoder{Quality: 20}).Encode(&low, "jpg", Picture{Image: deep}); err != nil {
		t.Fatal(err)
	}
	if _, grey := decoded(t, low.Bytes()).Image.(*image.Gray); !grey || low.Len() >= len(encoded(t, "jpg", Picture{Image: deep})) {
		t.Errorf("grey %v, %d bytes", grey, low.Len())
	}
}

// The fuzz targets cover the parsers that are ours, without the net that Decode spreads under all.

func FuzzMetadata(f *testing.F) {
	for _, format := range []string{"png", "jpeg", "tiff"} {
		f.Add(encoded(f, format, profiled(testimages.Photo(2, 2, 1), "RGB ", 128)))
	}
	f.Add([]byte("RIFF\x00\x00\x00\x00WEBPICCP\x01\x00\x00\x00a\x00EXIF\x1a\x00\x00\x00" + string(newDirectory("", 274, 3))))
	f.Add(animatedWebP(2))
	f.Add([]byte("GIF89a\x01\x00\x01\x00\x80\x00\x00abcdef\x21\xf9\x01a\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x01a\x00,"))
	pixel := image.NewGray(image.Rect(0, 0, 1, 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, c := range codecs {
			var h header
			if c.scan != nil {
				c.scan(&h, data)
			}
			if len(h.frame) > frameHeaderSize {
				stillWebP(h.frame)
			}
			// Whatever was read, a file that carries it is sound.
			if h.Gamma > 0 || h.Resolution.known() || len(h.Profile) > 0 {
				decoded(t, encoded(t, "jpeg", Picture{Image: pixel, Metadata: h.Metadata}))
			}
		}
	})
}

func FuzzPFMAndNetpbm(f *testing.F) {
	f.Add(encoded(f, "pfm", Picture{Image: testimages.Photo(2, 2, 1)}))
	for _, file := range []string{"Pf\r\n1 1\r\n1\r\nabcd", "P1 2 1 01", "P3 1 1 999 1 2 3", "P4 3 1\na", "P5 1 1 #\n999 \x01a", "P7 WIDTH 1 HEIGHT 1 DEPTH 2 MAXVAL 255 ENDHDR\nab"} {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c := identify(data)
		if c != codecOf("pfm") && c != codecOf("pnm") {
			return
		}
		config, err := c.config(bytes.NewReader(data))
		if size := image.Pt(config.Width, config.Height); err == nil && (Decoder{}).checkSize(size) == nil {
			if img, err := c.decode(data, new(header)); err == nil && (img.Bounds().Size() != size || size.X*size.Y > 8*len(data)) {
				t.Errorf("%d bytes gave %v", len(data), img.Bounds())
			}
		}
	})
}
