package cli

import (
	"image"
	"path/filepath"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.com/ssvr.git/internal/depthview"
)

// comparison shows a source beside its result. Depth maps are drawn on the result's scale.
func comparison(before, after image.Image, depthBefore, depthAfter bool, models []string) image.Image {
	if depthAfter {
		low, high := depthview.Range(after)
		if after = depthview.Shade(after, low, high); depthBefore {
			before = depthview.Shade(before, low, high)
		}
	}
	var names []string
	for _, model := range models {
		names = append(names, filepath.Base(model))
	}
	return sideBySide([]image.Image{before, after}, "before", "after: "+strings.Join(names, ", "))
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
