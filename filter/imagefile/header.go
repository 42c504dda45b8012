package imagefile

import "image"

// A header is what is known of a file besides its pixels, and what the decoders do not tell.
// Like viewers, we pass over what is damaged in it.
type header struct {
	Metadata
	size        image.Point
	orientation int    // EXIF's
	more        bool   // frames or pages
	measured    bool   // see Decoder.Measured
	unread      string // a feature that explains a failure better than the decoder does

	exif        bool          // whether EXIF has been read; only the first counts
	float       bool          // TIFF: floating-point samples
	invertedFax bool          // TIFF: see decodeTIFF
	sampling    []image.Point // JPEG: each component's sampling factors
	frame       []byte        // WebP: the first frame of an animation
}

const inch = 0.0254 // metres

// cut splits data after n bytes, or at its end.
func cut(data []byte, n uint32) (head, tail []byte) {
	at := min(uint64(n), uint64(len(data)))
	return data[:at], data[at:]
}

// setResolution takes pixels per unit, for a unit of the given inches; 0 means that there is
// none. The first resolution with a unit stands, unless it is the 72 dpi that writers fill in.
func (h *header) setResolution(x, y, inches float64) {
	switch stands := h.Resolution.known() && !h.Resolution.Relative && h.Resolution != (Resolution{X: 72, Y: 72}); {
	case stands || !(x > 0 && y > 0):
	case inches > 0:
		h.Resolution = Resolution{X: x / inches, Y: y / inches}
	case x != y:
		h.Resolution = Resolution{x, y, true}
	}
}
