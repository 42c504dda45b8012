package cli

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/depthview"
)

func depthFlags() []cli.Flag {
	return []cli.Flag{
		&cli.Float64Flag{Name: "unknown", Usage: "pixels of a depth map that hold `VALUE` are unknown", DefaultText: "0"},
		&cli.Float64Flag{Name: "scale", Value: 256, Usage: "in PNG and TIFF, store disparities and other floating-point depths times `S`", Action: within("scale", 1e-6, 1e6)},
		switchFlag("preview", "write a depth map in colour, from blue at its least value to yellow at its greatest"),
	}
}

func (a *application) checkDepthOptions() error {
	c, depth := a.c, outputOf(a.chain) == recipe.Depth
	switch {
	case c.IsSet("unknown") && !a.chain[0].Model().Recipe.Sparse:
		return errors.New("--unknown is for models that take a depth map, such as depth")
	case !depth && (c.Bool("preview") || c.IsSet("scale")):
		return errors.New("--preview and --scale are for models that give depth maps")
	case c.Bool("preview") && (c.Bool("compare") || c.IsSet("scale") || a.to.inPlace() || a.to.format == "pfm"):
		return errors.New("--preview does not go with --compare, --scale, --in-place or PFM")
	case depth && a.to.format == "jpeg" && !c.Bool("preview") && !c.Bool("compare"):
		return errors.New("JPEG would spoil a depth map's values; write png, tiff or pfm, or give --preview")
	}
	return nil
}

// unknown returns the value that --unknown names, or nil.
func (a *application) unknown() *float64 {
	if !a.c.IsSet("unknown") {
		return nil
	}
	return new(a.c.Float64("unknown"))
}

// storeDepth returns a depth map as it is to be written.
func (a *application) storeDepth(img image.Image, result *applied) (image.Image, error) {
	floats, float := img.(*floatimage.Image)
	switch {
	case a.c.Bool("preview"):
		return depthview.Colour(img), nil
	case float && a.to.format != "" && a.to.format != "pfm":
		result.Scale = a.c.Float64("scale")
		return sixteenBits(floats, result)
	case a.c.IsSet("scale"):
		return nil, errors.New("--scale is for floating-point results that are written as png or tiff")
	}
	return img, nil
}

// sixteenBits scales a dense map to integers, none of which is 0, since that would mean unknown. It
// lets a hundredth of the pixels lie out of range, as stray matches do.
func sixteenBits(floats *floatimage.Image, result *applied) (image.Image, error) {
	out, outside := image.NewGray16(floats.Rect), 0
	depthview.Each(floats, func(x, y int, v float64) {
		if v = math.Round(v * result.Scale); v < 0 || v > math.MaxUint16 {
			outside++
		}
		out.SetGray16(x, y, color.Gray16{Y: uint16(min(max(v, 1), math.MaxUint16))})
	})
	if outside == 0 {
		return out, nil
	}
	low, high := depthview.Range(floats)
	problem := fmt.Sprintf("the values run from %.4g to %.4g, and 16 bits at a scale of %g hold 0 to %.5g", low, high, result.Scale, math.MaxUint16/result.Scale)
	if 100*outside > floats.Rect.Dx()*floats.Rect.Dy() {
		return nil, fmt.Errorf("%s; write pfm, or change --scale", problem)
	}
	result.Warnings = append(result.Warnings, fmt.Sprintf("%s: %s, so %d pixels were clipped", result.Input, problem, outside))
	return out, nil
}
