package imagefile

import "encoding/binary"

// Metadata says how to show an image. The zero value says nothing.
type Metadata struct {
	// Profile is an ICC profile. It is written only with the kind of samples that it is for.
	Profile []byte
	// Gamma is the power that turns a sample into light, such as 2.2.
	Gamma      float64
	Resolution Resolution

	chunks []byte // PNG's other statements about colour, which pass from PNG to PNG
}

// A Resolution is pixels per inch, across and down. If it is Relative, only their ratio counts.
type Resolution struct {
	X, Y     float64
	Relative bool
}

// profileFor returns the profile if it is whole, and for grey or RGB samples as asked. One for
// CMYK, say, fits nothing once the file has been decoded.
func (m Metadata) profileFor(grey bool) []byte {
	space := map[bool]string{true: "GRAY", false: "RGB "}[grey]
	if p := m.Profile; len(p) >= 128 && int64(binary.BigEndian.Uint32(p)) <= int64(len(p)) && string(p[16:20]) == space {
		return p
	}
	return nil
}

func (r Resolution) known() bool { return r.X > 0 && r.Y > 0 }
