package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
)

func applyCommand() *cli.Command {
	return &cli.Command{
		Name: "apply", Usage: "filter images: files, folders, a list or a pipe", ArgsUsage: "IN... OUT", Action: apply,
		Description: examples(
			"apply noisy.jpg clean.png",
			"apply --skip-existing photos/ clean/",
			"apply --model denoise --model look.ssvr --format jpeg --quality 90 *.tif out/",
			"apply --compare noisy.jpg comparison.png",
			"apply --files-from list.txt out/",
			"apply - - < noisy.png > clean.png"),
		Flags: slices.Concat([]cli.Flag{
			modelFlag("filter with", filter.Default),
			withFlag(),
			&cli.Float64Flag{Name: "strength", Value: 1, Usage: "go a share `S` of the way from the input to the model's output", Action: within("strength", 0.0, 10)},
			&cli.StringFlag{Name: "format", Usage: "write `FORMAT`: png, jpeg, tiff or pfm", DefaultText: "by OUT's extension; else png, or pfm for floats"},
			&cli.IntFlag{Name: "quality", Value: imagefile.DefaultQuality, Usage: "write JPEG at quality `Q`, from 1 to 100", Action: within("quality", 1, 100)},
			switchFlag("bilevel", "threshold a mask at one half, and write a PNG of one bit per pixel"),
			switchFlag("compare", "write the input and the result side by side, with labels"),
			&cli.StringFlag{Name: "files-from", Usage: "take the inputs from `FILE`, one path a line; - is standard input"},
			switchFlag("skip-existing", "pass over an input whose output is there already"),
			switchFlag("in-place", "replace each input with its result, and take no OUT"),
		}, parameterFlags(false), depthFlags(), []cli.Flag{
			switchFlag("jacobi", "solve stages with edges by Jacobi's method, not by conjugate gradients"),
			&cli.Float64Flag{Name: "tolerance", Usage: "stop a solve at this RMS `RESIDUAL`", DefaultText: "1e-6, or 0.01 for diffusion", Action: within("tolerance", 0.0, 1)},
			maxPixelsFlag(), threadsFlag(), quietFlag(),
			switchFlag("json", "print a line of JSON for each file"),
		}),
	}
}

// An application is one run of apply.
type application struct {
	c      *cli.Context
	chain  filter.Chain
	reader reader
	to     destination
	out    *outputs
}

// applied is what became of one file, as --json prints it.
type applied struct {
	Input         string         `json:"input"`
	Output        string         `json:"output,omitempty"`
	Width         int            `json:"width,omitempty"`
	Height        int            `json:"height,omitempty"`
	FilterSeconds float64        `json:"filter_seconds"`
	Scale         float64        `json:"scale,omitempty"`
	Solves        []filter.Solve `json:"solves,omitempty"`
	Skipped       bool           `json:"skipped,omitempty"`
	Warnings      []string       `json:"warnings,omitempty"`
	Error         string         `json:"error,omitempty"`

	err error
}

func apply(c *cli.Context) (err error) {
	a := &application{c: c}
	sources, err := a.arguments()
	if err != nil {
		return err
	}
	if a.chain, err = openChain(c); err != nil {
		return err
	}
	if err := cmp.Or(a.checkOptions(), a.checkDepthOptions()); err != nil {
		return err
	}
	a.reader = reader{c: c, depthSource: a.chain[0].Model().Recipe.MeasuresSource()}
	all, err := newGroups(c, sources, a.chain)
	if err != nil {
		return err
	}
	a.to.separate(all)
	protected := append([]string{c.String("files-from")}, c.StringSlice("model")...)
	for _, g := range all {
		if a.to.inPlace() {
			g.path = ""
		}
		protected = append(protected, g.paths()...)
	}
	a.out = newOutputs(protected...)
	defer a.out.tidy()
	return a.run(all)
}

// arguments sets the destination, and returns the sources. A path on the command line that is not
// there stops everything, since it may be a mistyped command.
func (a *application) arguments() (sources []entry, err error) {
	c, in, l := a.c, a.c.Args().Slice(), lister{c: a.c}
	least, inPlace, list := 2, c.Bool("in-place"), c.String("files-from")
	for _, replaced := range []bool{inPlace, list != ""} {
		if replaced {
			least--
		}
	}
	if err := wantArguments(c, least, len(in)); err != nil {
		return nil, err
	}
	var out string
	if !inPlace {
		in, out = in[:len(in)-1], in[len(in)-1]
		l.avoid, _ = os.Stat(out)
	}
	many := len(in) > 1 || list != ""
	if slices.Contains(in, pipe) && (many || inPlace) {
		return nil, errors.New("standard input must be the only IN, and needs an OUT")
	}
	for _, path := range in {
		found, err := l.list(path)
		if err != nil {
			return nil, err
		}
		sources, many = append(sources, found.entries...), many || found.folder
	}
	if list != "" {
		listed, err := l.fromFile(list)
		if err != nil {
			return nil, err
		}
		sources = append(sources, listed...)
	}
	if !inPlace {
		a.to, err = newDestination(out, c.String("format"), many)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(sources, func(e entry) (again bool) {
		again, seen[filepath.Clean(e.path)] = seen[filepath.Clean(e.path)], true
		return again
	}), err
}

func (a *application) checkOptions() error {
	c := a.c
	for _, pair := range [][2]string{{"in-place", "format"}, {"in-place", "compare"}, {"in-place", "skip-existing"}, {"bilevel", "compare"}} {
		if c.IsSet(pair[0]) && c.IsSet(pair[1]) {
			return fmt.Errorf("--%s and --%s do not go together", pair[0], pair[1])
		}
	}
	switch {
	case c.IsSet("quality") && a.to.format != "jpeg" && !a.to.inPlace():
		return errors.New("--quality is for JPEG; give --format jpeg, or an OUT that ends in .jpg")
	case c.Bool("bilevel") && a.to.format != "" && a.to.format != "png":
		return fmt.Errorf("--bilevel writes png, not %s", a.to.format)
	case c.Bool("bilevel") && outputOf(a.chain) == recipe.Depth:
		return errors.New("--bilevel is for masks, and this model gives depth maps")
	case a.to.path == pipe && c.Bool("json"):
		return errors.New("--json and the image cannot both go to standard output")
	case a.to.path == pipe && isTerminal(c.App.Writer):
		return errors.New("standard output is a terminal; redirect it, or name a file as OUT")
	case c.Bool("bilevel") && !a.to.inPlace():
		a.to.format = "png"
	}
	return nil
}

// run goes on past a bad file, and reports each file as it is done.
func (a *application) run(all []group) error {
	c, bar := a.c, newProgress(a.c)
	var written, skipped, failed int
	var failure error
	bar.set("filtering", 0, len(all))
	err := runBatch(c, len(all), func(i int, s *share) (result applied) {
		result.Input = all[i].path
		if result.err = a.file(all[i], s, &result); result.err != nil {
			result = applied{Input: result.Input, Error: result.err.Error(), err: result.err}
		}
		return result
	}, func(i int, result applied) error {
		defer bar.set("filtering", i+1, len(all))
		switch {
		case errors.Is(result.err, context.Canceled):
			return nil
		case result.err != nil:
			if failed, failure = failed+1, result.err; len(all) > 1 {
				bar.say("%s: %v", program, failure)
			}
		case result.Skipped:
			skipped++
		default:
			written++
		}
		for _, warning := range result.Warnings {
			bar.say("%s: warning: %s", program, warning)
		}
		if result.Scale != 0 && written == 1 && !c.Bool("quiet") {
			bar.say("values are stored times %g, in 16 bits", result.Scale)
		}
		if !c.Bool("json") {
			return nil
		}
		bar.clear()
		return printJSON(c, result)
	})
	bar.clear()
	summary := fmt.Sprintf("%d written, %d skipped", written, skipped)
	switch {
	case err != nil && len(all) > 1:
		return fmt.Errorf("%w: %s, %d failed, of %d files", interruption(err), summary, failed, len(all))
	case err != nil:
		return err
	case len(all) == 1 && skipped == 0:
		return failure
	case failed > 0:
		return fmt.Errorf("%d of %d files failed; %s", failed, len(all), summary)
	case !c.Bool("quiet"):
		bar.say("%s", summary)
	}
	return nil
}

// file takes one group from its files to its output.
func (a *application) file(g group, s *share, result *applied) error {
	if g.err != nil {
		return g.err
	}
	path, format := a.to.file(g.entry, strings.EqualFold(filepath.Ext(g.path), ".pfm"))
	if path != pipe {
		if err := a.out.check(path); errors.Is(err, errInput) {
			return fmt.Errorf("%w, or give --in-place and no OUT", err)
		} else if err != nil {
			return err
		}
	}
	if _, err := imagefile.Format(format); err != nil {
		return about(path+": cannot write it in place", err)
	}
	if a.c.Bool("skip-existing") {
		if result.Output, result.Skipped = a.to.exists(g.entry); result.Skipped {
			return nil
		}
	}
	in, err := a.reader.open(g, s.admit)
	if err != nil {
		return err
	}
	if in.source.More && a.to.inPlace() {
		return fmt.Errorf("%s: all but the first of its pages or frames would be lost; write elsewhere", g.path)
	}
	picture, err := a.filter(in, s, result)
	if err != nil {
		return fmt.Errorf("%s: %w", in.describe(g), err)
	}

	_, float := picture.Image.(*floatimage.Image)
	result.Output, format = a.to.file(g.entry, float)
	encoder := imagefile.Encoder{Quality: a.c.Int("quality"), Bilevel: a.c.Bool("bilevel"), Threads: s.threads}
	encode := func(w io.Writer) error { return encoder.Encode(interruptible{s.ctx, w}, format, picture) }
	if result.Output == pipe {
		return encode(a.c.App.Writer)
	}
	return a.out.write(result.Output, encode)
}

// filter returns the picture to write, and fills in how it came about.
func (a *application) filter(in images, s *share, result *applied) (imagefile.Picture, error) {
	c, source, kind := a.c, in.source, outputOf(a.chain)
	options := filter.Options{
		With: in.with, Strength: new(c.Float64("strength")), Threads: s.threads,
		Float: a.to.format == "pfm", Jacobi: c.Bool("jacobi"), Tolerance: c.Float64("tolerance"), Unknown: a.unknown(),
	}
	start := time.Now()
	img, solves, err := a.chain.Run(s.ctx, source.Image, &options)
	if result.FilterSeconds = time.Since(start).Seconds(); err != nil {
		return imagefile.Picture{}, err
	}
	result.Width, result.Height, result.Solves = img.Bounds().Dx(), img.Bounds().Dy(), solves
	for _, path := range in.partial {
		result.Warnings = append(result.Warnings, firstPageOnly(path))
	}
	for _, solve := range solves {
		if !solve.Converged {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s: rounding error stopped a solve at a residual of %.2g", result.Input, solve.Residual))
		}
	}

	picture := imagefile.Picture{Image: img}
	if kind == recipe.Picture {
		picture.Metadata = source.Metadata
	}
	// The pixels of an enlarged result are finer.
	picture.Resolution = source.Resolution
	picture.Resolution.X *= float64(result.Width) / float64(source.Image.Bounds().Dx())
	picture.Resolution.Y *= float64(result.Height) / float64(source.Image.Bounds().Dy())
	if c.Bool("compare") {
		picture.Image = comparison(source.Image, img, a.reader.depthSource, kind == recipe.Depth, c.StringSlice("model"))
	} else if kind == recipe.Depth {
		picture.Image, err = a.storeDepth(img, result)
	}
	return picture, err
}

// An interruptible is a writer that fails once its context is done.
type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.w.Write(p)
}
