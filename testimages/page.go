package testimages

import (
	"image"
	"math"
	"math/rand/v2"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A Page is a scan, and what it says: black ink on white. Both are whole images of one size that
// start at the origin. Its methods return a changed copy.
type Page struct{ Scan, Ink *image.Gray }

// BlankPage draws stained, grainy paper.
func BlankPage(w, h int, seed uint64) Page {
	r, bounds := random(seed, 'b'), image.Rect(0, 0, w, h)
	p := Page{image.NewGray(bounds), image.NewGray(bounds)}
	paper, grain, fibre, stain := between(r, 0.55, 1.15), between(r, 0, 0.025), between(r, 0, 0.05), max(0, between(r, -0.3, 0.5))
	fibres, stains := clouds(r, w, h, between(r, 2, 6)), clouds(r, w, h, between(r, 50, 200))
	p.each(func(x, y int, _, _ float64) (scan, ink float64) {
		return paper*(1+fibre*fibres(x, y)-stain*min(max(2*stains(x, y)-0.4, 0), 1)) + grain*r.NormFloat64(), 1
	})
	return p
}

// PrintedPage draws lines of 8 to 12 point type, with some headings and rules, as scanned at a
// resolution in dots per inch.
func PrintedPage(w, h int, dpi float64, seed uint64) Page {
	r, p := random(seed, 't'), BlankPage(w, h, seed)
	body, bottom := between(r, 8, 12), int(float64(h)*min(between(r, 0.3, 2), 1))
	for y := r.IntN(1 + h/10); y < bottom; {
		points, file := body, [][]byte{goregular.TTF, goregular.TTF, goitalic.TTF, gobold.TTF}[r.IntN(4)]
		if r.IntN(10) == 0 {
			points *= between(r, 1.5, 4)
		}
		y += p.typeset(r, file, points*dpi/72, y)
		if thick := 1 + int(dpi/150); r.IntN(12) == 0 {
			for i := range w * 3 / 4 * max(min(thick, h-y), 0) {
				p.Ink.Pix[(y+i/(w*3/4))*w+w/8+i%(w*3/4)] = 0
			}
			y += 3 * thick
		}
	}
	depth, fading, soft := between(r, 0.35, 1.1), clouds(r, w, h, dpi/3), soften(p.Ink, r.IntN(2+int(dpi/300)))
	p.each(func(x, y int, scan, ink float64) (float64, float64) {
		return scan * (1 - depth*(0.88+0.12*fading(x, y))*(1-soft[y*w+x])), ink
	})
	return p
}

// typeset draws a line of made-up words below a row, and returns its height.
func (p Page) typeset(r *rand.Rand, file []byte, size float64, top int) int {
	const letters = "eeeettaaooiinnsshhrrddllcumwfgypbvk,.TAS14      "
	parsed, err := opentype.Parse(file)
	if err != nil {
		panic(err) // the fonts are part of the program
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	if err != nil {
		panic(err)
	}
	w := p.Ink.Rect.Dx()
	pen := font.Drawer{Dst: p.Ink, Src: image.Black, Face: face, Dot: fixed.P(w/20, top+int(size))}
	for end := int(float64(w) * between(r, 0.7, 0.95)); pen.Dot.X.Ceil()+int(size) < end; {
		pen.DrawString(string(letters[r.IntN(len(letters))]))
	}
	return 1 + int(1.3*size)
}

// Shaded dims the page unevenly, as a lamp and a hand's shadow do in a photograph.
func (p Page) Shaded(seed uint64) Page {
	r, size := random(seed, 'd'), p.Scan.Rect.Size()
	light, edge := clouds(r, size.X, size.Y, float64(max(size.X, size.Y))), clouds(r, size.X, size.Y, 200)
	sin, cos := math.Sincos(between(r, 0, 2*math.Pi))
	depth, soft, x0, y0 := between(r, 0.15, 0.6), between(r, 6, 80), r.IntN(size.X), r.IntN(size.Y)
	return p.changed(func(x, y int, scan, ink float64) (float64, float64) {
		into := (float64(x-x0)*cos + float64(y-y0)*sin + 60*edge(x, y)) / soft
		return scan * (0.85 + 0.15*light(x, y)) * (1 - depth*(0.5+0.5*into/math.Sqrt(1+into*into))), ink
	})
}

// Backed lets another page's ink show through, mirrored, blurred and fainter than the page's own.
func (p Page) Backed(back Page, seed uint64) Page {
	r, size := random(seed, 'v'), back.Ink.Rect.Size()
	var sums, counts [2]float64
	for i, ink := range p.Ink.Pix {
		sums[ink/128], counts[ink/128] = sums[ink/128]+float64(p.Scan.Pix[i]), counts[ink/128]+1
	}
	contrast := 0.1
	if counts[0] > 0 && sums[1] > 0 {
		contrast = 1 - sums[0]/counts[0]/(sums[1]/counts[1])
	}
	depth, soft, seeping := contrast*between(r, 0.25, 0.7), soften(back.Ink, 1+r.IntN(6)), clouds(r, size.X, size.Y, between(r, 8, 40))
	return p.changed(func(x, y int, scan, ink float64) (float64, float64) {
		x, y = size.X-1-x%size.X, y%size.Y
		return scan * (1 - depth*(0.75+0.25*seeping(x, y))*(1-soft[y*size.X+x])), ink
	})
}

// Framed covers some sides with dark margins, a little askew: a scanner's lid or a desk, at
// times with the edges of a book's other leaves.
func (p Page) Framed(seed uint64) Page {
	r, size := random(seed, 'f'), p.Scan.Rect.Size()
	var sides [4]struct{ width, slope, leaves float64 }
	for i, sure := 0, r.IntN(4); i < 4; i++ {
		if sides[i].width = -1000; i == sure || r.IntN(2) == 0 {
			sides[i].width, sides[i].slope = math.Exp(between(r, math.Log(4), math.Log(4+float64(min(size.X, size.Y))/4))), 0.015*r.NormFloat64()
			sides[i].leaves = max(0, between(r, -40, 40))
		}
	}
	level, grain, soft := math.Pow(r.Float64(), 2)*0.45, between(r, 0, 0.06), between(r, 1, 6)
	wobble, texture, leaves := clouds(r, size.X, size.Y, 30), clouds(r, size.X, size.Y, between(r, 2, 12)), clouds(r, 64, 1, between(r, 2, 5))
	return p.changed(func(x, y int, scan, ink float64) (float64, float64) {
		for i, at := range [4][2]int{{x, y - size.Y/2}, {size.X - 1 - x, y - size.Y/2}, {y, x - size.X/2}, {size.Y - 1 - y, x - size.X/2}} {
			side := sides[i]
			inside := float64(at[0]) - side.width - side.slope*float64(at[1])
			if inside > side.leaves+soft+2 {
				continue
			}
			if inside += 1.5 * wobble(x, y); inside > 0 && inside < side.leaves {
				scan, ink = float64(p.paperNear(x, y))/255*(0.7+0.25*leaves(int(inside), 0)), 1
			}
			if cover := min(1-inside/soft, 1); cover > 0 {
				scan, ink = (1-cover)*scan+cover*(level+grain*texture(x, y)), 1
			}
		}
		return scan, ink
	})
}

// paperNear returns the scan at the first pixel without ink, going right from a place.
func (p Page) paperNear(x, y int) uint8 {
	i := y*p.Scan.Stride + x
	for i+1 < len(p.Ink.Pix) && p.Ink.Pix[i] < 255 {
		i++
	}
	return p.Scan.Pix[i]
}

// each replaces every pixel of both images, on a scale of 0 to 1.
func (p Page) each(f func(x, y int, scan, ink float64) (float64, float64)) {
	for i := range p.Scan.Pix {
		scan, ink := f(i%p.Scan.Stride, i/p.Scan.Stride, float64(p.Scan.Pix[i])/255, float64(p.Ink.Pix[i])/255)
		p.Scan.Pix[i], p.Ink.Pix[i] = toByte(scan), toByte(ink)
	}
}

func (p Page) changed(f func(x, y int, scan, ink float64) (float64, float64)) Page {
	c := Page{newSamples(p.Scan).Image.(*image.Gray), newSamples(p.Ink).Image.(*image.Gray)}
	c.each(f)
	return c
}

// clouds returns smooth noise from −1 to 1 over a w×h area, with features of about the given size.
func clouds(r *rand.Rand, w, h int, size float64) func(x, y int) float64 {
	across := int(float64(w)/size) + 2
	knots := make([]float64, across*(int(float64(h)/size)+2))
	for i := range knots {
		knots[i] = between(r, -1, 1)
	}
	place := func(at int) (knot int, share float64) {
		t := float64(at) / size
		u := t - float64(int(t))
		return int(t), u * u * (3 - 2*u)
	}
	return func(x, y int) float64 {
		i, u := place(x)
		j, v := place(y)
		k := knots[j*across+i:]
		return (1-v)*((1-u)*k[0]+u*k[1]) + v*((1-u)*k[across]+u*k[across+1])
	}
}

// soften returns an image's values after some passes of the blur 1 2 1.
func soften(img *image.Gray, passes int) []float64 {
	values, next := make([]float64, len(img.Pix)), make([]float64, len(img.Pix))
	for i, v := range img.Pix {
		values[i] = float64(v) / 255
	}
	for pass := range 2 * passes {
		step := [2]int{1, img.Stride}[pass%2]
		for i, v := range values {
			next[i] = (values[max(i-step, 0)] + 2*v + values[min(i+step, len(values)-1)]) / 4
		}
		values, next = next, values
	}
	return values
}
