package engine

import (
	"image"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/kernels"
)

// loader returns a node that fetches the part of its rectangle that lies within the
// image, and mirrors the rest from that.
func loader(layers int, fetch func(j *Job, dst []Plane, r image.Rectangle)) *node {
	return &node{layers: layers, mirrored: true, fill: func(t *tile, dst Plane, x, y int, _ []Plane) {
		w, h := dst.W, dst.H/layers
		inside := image.Rect(x, y, x+w, y+h).Intersect(t.job.bounds())
		t.views = t.views[:0]
		for layer := range layers {
			t.views = append(t.views, part(dst.View(0, layer*h, w, h), inside.Sub(image.Pt(x, y))))
		}
		fetch(t.job, t.views, inside)
		for layer := range layers {
			t.job.reflect(dst.View(0, layer*h, w, h), x, y)
		}
	}}
}

// mirror returns a node that is a value within the image, and its mirror image outside. That
// spares the nodes before it the outside, which is most of their work on a small image.
func mirror(v value) *node {
	return &node{inputs: edges(reach{}, v), inPlace: true, mirrored: true, fill: func(t *tile, dst Plane, x, y int, in []Plane) {
		if inside := dst.View(max(-x, 0), max(-y, 0), in[0].W, in[0].H); &inside.Pix[0] != &in[0].Pix[0] {
			kernels.Copy(inside, in[0])
		}
		t.job.reflect(dst, x, y)
	}}
}

// reflect fills the part of a plane at (x, y) that lies outside the image from the part within.
func (j *Job) reflect(p Plane, x, y int) {
	at := image.Rect(0, 0, p.W, p.H).Intersect(j.bounds().Sub(image.Pt(x, y)))
	for _, columns := range [2][2]int{{0, at.Min.X}, {at.Max.X, p.W}} {
		for to := columns[0]; to < columns[1]; to++ {
			from := pixels.Mirror(x+to, j.w) - x
			for row := at.Min.Y * p.Stride; row < at.Max.Y*p.Stride; row += p.Stride {
				p.Pix[row+to] = p.Pix[row+from]
			}
		}
	}
	for _, rows := range [2][2]int{{0, at.Min.Y}, {at.Max.Y, p.H}} {
		for to := rows[0]; to < rows[1]; to++ {
			copy(p.Row(to), p.Row(pixels.Mirror(y+to, j.h)-y))
		}
	}
}
