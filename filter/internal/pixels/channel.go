package pixels

import "example.com/ssvr.git/kernels"

// A Channel is a weighted sum of three planes, plus a bias.
type Channel struct {
	Weights [3]float32
	Bias    float32
}

// Channels are the named mixes of red, green and blue: themselves, JPEG's YCbCr,
// and the opponent axes, which are orthogonal and so keep white noise white.
var Channels = map[string]Channel{
	"r": {[3]float32{1, 0, 0}, 0},
	"g": {[3]float32{0, 1, 0}, 0},
	"b": {[3]float32{0, 0, 1}, 0},

	"y":  {[3]float32{0.299, 0.587, 0.114}, 0},
	"cb": {[3]float32{-0.168736, -0.331264, 0.5}, 0.5},
	"cr": {[3]float32{0.5, -0.418688, -0.081312}, 0.5},

	"l": {[3]float32{1.0 / 3, 1.0 / 3, 1.0 / 3}, 0},
	"u": {[3]float32{0.5, 0, -0.5}, 0.5},
	"v": {[3]float32{0.25, -0.5, 0.25}, 0.5},
}

// Chroma reports whether the channel is just its bias on a grey image. Every other
// channel is then the grey itself.
func (c Channel) Chroma() bool { return c.Bias != 0 }

// Mix sets dst to the channel of three planes, or of one grey plane.
func (c Channel) Mix(dst Plane, in []Plane) {
	switch {
	case len(in) == 3:
		kernels.Mix(dst, c.Bias, kernels.Scaled{Weight: c.Weights[0], Plane: in[0]},
			kernels.Scaled{Weight: c.Weights[1], Plane: in[1]}, kernels.Scaled{Weight: c.Weights[2], Plane: in[2]})
	case c.Chroma():
		dst.Fill(c.Bias)
	default:
		kernels.Copy(dst, in[0])
	}
}

// A Space is the channels that a model predicts.
type Space struct {
	Names []string
	Grey  int        // the channel that stands for a grey image
	toRGB [3]Channel // red, green and blue as mixes of Names
}

// Grey is the space of models with one output channel.
var Grey = Space{Names: []string{"y"}}

// Spaces are the colour spaces, by the names that recipes use.
var Spaces = map[string]Space{
	"rgb": {[]string{"r", "g", "b"}, 1, [3]Channel{Channels["r"], Channels["g"], Channels["b"]}},
	"ycbcr": {[]string{"y", "cb", "cr"}, 0, [3]Channel{
		{[3]float32{1, 0, 1.402}, -0.701},
		{[3]float32{1, -0.344136, -0.714136}, 0.529136},
		{[3]float32{1, 1.772, 0}, -0.886},
	}},
	"opponent": {[]string{"l", "u", "v"}, 0, [3]Channel{
		{[3]float32{1, 1, 2.0 / 3}, -5.0 / 6},
		{[3]float32{1, 0, -4.0 / 3}, 2.0 / 3},
		{[3]float32{1, -1, 2.0 / 3}, 1.0 / 6},
	}},
}

// Express rewrites a mix of red, green and blue as a mix of the space's channels.
func (s Space) Express(c Channel) Channel {
	out := Channel{Bias: c.Bias}
	for i, primary := range s.toRGB {
		out.Bias += c.Weights[i] * primary.Bias
		for j, w := range primary.Weights {
			out.Weights[j] += c.Weights[i] * w
		}
	}
	return out
}
