package recipe

import "slices"

// The inputs that hold the rectified views from either side of a stereo recipe's source.
const (
	Left  = "left"
	Right = "right"
)

// MeasuresSource reports whether the source counts as a depth map, whose file must be read with its
// numbers as they are. That of a depth recipe does, unless it is one view beside [Left] or [Right].
func (r *Recipe) MeasuresSource() bool {
	inputs := r.AllInputs()
	return r.Output() == Depth && !slices.Contains(inputs, Left) && !slices.Contains(inputs, Right)
}
