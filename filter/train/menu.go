package train

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/ssvr.git/filter/recipe"
)

// A menu is what auto may choose from in one stage.
type menu struct {
	maps map[string]recipe.Map
	// pool names the maps among which tables are searched for.
	pool []string
	// offers are terms that are taken or left together.
	offers []offer
}

type offer struct {
	name  string
	terms []recipe.Term
}

// A setting is what decides a menu.
type setting struct {
	own                        *recipe.Recipe // whose maps and terms are offered too
	colourSource, colourTarget bool
	// varied is whether there are enough examples to tell what holds for all images from
	// what holds for one place in one of them.
	varied bool
	// dropouts is whether pure black and white seem to stand for no data: dead pixels, scratches, overlays.
	dropouts bool
	gap      float64 // between the targets' values, if they have just two
	wide     bool    // whether to offer the dearest terms
}

// level names the size of the change that the examples ask for.
const level = "level"

type params map[string]any

// define adds a map, and returns its name.
func (m *menu) define(name, feature string, p params, of ...string) string {
	spec := recipe.Map{Feature: feature, Of: append([]string{}, of...)}
	if p != nil {
		text, _ := json.Marshal(p) // of numbers and strings
		_ = json.Unmarshal(text, &spec.Params)
	}
	m.maps[name] = spec
	return name
}

// add defines a map and puts it in the pool.
func (m *menu) add(name, feature string, p params, of ...string) string {
	m.pool = append(m.pool, name)
	return m.define(name, feature, p, of...)
}

func (m *menu) offer(name string, terms ...recipe.Term) {
	m.offers = append(m.offers, offer{name, terms})
}

func carriers(names ...string) (terms []recipe.Term) {
	for _, name := range names {
		terms = append(terms, recipe.Term{Carrier: name})
	}
	return terms
}

func table(knots int, names ...string) (t recipe.Term) {
	for _, name := range names {
		t.Gates = append(t.Gates, recipe.Gate{Map: name, Knots: knots})
	}
	return t
}

// newMenu returns the menu of a stage. A name means the same map in every stage's.
func newMenu(s setting, stage int) *menu {
	m := &menu{maps: map[string]recipe.Map{level: {Feature: "noise", Of: []string{recipe.Source}, Calibrate: true}}}
	latest := recipe.Source
	m.nearby(recipe.Source, s.colourSource)
	m.distant(s)
	if s.dropouts {
		m.fills()
	}
	if stage > 0 {
		latest = recipe.Estimate
		m.nearby(latest, s.colourTarget)
		m.add("change", "mix", nil, latest, recipe.Source)
		m.add("change-nearby", "energy", nil, "change")
		m.add("change-detail", "mix", nil, "change", m.add("change-blur", "blur", params{"sigma": 1.5}, "change"))
	}
	m.add("alike-"+latest, "mix", nil, m.define("non-local-"+latest, "non-local", params{"search": 9, "patch": 3, "width": 0.5 + 0.7*float64(1-min(stage, 1))}, recipe.Source, latest, level), latest)
	for _, size := range []int{5, 15} {
		m.add(fmt.Sprint("source-grain", size), "mix", nil, recipe.Source, m.define(fmt.Sprint("source-guided", size), "guided", params{"size": size, "width": 2}, recipe.Source, recipe.Source, level))
	}
	m.bands(latest, s.wide)
	m.taps(latest, s.wide)
	for _, input := range s.own.Inputs {
		m.nearby(input, true)
		m.add(input+"-guided", "guided", params{"size": 9}, recipe.Estimate, input+".y", level)
	}
	for _, name := range slices.Sorted(maps.Keys(s.own.Maps)) {
		m.pool, m.maps[name] = append(m.pool, name), s.own.Maps[name]
	}
	for _, own := range s.own.Stages {
		for _, t := range own.Terms {
			m.offer(t.String(), t)
		}
	}
	return m
}

// allMaps returns the maps of every stage's menu.
func allMaps(s setting) map[string]recipe.Map {
	all := newMenu(s, 0).maps
	maps.Copy(all, newMenu(s, 1).maps)
	return all
}

// nearby offers what lies within a few pixels in an image: tone, colour, detail and order.
func (m *menu) nearby(x string, colour bool) {
	of := func(format string, a ...any) string { return x + "-" + fmt.Sprintf(format, a...) }
	m.pool = append(m.pool, x)
	linear := []string{x}
	for i, sigma := range []float64{0.7, 1.5, 3} {
		blur := m.add(of("blur%d", i+1), "blur", params{"sigma": sigma}, x)
		linear = append(linear, m.add(of("detail%d", i+1), "mix", nil, x, blur))
	}
	m.offer("blurs of "+x, carriers(linear...)...)
	m.offer("fine tone curve of "+x, table(33, x))
	for _, size := range []int{3, 5} {
		m.add(of("speck%d", size), "mix", nil, x, m.add(of("median%d", size), "median", params{"size": size}, x))
	}
	var extremes []string
	for _, size := range []int{3, 5, 7} {
		light, dark := m.define(of("lightest%d", size), "lightest", params{"size": size}, x), m.define(of("darkest%d", size), "darkest", params{"size": size}, x)
		extremes = append(extremes, m.add(of("below%d", size), "mix", nil, light, x), m.add(of("above%d", size), "mix", nil, x, dark),
			m.add(of("pit%d", size), "mix", nil, m.define(of("closed%d", size), "darkest", params{"size": size}, light), x),
			m.add(of("peak%d", size), "mix", nil, x, m.define(of("opened%d", size), "lightest", params{"size": size}, dark)))
		m.add(of("range%d", size), "mix", nil, light, dark)
	}
	m.offer("extremes of "+x, carriers(extremes...)...)
	m.add(of("edges1"), "gradient", nil, x)
	m.add(of("edges2"), "gradient", nil, of("blur2"))
	m.add(of("ridges"), "mix", nil, of("edges2"), m.define(of("edges2-blur"), "blur", nil, of("edges2")))
	m.add(of("texture"), "energy", nil, of("detail2"))
	m.add(of("rank"), "rank", params{"size": 3}, x)
	if !colour {
		return
	}
	r, g, b := x+".r", x+".g", x+".b"
	m.pool = append(m.pool, r, g, b, x+".y", x+".u", x+".v", of("detail1.l"), of("detail2.l"), of("speck3.l"), of("edges1.y"), of("blur1.u"), of("blur1.v"), of("blur2.u"), of("blur2.v"))
	m.offer("colour matrix of "+x, carriers(r, g, b)...)
	m.offer("colour curves of "+x, table(9, r), table(9, g), table(9, b))
	m.offer("3-D colour table of "+x, append(carriers(r, g, b), table(5, r, g, b))...)
	chroma := func(name string) recipe.Gate { return recipe.Gate{Map: name, Min: 0.3, Max: 0.7, Knots: 7} }
	m.offer("3-D table of the hues of "+x, recipe.Term{Gates: []recipe.Gate{chroma(x + ".u"), chroma(x + ".v"), {Map: x + ".l", Knots: 4}}})
	m.offer("blurs across the colours of "+x, carriers(of("detail1.r"), of("detail1.g"), of("detail1.b"), of("detail2.r"), of("detail2.g"), of("detail2.b"))...)
}

// distant offers what takes more of the source: wide blurs, backgrounds, histograms and places.
func (m *menu) distant(s setting) {
	const x = recipe.Source
	wide, linear := x, []string{x}
	for i := range 5 {
		if wide = m.define(fmt.Sprint("wide", i+1), "atrous", params{"dilation": 1 << i}, wide); i >= 2 {
			m.pool, linear = append(m.pool, wide), append(linear, m.add(fmt.Sprint("relief", i+1), "mix", nil, x, wide))
		}
	}
	m.offer("wide blurs", carriers(linear...)...)
	m.add("over-wide", "ratio", nil, x, wide)
	m.add("wide-texture", "energy", params{"size": 21}, "relief3")
	for _, size := range []int{13, 41} {
		of, p := func(name string) string { return fmt.Sprint(name, size) }, params{"size": size}
		paper := m.add(of("paper"), "darkest", p, m.add(of("lightest"), "lightest", p, "source-blur1"))
		m.add(of("over-paper"), "ratio", nil, x, paper)
		m.add(of("over-floor"), "mix", nil, x, m.define(of("floor"), "lightest", p, m.add(of("darkest"), "darkest", p, "source-blur1")))
	}
	m.add("ink-nearby", "darkest", params{"size": 13}, "over-paper41")
	var shares []recipe.Term
	for i := range 5 {
		bin := m.define(fmt.Sprint("bin", i), "bin", params{"centre": float64(i) / 4, "width": 0.25}, x)
		shares = append(shares, table(5, m.add(fmt.Sprint("share", i), "blur", params{"sigma": 1.5}, bin)))
	}
	m.offer("soft histogram", shares...)

	extent := m.define("extent", "extent", nil)
	m.add("radius", "position", nil, extent)
	m.add("odd-column", "position", params{"axis": "x", "period": 2}, extent)
	m.add("odd-row", "position", params{"axis": "y", "period": 2}, extent)
	if s.colourSource {
		m.pool = append(m.pool, "relief4.l", "wide5.l")
	}
	if !s.varied {
		return
	}
	m.add("across", "position", params{"axis": "x"}, extent)
	m.add("down", "position", params{"axis": "y"}, extent)
	low, high := m.define("low", "percentile", params{"share": 0.01}, x), m.define("high", "percentile", params{"share": 0.99}, x)
	m.add("stretched", "ratio", nil, m.define("over-low", "mix", nil, x, low), m.define("span", "mix", nil, high, low))
	m.add("over-middle", "ratio", nil, x, m.add("middle", "percentile", nil, x))
}

// fills offers the mean of the pixels nearby that are not pure black or white.
func (m *menu) fills() {
	const x = recipe.Source
	black, white := m.define("black", "bin", params{"centre": 0, "width": 0.004}, x), m.define("white", "bin", params{"centre": 1, "width": 0.004}, x)
	known := m.add("unclipped", "mix", params{"weights": []int{-1, -1}, "bias": 1}, black, white)
	m.define("unclipped-source", "product", nil, known, x)
	for i, sigma := range []float64{0.6, 2} {
		of, p := func(name string) string { return fmt.Sprint(name, i+1) }, params{"sigma": sigma}
		mean := m.define(of("unclipped-mean"), "ratio", params{"least": 1e-5}, m.define(of("unclipped-sum"), "blur", p, "unclipped-source"), m.add(of("unclipped-share"), "blur", p, known))
		m.add(of("fill"), "mix", nil, mean, x)
	}
}

// bands offers shrinkage of the sliding DCT at several scales. After the first stage, it mixes
// the source's bands with the estimate's.
func (m *menu) bands(latest string, wide bool) {
	shapes := []struct{ size, dilation, pool int }{{3, 1, 0}, {4, 1, 0}, {3, 2, 0}, {3, 4, 0}, {3, 1, 5}, {5, 1, 0}, {4, 2, 0}, {3, 2, 5}, {6, 1, 0}}
	if !wide {
		shapes = shapes[:7]
	}
	for _, s := range shapes {
		gate := recipe.Gate{Map: latest, Abs: s.pool == 0, Pool: s.pool, Scale: level, Max: 3, Knots: 6}
		if latest == recipe.Source {
			gate.Max, gate.Knots = 6, 9
		}
		terms := carriers(slices.Compact([]string{recipe.Source, latest})...)
		for i := range terms {
			terms[i].Bands, terms[i].Dilation, terms[i].Gates = s.size, s.dilation, []recipe.Gate{gate}
		}
		m.offer(fmt.Sprintf("%d×%[1]d bands at dilation %d, by %v", s.size, s.dilation, gate), terms...)
	}
}

// taps offers linear filters of any shape, and one step of a diffusion that stops at edges.
func (m *menu) taps(latest string, wide bool) {
	square := func(x string, radius int) (terms []recipe.Term) {
		for side, i := 2*radius+1, 0; i < side*side; i++ {
			if dx, dy := i%side-radius, i/side-radius; dx != 0 || dy != 0 {
				terms = append(terms, carriers(m.define(fmt.Sprintf("%s(%d,%d)", x, dx, dy), "neighbour", params{"x": dx, "y": dy}, x))...)
			}
		}
		return terms
	}
	radii := []int{1, 2, 4}
	if wide {
		radii = []int{1, 2, 4, 6}
	}
	for _, radius := range radii {
		m.offer(fmt.Sprintf("%d×%[1]d filter of %s", 2*radius+1, latest), square(latest, radius)...)
	}
	diffusion := square(latest, 1)
	for i, t := range diffusion {
		diffusion[i].Gates = []recipe.Gate{{Map: t.Carrier, Abs: true, Max: 0.25, Knots: 6}}
	}
	m.offer("diffusion of "+latest, diffusion...)
}

// reads calls visit, once for each, with the maps that some terms need.
func reads(defined map[string]recipe.Map, terms []recipe.Term, visit func(name string)) {
	seen := map[string]bool{}
	var follow func(refs ...string)
	follow = func(refs ...string) {
		for _, ref := range refs {
			name, _, _ := strings.Cut(ref, ".")
			if spec, ok := defined[name]; ok && !seen[name] {
				seen[name] = true
				follow(spec.Of...)
				visit(name)
			}
		}
	}
	for _, t := range terms {
		follow(t.Carrier)
		for _, g := range t.Gates {
			follow(g.Map, g.Scale, g.Times)
		}
	}
}
