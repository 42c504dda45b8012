package main

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/image/draw"

	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/testimages"
)

// A scene is a left view, the view to its right, and their disparities in pixels, which are NaN where unknown.
type scene struct {
	views       [2]*image.RGBA
	disparities [2]*floatimage.Image
}

// readScenes reads Middlebury's third-size scenes. Mirrored, the right view of each is a left view too.
func readScenes(data string, except ...string) (scenes []scene, err error) {
	folders, err := os.ReadDir(filepath.Join(data, "stereo"))
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if slices.Contains(except, folder.Name()) {
			continue
		}
		var s scene
		for i, name := range []string{"view1", "view5", "disp1", "disp5"} {
			p, err := imagefile.Open(filepath.Join(data, "stereo", folder.Name(), name+".png"))
			if err != nil {
				return nil, err
			}
			picture := image.NewRGBA(p.Image.Bounds())
			draw.Draw(picture, picture.Rect, p.Image, image.Point{}, draw.Src)
			if i < 2 {
				s.views[i] = picture
				continue
			}
			d := floatimage.New(picture.Rect, 1)
			for j := range d.Pix {
				if d.Pix[j] = float32(picture.Pix[4*j]) / 3; d.Pix[j] == 0 {
					d.Pix[j] = unknown
				}
			}
			s.disparities[i-2] = d
		}
		scenes = append(scenes, s, s.mirrored())
	}
	return scenes, nil
}

var unknown = float32(math.NaN())

func (s scene) mirrored() (m scene) {
	for i, view := range s.views {
		w := view.Rect.Dx()
		m.views[1-i], m.disparities[1-i] = image.NewRGBA(view.Rect), floatimage.New(view.Rect, 1)
		for j, d := range s.disparities[i].Pix {
			to := j/w*w + w - 1 - j%w
			m.disparities[1-i].Pix[to] = d
			copy(m.views[1-i].Pix[4*to:][:4], view.Pix[4*j:])
		}
	}
	return m
}

// part returns a rectangle of a scene, scaled to a size.
func (s scene) part(r image.Rectangle, w, h int) (p scene) {
	for i := range s.views {
		p.views[i], p.disparities[i] = image.NewRGBA(image.Rect(0, 0, w, h)), floatimage.New(image.Rect(0, 0, w, h), 1)
		draw.CatmullRom.Scale(p.views[i], p.views[i].Rect, s.views[i], r, draw.Src, nil)
		for j := range p.disparities[i].Pix {
			at := s.disparities[i].PixOffset(r.Min.X+(2*(j%w)+1)*r.Dx()/(2*w), r.Min.Y+(2*(j/w)+1)*r.Dy()/(2*h))
			p.disparities[i].Pix[j] = s.disparities[i].Pix[at] * float32(w) / float32(r.Dx())
		}
	}
	return p
}

// cover pastes thin and thick shapes, cut from another scene, in front of this one.
// The training scenes are far plainer than most, with few thin things and few layers.
func (s scene) cover(r *rand.Rand, from scene, shapes int) {
	size := s.views[0].Rect.Size()
	for range shapes {
		x, y := r.Float64()*float64(size.X), r.Float64()*float64(size.Y)
		long, short, corners := 12+60*r.Float64(), 2*math.Pow(14, r.Float64()), r.IntN(2) == 0
		sin, cos := math.Sincos(math.Pi * r.Float64())
		// share is how much of a pixel of the left view the shape covers.
		share := func(px, py float64) float64 {
			along, across := math.Abs((px-x)*cos+(py-y)*sin), math.Abs((py-y)*cos-(px-x)*sin)
			inside := min(long-along, short-across)
			if u, v := along/long, across/short; !corners && inside > -1 {
				inside = (1 - u*u - v*v) / (2*math.Sqrt(u*u/(long*long)+v*v/(short*short)) + 1e-9)
			}
			return min(max(0.5+inside/1.5, 0), 1)
		}
		reach := int(long + short + 2)
		box := image.Rect(int(x)-reach, int(y)-reach, int(x)+reach, int(y)+reach)
		var behind float32
		for _, p := range points(box.Intersect(s.views[0].Rect)) {
			if d := s.disparities[0].Pix[p.Y*size.X+p.X]; d > behind && share(float64(p.X), float64(p.Y)) > 0 {
				behind = d
			}
		}
		near, tiltX, tiltY := float64(behind)+1+12*r.Float64()*r.Float64(), 0.04*r.NormFloat64(), 0.2*r.Float64()*r.NormFloat64()
		if near > 72 { // nearer than anything in the scenes
			continue
		}
		source, gain := image.Pt(r.IntN(size.X), r.IntN(size.Y)), 0.5+0.6*r.Float64()
		for i, view := range s.views {
			for _, p := range points(box.Sub(image.Pt(i*int(near), 0)).Intersect(view.Rect)) {
				// The same point of the shape, in the left view.
				px := x + (float64(p.X)-x+float64(i)*(near+tiltY*(float64(p.Y)-y)))/(1-float64(i)*tiltX)
				a, d := share(px, float64(p.Y)), float32(near+tiltX*(px-x)+tiltY*(float64(p.Y)-y))
				if old := &s.disparities[i].Pix[p.Y*size.X+p.X]; a == 0 || *old > d {
					continue
				} else if a >= 0.5 {
					*old = d
				}
				whole, fraction := math.Modf(px + float64(source.X+4*size.X))
				texture := from.views[0].Pix[from.views[0].PixOffset(0, fold(p.Y+source.Y, from.views[0].Rect.Dy())):][:from.views[0].Stride]
				for c := range 3 {
					v := (1-fraction)*float64(texture[4*fold(int(whole), len(texture)/4)+c]) + fraction*float64(texture[4*fold(int(whole)+1, len(texture)/4)+c])
					old := &view.Pix[view.PixOffset(p.X, p.Y)+c]
					*old = uint8(min(a*(gain*v+r.NormFloat64())+(1-a)*float64(*old)+0.5, 255))
				}
			}
		}
	}
}

// cheapen gives a fifth of the scenes the noise of a small sensor.
func (s scene) cheapen(r *rand.Rand) {
	if r.IntN(5) > 0 {
		return
	}
	noise := testimages.Noise(1 + 10*r.Float64()*r.Float64())
	for _, view := range s.views {
		draw.Draw(view, view.Rect, noise(view, r.Uint64()), image.Point{}, draw.Src)
	}
}

// fold maps a coordinate that is not negative into 0..n−1, by reflecting.
func fold(i, n int) int { return min(i%(2*n), 2*n-1-i%(2*n)) }

func points(r image.Rectangle) []image.Point {
	all := slices.Grow([]image.Point(nil), r.Dx()*r.Dy())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			all = append(all, image.Pt(x, y))
		}
	}
	return all
}

// anyPart returns a w×h piece of some scene, reduced by a factor of up to most.
func anyPart(r *rand.Rand, scenes []scene, w, h int, most float64) scene {
	s, scale := scenes[r.IntN(len(scenes))], 1+(most-1)*r.Float64()
	size := s.views[0].Rect.Size()
	cut := image.Pt(min(int(scale*float64(w)), size.X), min(int(scale*float64(h)), size.Y))
	return s.part(image.Rectangle{Max: cut}.Add(image.Pt(r.IntN(size.X-cut.X+1), r.IntN(size.Y-cut.Y+1))), w, h)
}
