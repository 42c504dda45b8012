package cli

import (
	"image"
	"image/color"
	"math"
	"path/filepath"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.com/ssvr.git/filter/floatimage"
)

// comparison shows a source beside its result. Depth maps are drawn on the result's scale.
func comparison(before, after image.Image, depthBefore, depthAfter bool, models []string) image.Image {
	if depthAfter {
		near, far := depthRange(after)
		if after = shade(after, near, far); depthBefore {
			before = shade(before, near, far)
		}
	}
	var names []string
	for _, model := range models {
		names = append(names, filepath.Base(model))
	}
	return sideBySide([]image.Image{before, after}, "before", "after: "+strings.Join(names, ", "))
}

// eachDepth visits the known pixels of a depth map.
func eachDepth(img image.Image, visit func(x, y int, v float64)) {
	floats, _ := img.(*floatimage.Image)
	for y := img.Bounds().Min.Y; y < img.Bounds().Max.Y; y++ {
		for x := img.Bounds().Min.X; x < img.Bounds().Max.X; x++ {
			if floats != nil {
				if v := float64(floats.Pix[floats.PixOffset(x, y)]); math.Abs(v) <= math.MaxFloat32 {
					visit(x, y, v)
				}
			} else if v, _, _, _ := img.At(x, y).RGBA(); v > 0 {
				visit(x, y, float64(v)/0xffff)
			}
		}
	}
}

// shade spreads a range of depths from dark grey to white, and leaves unknown pixels black.
func shade(depth image.Image, low, high float64) *image.Gray {
	const darkest = 40
	out := image.NewGray(depth.Bounds())
	eachDepth(depth, func(x, y int, v float64) {
		share := 1.0
		if high > low {
			share = min(max((v-low)/(high-low), 0), 1)
		}
		out.SetGray(x, y, color.Gray{Y: uint8(darkest + share*(255-darkest))})
	})
	return out
}

// sideBySide lays out pictures at the size of the last, each under its label. The lettering grows
// with the pictures, so that it can be read when the whole sheet is on a screen.
func sideBySide(pictures []image.Image, labels ...string) image.Image {
	face, size := basicfont.Face7x13, pictures[len(pictures)-1].Bounds().Size()
	zoom := max(size.X/400, 1)
	gap, header, column := 8*zoom, 24*zoom, size.X
	for _, label := range labels {
		column = max(column, zoom*font.MeasureString(face, label).Ceil())
	}
	sheet := image.NewRGBA(image.Rect(0, 0, gap+len(pictures)*(column+gap), header+size.Y+gap))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for i, picture := range pictures {
		at := image.Pt(gap+i*(column+gap), header)
		if box := (image.Rectangle{at, at.Add(size)}); picture.Bounds().Size() == size {
			draw.Draw(sheet, box, picture, picture.Bounds().Min, draw.Over)
		} else {
			draw.NearestNeighbor.Scale(sheet, box, picture, picture.Bounds(), draw.Over, nil)
		}
		label := image.NewRGBA(image.Rect(0, 0, column/zoom, header/zoom))
		(&font.Drawer{Dst: label, Src: image.Black, Face: face, Dot: fixed.P(0, (header-gap)/zoom)}).DrawString(labels[i])
		draw.NearestNeighbor.Scale(sheet, image.Rect(at.X, 0, at.X+column/zoom*zoom, header), label, label.Rect, draw.Over, nil)
	}
	return sheet
}
