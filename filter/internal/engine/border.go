package engine

import (
	"image"

	"example.com/ssvr.git/filter/internal/pixels"
)

// loader returns a node that fetches the part of its rectangle that lies within the
// image, and mirrors the rest from that.
func loader(layers int, fetch func(j *Job, dst []Plane, r image.Rectangle)) *node {
	return &node{layers: layers, mirrored: true, fill: func(t *tile, dst Plane, x, y int, _ []Plane) {
		w, h := dst.W, dst.H/layers
		inside := image.Rect(x, y, x+w, y+h).Intersect(image.Rect(0, 0, t.job.w, t.job.h))
		at := inside.Sub(image.Pt(x, y))
		t.views = t.views[:0]
		for layer := range layers {
			t.views = append(t.views, part(dst.View(0, layer*h, w, h), at))
		}
		fetch(t.job, t.views, inside)
		for layer := range layers {
			p := dst.View(0, layer*h, w, h)
			for _, columns := range [2][2]int{{0, at.Min.X}, {at.Max.X, w}} {
				for to := columns[0]; to < columns[1]; to++ {
					from := pixels.Mirror(x+to, t.job.w) - x
					for row := at.Min.Y * p.Stride; row < at.Max.Y*p.Stride; row += p.Stride {
						p.Pix[row+to] = p.Pix[row+from]
					}
				}
			}
			for _, rows := range [2][2]int{{0, at.Min.Y}, {at.Max.Y, h}} {
				for to := rows[0]; to < rows[1]; to++ {
					copy(p.Row(to), p.Row(pixels.Mirror(y+to, t.job.h)-y))
				}
			}
		}
	}}
}
