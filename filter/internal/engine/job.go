package engine

import (
	"context"
	"image"
	"math"
	"runtime"
	"sync"

	"example.com/ssvr.git/filter/internal/pixels"
	"example.com/ssvr.git/filter/internal/solve"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/parallel"
	"example.com/ssvr.git/kernels"
)

// A Job is one image's inputs, and the barriers found for them so far. It serves one
// model, and one caller at a time.
type Job struct {
	Inputs map[string]*pixels.Source // all of one size
	solve.Options
	Strength float32
	// Area is the part of the result that is wanted, at first all of it.
	Area image.Rectangle
	// TileSize is the largest tile. The zero value suits the cache.
	TileSize image.Point
	// Solves says how each solve ended.
	Solves []solve.Result

	w, h   int
	known  map[string]Plane
	memory pixels.Loans // of the barriers
}

// NewJob opens a source and the other inputs, for a job of full strength.
func NewJob(img image.Image, with map[string]image.Image) (*Job, error) {
	source, err := pixels.Open(img)
	if err != nil {
		return nil, err
	}
	j := JobOf(source)
	j.Inputs, err = OpenInputs(context.Background(), new(recipe.Recipe), source, with, 1)
	return j, err
}

// JobOf returns a job of full strength that has no other inputs yet.
func JobOf(source *pixels.Source) *Job {
	return &Job{Inputs: map[string]*pixels.Source{recipe.Source: source}, Strength: 1, Area: source.Bounds(), w: source.W, h: source.H, known: map[string]Plane{}}
}

// Close ends the use of a job, and lets later ones reuse its memory. It is optional.
func (j *Job) Close() { j.memory.Repay() }

// Source returns the image being filtered.
func (j *Job) Source() *pixels.Source { return j.Inputs[recipe.Source] }

func (j *Job) bounds() image.Rectangle { return image.Rect(0, 0, j.w, j.h) }

// Bytes is the memory that the job's inputs and barriers take.
func (j *Job) Bytes() (n int) {
	for _, source := range j.Inputs {
		n += source.Bytes()
	}
	for _, p := range j.known {
		n += 4 * len(p.Pix)
	}
	return n
}

// prepare returns the job's program, ready to run.
func (j *Job) prepare(ctx context.Context, c *programs) (*program, error) {
	p, err := c.of(j)
	if err != nil {
		return nil, err
	}
	return p, j.pass(ctx, p)
}

// pass finds the barriers of a program.
func (j *Job) pass(ctx context.Context, p *program) error {
	for _, b := range p.barriers {
		if _, ok := j.known[b.key]; !ok {
			plane, err := b.compute(ctx, j)
			if err != nil {
				return err
			}
			j.known[b.key] = plane
		}
	}
	return nil
}

// tileFloats is the memory of all of a tile's planes. Margins are computed twice, so a tile
// is as large as it can be while the few planes that one step uses stay in the cache.
const tileFloats = 1 << 20

// filterTile returns the largest tile for filtering an area of some size. The result does
// not depend on it.
func (j *Job) filterTile(p *program, whole image.Point) image.Point {
	// Wide margins cost more than cache misses do.
	roomy := 8 * min(p.margin, 128)
	area := max(tileFloats/max(p.buffers, 4), roomy*roomy)
	w := int(math.Sqrt(float64(2*area))) / 16 * 16
	size := image.Pt(w, area/min(w, whole.X))
	// A small image is cut into as many rows of tiles as keep the threads evenly busy.
	threads, across := parallel.Threads(j.Threads), ceil(whole.X, size.X)
	down := ceil(ceil(across*ceil(whole.Y, size.Y), threads)*threads, across)
	return p.atLeast(image.Pt(size.X, max(ceil(whole.Y, down), 32)))
}

func ceil(a, b int) int { return (a + b - 1) / b }

// atLeast grows a tile size where the program's margins would otherwise dominate.
func (p *program) atLeast(size image.Point) image.Point {
	return image.Pt(max(size.X, 4*p.margin), max(size.Y, 4*p.margin))
}

// tiles cuts the image into near-equal tiles of at most the given size.
func (j *Job) tiles(size image.Point) (n int, tile func(i int) image.Rectangle) {
	return j.tilesOf(j.bounds(), size)
}

func (j *Job) tilesOf(area image.Rectangle, size image.Point) (n int, tile func(i int) image.Rectangle) {
	if j.TileSize != (image.Point{}) {
		size = j.TileSize
	}
	w, h := ceil(area.Dx(), ceil(area.Dx(), size.X)), ceil(area.Dy(), ceil(area.Dy(), size.Y))
	w = min(ceil(w, 16)*16, size.X) // whole vectors
	across := ceil(area.Dx(), w)
	return across * ceil(area.Dy(), h), func(i int) image.Rectangle {
		x, y := i%across*w, i/across*h
		return image.Rect(x, y, x+w, y+h).Add(area.Min).Intersect(area)
	}
}

// eachOf calls visit, concurrently, with the outputs of every tile.
func (j *Job) eachOf(ctx context.Context, p *program, visit func(image.Rectangle, []Plane)) error {
	return j.eachIn(ctx, p, j.bounds(), visit)
}

func (j *Job) eachIn(ctx context.Context, p *program, area image.Rectangle, visit func(image.Rectangle, []Plane)) error {
	if err := j.pass(ctx, p); err != nil {
		return err
	}
	n, rectangle := j.tilesOf(area, j.filterTile(p, area.Size()))
	return parallel.Each(ctx, j.Threads, n, func(i int) error {
		t := j.newTile(rectangle(i))
		defer t.release()
		visit(t.Rectangle, p.run(t))
		return nil
	})
}

// gather stores each output of a program, over the whole image, in the plane beside it.
func (j *Job) gather(ctx context.Context, p *program, whole ...Plane) error {
	return j.eachOf(ctx, p, func(r image.Rectangle, outputs []Plane) {
		for i, out := range outputs {
			if out.Pix != nil {
				kernels.Copy(part(whole[i], r), out)
			}
		}
	})
}

func part(p Plane, r image.Rectangle) Plane { return p.View(r.Min.X, r.Min.Y, r.Dx(), r.Dy()) }

// A tile is a rectangle of a job, and a worker's memory for computing it.
type tile struct {
	image.Rectangle
	job     *Job
	buffers []kernels.Buffer
	scratch [4]kernels.Buffer
	results []result // by step
	views   []Plane
	gates   [3]kernels.Gate
	learning
}

// idle keeps one tile's memory per core. A sync.Pool would lose it to the collections
// that decoding and encoding cause between images; one takes the surplus of busier times.
var (
	idle    = make(chan *tile, runtime.NumCPU())
	surplus = sync.Pool{New: func() any { return new(tile) }}
)

func (j *Job) newTile(r image.Rectangle) (t *tile) {
	select {
	case t = <-idle:
	default:
		t = surplus.Get().(*tile)
	}
	t.Rectangle, t.job = r, j
	return t
}

func (t *tile) reserve(buffers, steps int) {
	t.buffers = append(t.buffers, make([]kernels.Buffer, max(buffers-len(t.buffers), 0))...)
	t.results = append(t.results[:0], make([]result, steps)...)
}

func (t *tile) release() {
	t.job, t.learning = nil, learning{}
	select {
	case idle <- t:
	default:
		surplus.Put(t)
	}
}
