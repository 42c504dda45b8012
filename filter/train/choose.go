package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"

	"example.com/ssvr.git/filter/internal/engine"
	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/train/internal/greedy"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// A selection is the choosing of one stage's terms, on a sample in two folds.
type selection struct {
	effort
	ledger
	start   recipe.Stage
	threads int
	parts   []design    // by channel and fold
	roots   [][]float32 // of each part's weights
	fit     *greedy.Fit
	first   float64 // the error before any choice
	floor   float64 // an error too small to matter
	open    []*candidate

	taken []*candidate // the first is what the stage starts with
}

// A candidate is an offer on trial.
type candidate struct {
	offer
	greedy.Group
	// It lowered the error from before to after when it was last tried.
	before, after float64
}

// A plan is the outcome of a selection.
type plan struct {
	stage   recipe.Stage
	choices []Choice
	gain    float64 // of all choices together
	score   float64 // the logarithm of the error that is left, plus the price of the time
}

// channelWeights make a sum of squares over the opponent channels the mean over red, green and blue.
var channelWeights = map[string]float32{"r": 1.0 / 3, "g": 1.0 / 3, "b": 1.0 / 3, "u": 2.0 / 3, "v": 8.0 / 9}

// choose selects the terms of a stage that follows the trained ones, and starts as given.
func (t *trainer) choose(ctx context.Context, e effort, s setting, start recipe.Stage) (plan, error) {
	stages := t.engine.Recipe.Stages
	m := newMenu(s, len(stages))
	c := &selection{effort: e, ledger: newLedger(t.engine.Recipe.Maps, stages), threads: t.threads, start: start}

	// One stage holds the pool, as plain carriers, and all offers. Each term is in it once.
	all, firsts := start, map[string]int{}
	all.Terms = nil
	first := func(term recipe.Term) int {
		key := fmt.Sprintf("%#v", term)
		if _, ok := firsts[key]; !ok {
			firsts[key], all.Terms = all.Weights(), append(all.Terms, term)
		}
		return firsts[key]
	}
	indexes := func(terms []recipe.Term) (columns []int) {
		for _, term := range terms {
			for i, from := 0, first(term); i < term.Tables()*term.Entries(); i++ {
				columns = append(columns, from+i)
			}
		}
		return columns
	}
	indexes(carriers(m.pool...))
	offers, columns := append(m.offers, offer{terms: start.Terms}), [][]int{}
	for _, o := range offers {
		columns = append(columns, indexes(o.terms))
	}
	if err := c.draw(ctx, t, t.extended(all), s); err != nil {
		return plan{}, err
	}

	screen := newScreen(m.pool, c.parts, t.threads)
	pool := c.weigh(len(m.pool))
	for i, o := range offers {
		c.propose(o, func(part int) (own [][]float32) {
			for _, column := range columns[i] {
				own = append(own, c.parts[part].lists[column])
			}
			return own
		})
	}
	c.open, c.taken = c.open[:len(m.offers):len(m.offers)], c.open[len(m.offers):]
	c.fit.Add(&c.taken[0].Group)
	c.first = c.fit.Error
	if err := c.grow(ctx, screen, pool); err != nil {
		return plan{}, err
	}
	return c.trim(), nil
}

// extended returns a copy of the model so far, with one more stage.
func (t *trainer) extended(s recipe.Stage) *engine.Model {
	model, r := *t.engine, *t.engine.Recipe
	model.Recipe, r.Stages = &r, append(slices.Clip(r.Stages), s)
	return &model
}

// draw samples a model's last stage. The folds are different examples if there are enough of them,
// and otherwise different patches.
func (c *selection) draw(ctx context.Context, t *trainer, model *engine.Model, s setting) error {
	stage, channels := len(model.Recipe.Stages)-1, model.Space().Names
	size := quota{1 + t.share()/3, 1 + t.share()/18, uint64(2*stage + 1)}
	var targets [][]float32
	for i, channel := range channels {
		linear := model.Linear(stage, i)
		var folds [2]design
		err := t.sample(ctx, fmt.Sprintf("stage %d: choosing terms", stage+1), linear, channel, size, func(position int, d design) {
			if position == 0 {
				room := d.rows() * (len(t.training) + 1) / 2
				folds = [2]design{newDesign(linear.Size, room).slice(0, 0), newDesign(linear.Size, room).slice(0, 0)}
			}
			if s.varied {
				folds[position%2].append(d)
				return
			}
			folds[position%2].append(d.slice(0, d.rows()/2))
			folds[1-position%2].append(d.slice(d.rows()/2, d.rows()))
		})
		if err != nil {
			return err
		}
		for _, d := range folds {
			target, weight := c.addPart(t, d, cmp.Or(channelWeights[channel], 1), stage)
			targets = append(targets, target)
			if t.violation != nil || stage == 0 {
				c.floor += weight * leastSquare(t.target.Bits) * cmp.Or(s.gap*s.gap, 1)
			}
		}
	}
	c.fit = greedy.New(targets)
	c.floor += 1e-6*c.fit.Error + 1e-30 // the rounding of the products
	return nil
}

// leastSquare is twice the mean square of rounding to 8 bits, or to 10 where the target has more.
func leastSquare(bits int) float64 {
	step := 1 / pixels.Format{Depth: 8}.Peak()
	if bits > 8 {
		step /= 4
	}
	return step * step / 6
}

// addPart returns what a design's columns are to explain, weighted, and the sum of its weights. That is
// the residual, until a first stage has come near enough for a per-pixel loss's slope to say more.
func (c *selection) addPart(t *trainer, d design, weight float32, stage int) (target []float32, total float64) {
	target, roots := make([]float32, d.rows()), make([]float32, d.rows())
	for i, base := range d.base() {
		d.weights()[i] *= weight
		target[i], roots[i], total = base-d.target()[i], float32(math.Sqrt(float64(d.weights()[i]))), total+float64(d.weights()[i])
	}
	if t.violation == nil && stage > 0 {
		t.pixel.Penalize(make([]float32, len(target)), target, slices.Clone(target), d.target())
	}
	kernels.Multiply(line(target), line(target), line(roots))
	c.parts, c.roots = append(c.parts, d), append(c.roots, roots)
	return target, total
}

// weigh multiplies the columns by the roots of the weights, and returns the first n as they were.
func (c *selection) weigh(n int) (plain [][][]float32) {
	for part, d := range c.parts {
		plain = append(plain, slices.Clone(d.columns()[:n]))
		for i, column := range d.columns() {
			if i < n {
				d.lists[i] = make([]float32, len(column))
			}
			kernels.Multiply(line(d.lists[i]), line(column), line(c.roots[part]))
		}
	}
	return plain
}

func (c *selection) propose(o offer, columns func(part int) [][]float32) {
	k := &candidate{offer: o, before: math.Inf(1)}
	for part := range c.parts {
		k.Columns = append(k.Columns, columns(part))
	}
	k.Prior = func(part int, row func(int) []float64) {
		smooth(o.terms, float64(c.parts[part].rows()), func(i int) float64 { return row(i)[i] }, row)
	}
	c.open = append(c.open, k)
}

// grow adds the best candidates while they pay, and in between searches for tables that suit what is left.
func (c *selection) grow(ctx context.Context, screen *screen, pool [][][]float32) error {
	const perSearch, luck = 2, 15
	tried, least := map[sketch]bool{}, c.least
	for search := range c.searches {
		weighted := make([][]float32, len(c.parts))
		var squares, fourths float64
		for part := range weighted {
			residual := c.fit.Residual(part)
			for _, r := range residual {
				square := float64(r) * float64(r)
				squares, fourths = squares+square, fourths+square*square
			}
			kernels.Multiply(line(residual), line(residual), line(c.roots[part]))
			weighted[part] = spread(residual, len(screen.weights[part]))
		}
		// The best of thousands gains something by luck, and more where a few pixels hold the error.
		c.least = least + min(luck*fourths/(squares*squares+1e-300), 0.2)
		seeds := screen.seeds(recipe.Source, recipe.Estimate, "unclipped")
		found, err := screen.search(ctx, weighted, seeds, tried)
		if err != nil {
			return err
		}
		for _, k := range found {
			tried[k] = true
			term, gates := screen.term(k)
			c.propose(offer{term.String(), []recipe.Term{term}}, func(part int) [][]float32 {
				carrier, values := c.roots[part], make([][]float32, len(gates))
				if term.Carrier != "" {
					carrier = c.parts[part].lists[k.carrier]
				}
				for i, g := range gates {
					values[i] = pool[part][g]
				}
				if len(carrier) == 0 {
					return make([][]float32, term.Entries())
				}
				return engine.Expand(term, carrier, values...)
			})
		}
		// The first choice changes the residual most, and after the last search nothing is worth waiting for.
		for taken := 0; taken < min(search+1, perSearch) || search == c.searches-1; taken++ {
			more, err := c.takeBest(ctx)
			if err != nil || !more && taken == 0 {
				return err
			}
			if !more {
				break
			}
		}
	}
	return nil
}

// gain is the logarithm of the ratio by which the error falls.
func (c *selection) gain(before, after float64) float64 {
	return math.Log((before + c.floor) / (max(after, 0) + c.floor))
}

// takeBest adds the candidate that pays best, if any pays. What a candidate gained earlier
// is taken to bound what it gains now, unless the error has fallen much since.
func (c *selection) takeBest(ctx context.Context) (bool, error) {
	const batch = 4
	now, has := c.fit.Error, terms(c.taken)
	weights := recipe.Stage{Terms: has}.Weights()
	c.open = slices.DeleteFunc(c.open, func(k *candidate) bool {
		return weights+len(k.Columns[0]) > c.weights || !c.holds(slices.Concat(has, k.terms))
	})
	costs, spent := map[*candidate]int{}, c.cost(has)
	for _, k := range c.open {
		costs[k] = c.cost(union(has, k.terms)) - spent
	}
	profit := func(k *candidate) float64 {
		if k.before > 1.5*now+c.floor {
			return math.Inf(1)
		}
		return c.gain(now, now-k.before+k.after) - c.toll(costs[k])
	}
	for len(c.open) > 0 {
		slices.SortStableFunc(c.open, func(a, b *candidate) int { return cmp.Compare(profit(b), profit(a)) })
		best := c.open[0]
		if !(profit(best) > 0) {
			break
		}
		if best.before == now {
			c.fit.Add(&best.Group)
			c.taken, c.open = append(c.taken, best), c.open[1:]
			return true, nil
		}
		stale := slices.DeleteFunc(slices.Clone(c.open), func(k *candidate) bool { return k.before == now || !(profit(k) > 0) })
		if err := parallel.Each(ctx, c.threads, min(batch, len(stale)), func(i int) error {
			stale[i].before, stale[i].after = now, c.fit.Try(&stale[i].Group)
			return nil
		}); err != nil {
			return false, err
		}
	}
	return false, nil
}

// trim drops what later choices have made redundant, the earliest first, and returns what is left.
func (c *selection) trim() plan {
	var p plan
	for i, first := 1, len(c.taken[0].Columns[0]); i < len(c.taken); {
		k, others := c.taken[i], slices.Concat(c.taken[:i], c.taken[i+1:])
		without := c.fit.Without(first, first+len(k.Columns[0]))
		gain, cost := c.gain(without.Error, c.fit.Error), c.cost(terms(c.taken))-c.cost(terms(others))
		if gain < c.toll(cost) {
			c.fit, c.taken = without, others
			continue
		}
		p.choices = append(p.choices, Choice{Name: k.name, Gain: decibels(gain), Cost: c.cost(terms(c.taken[:i+1])) - c.cost(terms(c.taken[:i]))})
		i, first = i+1, first+len(k.Columns[0])
	}
	p.stage = c.start
	p.stage.Terms = terms(c.taken)
	p.gain, p.score = c.gain(c.first, c.fit.Error), math.Log(c.fit.Error+c.floor)+c.price*float64(c.cost(p.stage.Terms))
	return p
}

func terms(candidates []*candidate) (all []recipe.Term) {
	for _, k := range candidates {
		all = union(all, k.terms)
	}
	return all
}

// union returns some terms, followed by those of others that are not among them.
func union(terms, others []recipe.Term) []recipe.Term {
	return slices.Concat(terms, slices.DeleteFunc(slices.Clone(others), func(t recipe.Term) bool {
		return slices.ContainsFunc(terms, func(has recipe.Term) bool {
			return has.Carrier == t.Carrier && reflect.DeepEqual(has, t)
		})
	}))
}

func decibels(gain float64) float64 { return 10 * gain / math.Ln10 }
