package imagefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"
	"strings"
)

// Netpbm is read here because a depth map needs the numbers as they are stored, which the Go
// libraries do not give.
type netpbmFile struct {
	*bufio.Reader
	form                   byte // the digit after the P
	w, h, channels, maxval int
}

func (f *netpbmFile) plain() bool  { return f.form <= '3' }
func (f *netpbmFile) bitmap() bool { return f.form == '1' || f.form == '4' }

// word returns the next word, or at most limit bytes of it. It consumes the one separator that
// ends a whole word; a comment counts as one.
func (f *netpbmFile) word(limit int) (string, error) {
	var word []byte
	for comment := false; len(word) < limit; {
		b, err := f.ReadByte()
		if err != nil && len(word) == 0 {
			return "", io.ErrUnexpectedEOF
		}
		if comment = b == '#' || comment && b != '\n' && b != '\r'; comment && err == nil {
			continue
		}
		if err == nil && strings.IndexByte(" \t\n\v\f\r", b) < 0 {
			word = append(word, b)
		} else if len(word) > 0 {
			break
		}
	}
	return string(word), nil
}

func (f *netpbmFile) number(digits int) (int, error) {
	word, err := f.word(digits)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(word, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number", word)
	}
	return int(n), nil
}

const longestWord = 32

func readNetpbmHeader(r io.Reader) (*netpbmFile, error) {
	f := &netpbmFile{Reader: bufio.NewReader(r), channels: 1, maxval: 1}
	magic, err := f.word(2)
	if err != nil || len(magic) < 2 {
		return f, io.ErrUnexpectedEOF
	}
	if f.form = magic[1]; f.form == '3' || f.form == '6' {
		f.channels = 3
	}
	fields := []*int{&f.w, &f.h, &f.maxval}
	if f.bitmap() {
		fields = fields[:2]
	}
	if f.form == '7' {
		fields = nil
		for word := ""; word != "ENDHDR" && err == nil; {
			word, err = f.word(longestWord)
			if field := map[string]*int{"WIDTH": &f.w, "HEIGHT": &f.h, "DEPTH": &f.channels, "MAXVAL": &f.maxval}[word]; field != nil {
				*field, err = f.number(longestWord)
			} else if strings.HasPrefix(word, "CMYK") {
				err = errors.New("its tuples are CMYK, not grey or RGB")
			}
		}
	}
	for i := 0; i < len(fields) && err == nil; i++ {
		*fields[i], err = f.number(longestWord)
	}
	if err == nil && (f.maxval < 1 || f.maxval > 0xffff || f.channels < 1 || f.channels > 4) {
		err = fmt.Errorf("it has %d channels and a maxval of %d", f.channels, f.maxval)
	}
	return f, err
}

// newImage returns an image for the file's samples, and its bytes.
func (f *netpbmFile) newImage(bounds image.Rectangle) (image.Image, []byte) {
	switch deep := f.maxval > 0xff; {
	case f.channels == 1 && deep:
		m := image.NewGray16(bounds)
		return m, m.Pix
	case f.channels == 1:
		m := image.NewGray(bounds)
		return m, m.Pix
	case deep:
		m := image.NewNRGBA64(bounds)
		return m, m.Pix
	}
	m := image.NewNRGBA(bounds)
	return m, m.Pix
}

func configureNetpbm(r io.Reader) (image.Config, error) {
	f, err := readNetpbmHeader(r)
	empty, _ := f.newImage(image.Rectangle{})
	return image.Config{ColorModel: empty.ColorModel(), Width: f.w, Height: f.h}, err
}

// readRow fills row with samples. Raw is the size of a row that is not plain text.
func (f *netpbmFile) readRow(row []int, raw []byte) (err error) {
	if !f.plain() {
		if _, err := io.ReadFull(f, raw); err != nil {
			return io.ErrUnexpectedEOF
		}
	}
	for i := range row {
		switch {
		case f.form == '1':
			row[i], err = f.number(1) // no space is needed between bits
		case f.plain():
			row[i], err = f.number(longestWord)
		case f.bitmap():
			row[i] = int(raw[i/8] >> (7 - i%8) & 1)
		case f.maxval > 0xff:
			row[i] = int(raw[2*i])<<8 | int(raw[2*i+1])
		default:
			row[i] = int(raw[i])
		}
		if err != nil {
			return err
		}
		if row[i] > f.maxval {
			return fmt.Errorf("a sample is %d, and its maxval %d", row[i], f.maxval)
		}
	}
	return nil
}

func decodeNetpbm(data []byte, h *header) (image.Image, error) {
	f, err := readNetpbmHeader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	size, white := 1, 0xff // of a sample
	if f.maxval > 0xff {
		size, white = 2, 0xffff
	}
	row, raw := make([]int, f.w*f.channels), make([]byte, f.w*f.channels*size)
	if f.bitmap() {
		raw = raw[:(f.w+7)/8]
	}
	if int64(len(raw))*int64(f.h) > int64(len(data))*int64(size) {
		return nil, io.ErrUnexpectedEOF
	}
	// A header written with CR LF has one byte too many, which only the file's length gives away.
	if start := len(data) - len(raw)*f.h; !f.plain() && start >= 2 && string(data[start-2:start]) == "\r\n" && bytes.Contains(data[:start-2], []byte("\r\n")) {
		if next, _ := f.Peek(1); string(next) == "\n" {
			f.Discard(1)
		}
	}
	levels := make([]int, f.maxval+1)
	for v := range levels {
		switch {
		case f.bitmap():
			levels[v] = white * (1 - v)
		case h.measured && f.channels == 1:
			levels[v] = v
		default:
			levels[v] = int((int64(v)*int64(white) + int64(f.maxval/2)) / int64(f.maxval))
		}
	}
	// Which of the file's channels gives each of the image's; -1 is full alpha.
	layout := [][]int{1: {0}, 2: {0, 0, 0, 1}, 3: {0, 1, 2, -1}, 4: {0, 1, 2, 3}}[f.channels]
	img, pix := f.newImage(image.Rect(0, 0, f.w, f.h))
	at := 0
	for range f.h {
		if err := f.readRow(row, raw); err != nil {
			return nil, err
		}
		for x := 0; x < len(row); x += f.channels {
			for _, c := range layout {
				v := white
				if c >= 0 {
					v = levels[row[x+c]]
				}
				pix[at] = byte(v >> 8)
				pix[at+size-1] = byte(v)
				at += size
			}
		}
	}
	next, _ := f.word(2)
	h.more = next == "P"+string(f.form)
	return img, nil
}
