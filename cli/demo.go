package cli

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/filter/score"
	"example.com/ssvr.git/filter/train"
	"example.com/ssvr.git/testimages"
)

const demoFile = "ssvr-demo.png"

func demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "learn a denoiser from generated pairs, and write " + demoFile + " to show it", ArgsUsage: "[OUT]", Action: demo,
		Flags: []cli.Flag{threadsFlag()},
	}
}

func demo(c *cli.Context) error {
	const pairs, sigma = 12, 25
	if err := wantArguments(c, 0, 1); err != nil {
		return err
	}
	to, err := newDestination(cmp.Or(c.Args().First(), demoFile), "", false)
	if err != nil {
		return err
	}
	if to.path == pipe {
		return errors.New("demo writes to a file or a folder")
	}
	if to.folder {
		to.path, to.format = filepath.Join(to.path, demoFile), "png"
	}
	out := newOutputs()
	defer out.tidy()

	say(c.App.Writer, "Learning from %d generated pictures with noise of sigma %d.", pairs, sigma)
	var clean train.Pairs
	for seed := range uint64(pairs) {
		clean = append(clean, train.Example{Target: testimages.Photo(160, 160, seed)})
	}
	photo, err := recipe.Builtin("photo")
	if err != nil {
		return err
	}
	model, report, err := train.Fit(c.Context, train.Degrade(clean, testimages.Noise(sigma)), train.Options{Recipe: photo, HoldOut: -1, Threads: c.Int("threads")})
	if err != nil {
		return err
	}
	f, err := filter.New(model)
	if err != nil {
		return err
	}
	original := testimages.Photo(400, 300, pairs)
	before := testimages.Noise(sigma)(original, pairs)
	after, _, err := f.Run(c.Context, before, &filter.Options{Threads: c.Int("threads")})
	if err != nil {
		return err
	}
	var psnr [2]float64
	for i, img := range []image.Image{before, after} {
		scores, err := score.Compare(img, original, score.Options{})
		if err != nil {
			return err
		}
		psnr[i] = *scores.PSNR
	}
	sheet := sideBySide([]image.Image{before, after, original}, fmt.Sprintf("before: %.1f dB", psnr[0]), fmt.Sprintf("after: %.1f dB", psnr[1]), "original")
	encoder := imagefile.Encoder{Threads: c.Int("threads")}
	if err := out.write(to.path, func(w io.Writer) error { return encoder.Encode(w, to.format, imagefile.Picture{Image: sheet}) }); err != nil {
		return err
	}
	say(c.App.Writer, "Trained in %.1f s. An unseen picture went from %.1f dB to %.1f dB, a gain of %.1f dB.\nWrote %s.",
		report.Elapsed.Seconds(), psnr[0], psnr[1], psnr[1]-psnr[0], to.path)
	return nil
}
