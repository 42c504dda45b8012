package imagefile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/testimages"
)

func encoded(t testing.TB, format string, p Picture) []byte {
	var file bytes.Buffer
	if err := Encode(&file, format, p); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func decoded(t testing.TB, data []byte) Picture {
	p, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newProfile(space string, size int) []byte {
	profile := testimages.GreyPhoto(size, 1, 1).Pix
	binary.BigEndian.PutUint32(profile, uint32(size))
	copy(profile[16:], space)
	return profile
}

func TestSavedPicturesOpenAgain(t *testing.T) {
	for _, p := range []Picture{{testimages.Photo(40, 30, 1), newProfile("RGB ", 70000)}, {testimages.GreyPhoto(40, 30, 1), newProfile("GRAY", 200)}} {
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
		}
	}
}

func TestAProfileForOtherSamplesIsDropped(t *testing.T) {
	if got := decoded(t, encoded(t, "png", Picture{testimages.Photo(2, 2, 1), newProfile("CMYK", 200)})); got.Profile != nil {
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

// directory returns a TIFF directory of pairs of tags and short values, and the data behind it.
func directory(data string, entries ...int) []byte {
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
		exif := directory("", tagOrientation, value+1)
		for name, file := range map[string][]byte{
			"eXIf":     withChunk(png, "eXIf", string(exif)),
			"prefixed": withChunk(png, "eXIf", exifPrefix+string(exif)),
			"text":     withChunk(png, "tEXt", fmt.Sprintf("Raw profile type exif\x00\nexif\n  %d\n%x\n", len(exif), exif)),
			"TIFF":     directory("abcdef", 256, 3, 257, 2, 258, 8, 259, 1, 262, 1, 273, 8, tagOrientation, value+1, 278, 2, 279, 6),
		} {
			if got := string(decoded(t, file).Image.(*image.Gray).Pix); got != want {
				t.Errorf("%s with orientation %d gives %s, want %s", name, value+1, got, want)
			}
		}
	}
	exif := exifPrefix + string(directory("", tagOrientation, 6))
	jpeg := slices.Insert(encoded(t, "jpeg", stored), 2, append([]byte{0xff, 0xe1, 0, byte(len(exif) + 2)}, exif...)...)
	if got := decoded(t, jpeg).Image.Bounds(); got != image.Rect(0, 0, 2, 3) {
		t.Errorf("JPEG gives %v", got)
	}
}

func TestAFaxFollowsItsPhotometricTag(t *testing.T) {
	// One row of Group 4 that repeats the imaginary row above, which is all zeros.
	for photometric, want := range []byte{255, 0} {
		file := directory("\x80\x08\x00\x80", 256, 8, 257, 1, 258, 1, 259, 4, 262, photometric, 273, 8, 278, 1, 279, 4)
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
		string(png[:len(png)/2]): "cannot read this PNG file",
		"Pf\n9 9\n-1\nabc":       "unexpected EOF",
		"PF\n90000 90000\n-1\n":  "the limits",
		"P5\n90000 90000\n255\n": "the limits",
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

// FuzzParsers covers the parsers that are ours, without the net that Decode spreads under all.
func FuzzParsers(f *testing.F) {
	for _, format := range []string{"png", "jpeg", "tiff", "pfm"} {
		f.Add(encoded(f, format, Picture{testimages.Photo(2, 2, 1), newProfile("RGB ", 128)}))
	}
	f.Add([]byte("RIFF\x00\x00\x00\x00WEBPICCP\x01\x00\x00\x00a\x00EXIF\x1a\x00\x00\x00" + string(directory("", 274, 3))))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, read := range []func(*metadata, []byte){(*metadata).readPNG, (*metadata).readJPEG, (*metadata).readWebP, (*metadata).readTIFF} {
			read(new(metadata), data)
		}
		if img, err := decodePFM(bytes.NewReader(data)); err == nil && 4*len(img.(*floatimage.Image).Pix) > len(data) {
			t.Errorf("%d bytes gave %v", len(data), img.Bounds())
		}
	})
}
