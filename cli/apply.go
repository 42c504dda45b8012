package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
)

func applyCommand() *cli.Command {
	return &cli.Command{
		Name: "apply", Usage: "filter an image, or a folder of them", ArgsUsage: "IN OUT", Action: apply,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "model", Aliases: []string{"m"}, Value: filter.Default, Usage: "a built-in model's `NAME`, or a model file"},
			withFlag(),
			&cli.Float64Flag{Name: "strength", Value: 1, Usage: "go a share `S` of the way from the input to the model's output"},
			&cli.StringFlag{Name: "format", Usage: "write `png`, jpeg, tiff or pfm", DefaultText: "by OUT's extension; in a folder png, or pfm for floats"},
			disparityFlag(),
			&cli.BoolFlag{Name: "jacobi", Usage: "solve stages with edges by Jacobi's method, not by conjugate gradients", DisableDefaultText: true},
			&cli.Float64Flag{Name: "tolerance", Usage: "stop a solve at this RMS `RESIDUAL`", DefaultText: "1e-6"},
			&cli.BoolFlag{Name: "keep-going", Usage: "write the good files even if some are bad", DisableDefaultText: true},
			threadsFlag(),
			jsonFlag("print a line of JSON for each file"),
		},
	}
}

// applied is what --json prints of one file.
type applied struct {
	Input         string         `json:"input"`
	Output        string         `json:"output"`
	Width         int            `json:"width"`
	Height        int            `json:"height"`
	FilterSeconds float64        `json:"filter_seconds"`
	Solves        []filter.Solve `json:"solves,omitempty"`
}

func apply(c *cli.Context) error {
	if err := wantArguments(c, 2, 2); err != nil {
		return err
	}
	f, err := openFilter(c)
	if err != nil {
		return err
	}
	all, folder, err := groups(c, &f.Model().Recipe, c.Args().Get(0), "")
	if err != nil {
		return err
	}
	to, err := newDestination(c.Args().Get(1), c.String("format"), folder)
	if err != nil {
		return err
	}
	out := newOutputs(append(allPaths(all), c.String("model"))...)
	defer out.discard()

	results, failures := make([]applied, len(all)), make([]error, len(all))
	err = eachGroup(c, all, func(i, threads int) error {
		options := filter.Options{Strength: new(c.Float64("strength")), Threads: threads, Float: to.format == "pfm", Jacobi: c.Bool("jacobi"), Tolerance: c.Float64("tolerance")}
		if results[i], failures[i] = applyOne(c, f, all[i], options, to, out); c.Bool("keep-going") {
			return c.Context.Err()
		}
		return failures[i]
	})
	if err != nil && len(all) > 1 && c.Context.Err() == nil {
		err = fmt.Errorf("%w\nnothing was written; --keep-going writes the good files", err)
	}
	if err == nil {
		err = out.commit()
	}
	if err != nil {
		return err
	}
	return reportApplied(c, results, failures)
}

func reportApplied(c *cli.Context, results []applied, failures []error) error {
	failed := 0
	for i, result := range results {
		if failures[i] != nil {
			say(c.App.ErrWriter, "%s: %v", program, failures[i])
			failed++
			continue
		}
		for _, solve := range result.Solves {
			if !solve.Converged {
				say(c.App.ErrWriter, "%s: rounding error stopped a solve at a residual of %.2g", result.Input, solve.Residual)
			}
		}
		if c.Bool("json") {
			if err := printJSON(c, result); err != nil {
				return err
			}
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d files failed", failed, len(results))
	}
	return nil
}

func applyOne(c *cli.Context, f *filter.Filter, g group, options filter.Options, to destination, out *outputs) (applied, error) {
	in, err := g.open()
	if err != nil {
		return applied{}, err
	}
	options.With = in.with
	start := time.Now()
	img, solves, err := f.Run(c.Context, in.source, &options)
	seconds := time.Since(start).Seconds()
	if err != nil {
		return applied{}, fmt.Errorf("%s: %w", g.source, err)
	}
	format, path := cmp.Or(to.format, "png"), to.path
	if _, float := img.(*floatimage.Image); float {
		format = cmp.Or(to.format, "pfm")
	}
	if to.folder {
		path = filepath.Join(path, stem(g.source)+"."+strings.Replace(format, "jpeg", "jpg", 1))
	}
	picture := imagefile.Picture{Image: img}
	if f.Model().Recipe.Output() == recipe.Picture {
		picture.Profile = in.profile
	}
	err = out.write(path, func(w io.Writer) error { return imagefile.Encode(w, format, picture) })
	return applied{g.source, path, img.Bounds().Dx(), img.Bounds().Dy(), seconds, solves}, err
}

// A destination is OUT. The format is "" for a folder in which each image gets its default.
type destination struct {
	path, format string
	folder       bool
}

func newDestination(path, format string, fromFolder bool) (d destination, err error) {
	if path == "" {
		return d, errors.New("OUT is empty")
	}
	info, missing := os.Stat(path)
	d = destination{path: path, folder: missing == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1])}
	if fromFolder && !d.folder && (missing == nil || imagefile.IsImage(path)) {
		return d, fmt.Errorf("%s: IN is a folder, so this must be one too", path)
	}
	d.folder = d.folder || fromFolder
	if format != "" {
		if d.format, err = imagefile.Format(format); err != nil {
			return d, fmt.Errorf("--format: %w", err)
		}
	}
	if d.folder || format != "" && !imagefile.IsImage(path) {
		return d, nil
	}
	implied, err := imagefile.Format(filepath.Ext(path))
	if err != nil {
		return d, fmt.Errorf("%s: %w", path, err)
	}
	if d.format = cmp.Or(d.format, implied); d.format != implied {
		return d, fmt.Errorf("%s: its extension does not match --format %s", path, format)
	}
	return d, nil
}

func allPaths(groups []group) (paths []string) {
	for _, g := range groups {
		paths = append(paths, g.paths()...)
	}
	return paths
}

// eachGroup shares --threads among the groups. Decoding and encoding take one thread each, so
// files run side by side, but few enough to bound the memory.
func eachGroup(c *cli.Context, all []group, work func(i, threads int) error) error {
	threads := cmp.Or(c.Int("threads"), runtime.GOMAXPROCS(0))
	atOnce := min(threads, len(all), 8)
	workers, ctx := errgroup.WithContext(c.Context)
	workers.SetLimit(atOnce)
	for i := range all {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(i, threads/atOnce)
		})
	}
	return workers.Wait()
}
