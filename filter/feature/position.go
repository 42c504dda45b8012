package feature

import (
	"context"
	"math"
	"slices"

	"example.com/ssvr.git/internal/registry"
)

func init() {
	Register(position{Axis: "radius"}, "global: where the pixel lies, from 0 to 1, along x or y, or from the centre to a corner; with a period, within each run of that many pixels")
}

type position struct {
	Axis   string `json:"axis"`
	Period int    `json:"period"`
}

func (position) Name() string { return "position" }
func (position) Inputs() int  { return 0 }

func (p position) Validate() error {
	if axes := []string{"x", "y", "radius"}; !slices.Contains(axes, p.Axis) {
		return registry.Unknown("axis", p.Axis, axes)
	}
	return within("period", p.Period, 0, 1<<20)
}

// along returns the place of each of n pixels.
func (p position) along(n int) []float32 {
	period, places := n, make([]float32, n)
	if p.Period > 0 {
		period = p.Period
	}
	for i := range places {
		places[i] = float32(i%period) / float32(max(period-1, 1))
	}
	return places
}

func (p position) Compute(ctx context.Context, dst Plane, _ []Plane, _ int) error {
	across := p.along(dst.W)
	for y, down := range p.along(dst.H) {
		for x, row := 0, dst.Row(y); x < len(row); x++ {
			switch p.Axis {
			case "x":
				row[x] = across[x]
			case "y":
				row[x] = down
			default:
				dx, dy := across[x]-0.5, down-0.5
				row[x] = float32(math.Sqrt(float64(2 * (dx*dx + dy*dy))))
			}
		}
	}
	return ctx.Err()
}
