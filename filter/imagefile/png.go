package imagefile

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"example.com/ssvr.git/internal/parallel"
)

// image/png takes many times as long as filtering does: it tries five predictors on every row, and
// deflates on one thread. This encoder keeps one predictor for a strip of rows, and deflates
// strips side by side. Their size is fixed, so the file does not depend on the threads.
const stripBytes = 1 << 19

// A strip is deflated at these levels in turn, as long as each saves a third, and the shortest result
// is kept. A photo often has no matches worth their cost, and level 6 stores noise as it is. Level 7
// is slow on photos, but much the best on drawings.
var deflateLevels = [...]int{flate.HuffmanOnly, 6, 7}

func appendChunk(file []byte, name string, body []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(body)))
	start := len(file)
	file = append(append(file, name...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

func (e Encoder) png(w io.Writer, p Picture) error {
	lines, err := newScanlines(p, e.Bilevel)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	write := func(data []byte) {
		if _, err := w.Write(data); err != nil {
			fail(err)
		}
	}
	write(pngStart(lines, p.Metadata))

	rows := max(stripBytes/lines.length, 1)
	workers := sync.Pool{New: func() any { return newStripEncoder(lines) }}
	checksum := adler32.Checksum(nil)
	_ = parallel.Ordered(ctx, e.Threads, (lines.h+rows-1)/rows, func(i int) (strip, error) { // only ctx can fail
		worker := workers.Get().(*stripEncoder)
		defer workers.Put(worker)
		return worker.encode(i*rows, min((i+1)*rows, lines.h)), nil
	}, func(_ int, s strip) {
		write(s.chunk)
		checksum = joinAdler(checksum, s.checksum, s.length)
	})
	write(appendChunk(appendChunk(nil, "IDAT", binary.BigEndian.AppendUint32(nil, checksum)), "IEND", nil))
	return context.Cause(ctx)
}

// A strip is an IDAT chunk, with the length and the Adler-32 of what it inflates to.
type strip struct {
	chunk    []byte
	length   int
	checksum uint32
}

// joinAdler returns the Adler-32 of two texts in a row, from their own and the second's length.
func joinAdler(first, second uint32, length int) uint32 {
	const modulus = 65521
	sum := uint64(first&0xffff) + modulus - 1
	low := (sum + uint64(second&0xffff)) % modulus
	high := (uint64(first>>16) + uint64(second>>16) + uint64(length)*sum) % modulus
	return uint32(high<<16 | low)
}

// A stripEncoder is one worker's scratch.
type stripEncoder struct {
	lines      *scanlines
	deflaters  [len(deflateLevels)]*flate.Writer
	deflated   [len(deflateLevels)]bytes.Buffer
	above, row []byte // each behind one pixel of zeros
	residuals  []byte
}

func newStripEncoder(lines *scanlines) *stripEncoder {
	padded := lines.step + lines.length
	return &stripEncoder{lines: lines, above: make([]byte, padded), row: make([]byte, padded)}
}

// advance makes row y the current one, and the one that was current the one above.
func (e *stripEncoder) advance(y int) {
	if e.above, e.row = e.row, e.above; y < 0 {
		clear(e.row)
		return
	}
	e.lines.pack(e.row[e.lines.step:], y)
}

func (e *stripEncoder) encode(top, bottom int) strip {
	stride := 1 + e.lines.length
	if size := (bottom - top) * stride; cap(e.residuals) < size {
		e.residuals = make([]byte, size)
	}
	residuals, predictor := e.residuals[:(bottom-top)*stride], e.choose(top, bottom)
	e.advance(top - 1)
	for y := top; y < bottom; y++ {
		e.advance(y)
		line := residuals[(y-top)*stride:][:stride]
		line[0] = predictor
		subtractPrediction(line[1:], e.row, e.above, predictor)
	}
	return strip{appendChunk(nil, "IDAT", e.deflate(residuals, top == 0, bottom == e.lines.h)), len(residuals), adler32.Checksum(residuals)}
}

// deflate returns a strip's part of the zlib stream, which lasts until the next call.
func (e *stripEncoder) deflate(residuals []byte, first, last bool) (shortest []byte) {
	for i, level := range deflateLevels {
		if e.deflaters[i] == nil {
			e.deflaters[i], _ = flate.NewWriter(nil, level) // the level is valid
		}
		w, out := e.deflaters[i], &e.deflated[i]
		if out.Reset(); first {
			out.WriteString("\x78\x9c") // zlib's header
		}
		w.Reset(out)
		w.Write(residuals) // a buffer takes every write
		if last {
			w.Close()
		} else {
			w.Flush() // ends on a whole byte, where the next strip can start
		}
		before := len(shortest)
		if i == 0 || out.Len() < before {
			shortest = out.Bytes()
		}
		if i > 0 && 3*out.Len() > 2*before {
			break
		}
	}
	return shortest
}

// choose returns the predictor that leaves the smallest residuals in a sample of the rows.
func (e *stripEncoder) choose(top, bottom int) (best byte) {
	const every = 32
	if e.lines.bits < 8 {
		return predictNone // as the PNG specification advises
	}
	var costs [predictPaeth + 1]int
	line := e.residuals[:e.lines.length]
	for y := top + min(every, bottom-top)/2; y < bottom; y += every {
		e.advance(y - 1)
		e.advance(y)
		for predictor := range costs {
			subtractPrediction(line, e.row, e.above, byte(predictor))
			for _, v := range line {
				costs[predictor] += abs(int(int8(v)))
			}
		}
	}
	for predictor, cost := range costs {
		if cost < costs[best] {
			best = byte(predictor)
		}
	}
	return best
}
