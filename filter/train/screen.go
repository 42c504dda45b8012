package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/parallel"
)

// A screen searches a pool of maps for tables that would explain a residual. It judges
// thousands of them roughly, as steps in place of slopes, at two additions per pixel. Its
// parts are those of package greedy.
type screen struct {
	pool    []string
	values  [][][]float32 // by part and map; the last map is 1
	weights [][]float32   // by part
	axes    []axis        // the first is none
	threads int
}

// An axis is a gate on a map of the pool.
type axis struct {
	recipe.Gate
	of    int
	steps [][]uint8 // by part
}

const (
	steps       = 8    // along an axis
	screenRows  = 6000 // of each part, or a third if that is more
	rangeSample = 2048
)

// A sketch is a table's carrier, as an index of the pool, and its axes.
type sketch struct {
	carrier int
	axes    [2]int
}

// newScreen takes designs whose first columns are the pool's maps.
func newScreen(pool []string, parts []design, threads int) *screen {
	s := &screen{pool: pool, threads: threads, axes: make([]axis, 1)}
	for _, d := range parts {
		var values [][]float32
		rows := max(screenRows, d.rows()/3)
		for _, column := range d.columns()[:len(pool)] {
			values = append(values, spread(column, rows))
		}
		weights := spread(d.weights(), rows)
		s.values, s.weights = append(s.values, append(values, slices.Repeat([]float32{1}, len(weights)))), append(s.weights, weights)
		s.axes[0].steps = append(s.axes[0].steps, make([]uint8, len(weights)))
	}
	for i, name := range pool {
		var some []float32
		for _, values := range s.values {
			some = append(some, spread(values[i], rangeSample/len(parts))...)
		}
		for _, g := range gatesFor(name, some) {
			a := axis{Gate: g, of: i}
			for _, values := range s.values {
				a.steps = append(a.steps, stepsOf(g, values[i]))
			}
			s.axes = append(s.axes, a)
		}
	}
	return s
}

// gatesFor returns gates that suit some values of a map: one over nearly all of them and, where
// most are small, one over those.
func gatesFor(name string, values []float32) (gates []recipe.Gate) {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	at := func(share float64) float64 { return float64(values[int(share*float64(len(values)-1))]) }
	add := func(abs bool, lo, hi float64) {
		round := func(v float64) float64 {
			v, _ = strconv.ParseFloat(fmt.Sprintf("%.2g", v), 64)
			return v
		}
		if lo, hi = round(lo), round(hi); hi-lo > 1e-4 && hi != 0 && max(hi, -lo) < 1e5 {
			gates = append(gates, recipe.Gate{Map: name, Abs: abs, Min: lo, Max: hi})
		}
	}
	lo, hi := at(0.003), at(0.997)
	switch {
	case lo < -hi/8 && hi > -lo/8:
		add(false, -max(hi, -lo), max(hi, -lo))
		add(true, 0, max(at(0.93), -at(0.07)))
	case lo >= 0 && lo < 0.2 && hi > 0.8 && hi < 1.001:
		add(false, 0, 1)
	default:
		if add(false, lo, hi); at(0.8)-lo < (hi-lo)/3 {
			add(false, lo, at(0.8))
		}
	}
	return gates
}

func stepsOf(g recipe.Gate, values []float32) []uint8 {
	out, lo, perUnit := make([]uint8, len(values)), float32(g.Min), float32(steps/(g.Max-g.Min))
	for i, v := range values {
		if g.Abs {
			v = math.Float32frombits(math.Float32bits(v) &^ (1 << 31))
		}
		out[i] = uint8(min(max(int((v-lo)*perUnit), 0), steps-1))
	}
	return out
}

// gain returns how much a sketch, fitted on each fold, lowers the squares on the other.
// weighted is the residual times the weights.
func (s *screen) gain(k sketch, weighted [][]float32) (gain float64) {
	type cell struct{ product, squares float32 }
	for first := 0; first < len(s.values); first += 2 {
		var cells [2][steps * steps]cell
		var least [2]float32
		for fold := range cells {
			part, sums := first+fold, &cells[fold]
			carrier := s.values[part][k.carrier]
			n := len(carrier)
			a, b, r, w := s.axes[k.axes[0]].steps[part][:n], s.axes[k.axes[1]].steps[part][:n], weighted[part][:n], s.weights[part][:n]
			for i, v := range carrier {
				c := &sums[(a[i]+steps*b[i])%(steps*steps)]
				c.product += v * r[i]
				c.squares += v * v * w[i]
			}
			for _, c := range sums {
				least[fold] += 2*c.squares/float32(n+1) + 1e-20
			}
		}
		for fold := range cells {
			for i, c := range cells[fold] {
				value, other := float64(c.product/(c.squares+least[fold])), cells[1-fold][i]
				gain += value * (2*float64(other.product) - value*float64(other.squares))
			}
		}
	}
	return gain
}

// grown returns the sketches that have one factor more.
func (s *screen) grown(k sketch) (larger []sketch) {
	if k.carrier == len(s.pool) {
		for c := range s.pool {
			larger = append(larger, sketch{c, k.axes})
		}
	}
	for a := 1; a < len(s.axes) && k.axes[1] == 0; a++ {
		if first := k.axes[0]; first == 0 || s.axes[a].of != s.axes[first].of {
			larger = append(larger, sketch{k.carrier, [2]int{max(a, first), min(a, first)}})
		}
	}
	return larger
}

// search grows sketches factor by factor, in a narrow beam, and returns the best of each size that
// are not yet tried. The seeds are grown too, since a product can matter where no factor does alone.
func (s *screen) search(ctx context.Context, weighted [][]float32, seeds []sketch, tried map[sketch]bool) (found []sketch, err error) {
	gains, beam := map[sketch]float64{}, []sketch{{carrier: len(s.pool)}}
	for _, width := range []int{4, 2, 2} {
		var next []sketch
		for _, k := range beam {
			for _, larger := range s.grown(k) {
				if _, seen := gains[larger]; !seen {
					next, gains[larger] = append(next, larger), 0
				}
			}
		}
		if err := parallel.Ordered(ctx, s.threads, ceil(len(next), 16), func(i int) (batch []float64, _ error) {
			for _, k := range next[16*i : min(16*i+16, len(next))] {
				batch = append(batch, s.gain(k, weighted))
			}
			return batch, nil
		}, func(i int, batch []float64) {
			for j, gain := range batch {
				gains[next[16*i+j]] = gain
			}
		}); err != nil {
			return nil, err
		}
		next = slices.DeleteFunc(next, func(k sketch) bool { return !(gains[k] > 0) })
		slices.SortStableFunc(next, func(a, b sketch) int { return cmp.Compare(gains[b], gains[a]) })
		beam, seeds = slices.Concat(next[:min(width, len(next))], seeds), nil
		next = slices.DeleteFunc(next, func(k sketch) bool { return tried[k] })
		found = append(found, next[:min(2, len(next))]...)
	}
	return found, nil
}

// term returns a sketch's table, and the indexes in the pool of its gates.
func (s *screen) term(k sketch) (t recipe.Term, gates []int) {
	if k.carrier < len(s.pool) {
		t.Carrier = s.pool[k.carrier]
	}
	for _, i := range k.axes {
		if a := s.axes[i]; i > 0 {
			if k.axes[1] > 0 {
				a.Knots = 7
			}
			t.Gates, gates = append(t.Gates, a.Gate), append(gates, a.of)
		}
	}
	return t, gates
}

// seeds returns the sketches that are just an axis on one of some maps.
func (s *screen) seeds(names ...string) (seeds []sketch) {
	for _, name := range names {
		if a := slices.IndexFunc(s.axes, func(a axis) bool { return a.Map == name }); a > 0 {
			seeds = append(seeds, sketch{len(s.pool), [2]int{a, 0}})
		}
	}
	return seeds
}
