package cli

import (
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"io"
	"path/filepath"

	"github.com/urfave/cli/v2"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/imagefile"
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
	if to.folder {
		to.path, to.format = filepath.Join(to.path, demoFile), "png"
	}
	out := newOutputs()
	defer out.discard()

	say(c.App.Writer, "Learning from %d generated pictures with noise of sigma %d.", pairs, sigma)
	var clean train.Pairs
	for seed := range uint64(pairs) {
		clean = append(clean, train.Example{Target: testimages.Photo(160, 160, seed)})
	}
	model, report, err := train.Fit(c.Context, train.Degrade(clean, testimages.Noise(sigma)), train.Options{HoldOut: -1, Threads: c.Int("threads")})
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
	if err := out.write(to.path, func(w io.Writer) error { return imagefile.Encode(w, to.format, sheet) }); err != nil {
		return err
	}
	if err := out.commit(); err != nil {
		return err
	}
	say(c.App.Writer, "Trained in %.1f s. An unseen picture went from %.1f dB to %.1f dB, a gain of %.1f dB.\nWrote %s.",
		report.Elapsed.Seconds(), psnr[0], psnr[1], psnr[1]-psnr[0], to.path)
	return nil
}

// sideBySide lays out pictures of one size, each under its label.
func sideBySide(pictures []image.Image, labels ...string) imagefile.Picture {
	const gap, header = 8, 24
	size := pictures[0].Bounds().Size()
	sheet := image.NewRGBA(image.Rect(0, 0, gap+len(pictures)*(size.X+gap), header+size.Y+gap))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for i, picture := range pictures {
		at := image.Pt(gap+i*(size.X+gap), header)
		draw.Draw(sheet, image.Rectangle{at, at.Add(size)}, picture, picture.Bounds().Min, draw.Src)
		(&font.Drawer{Dst: sheet, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(at.X, header-gap)}).DrawString(labels[i])
	}
	return imagefile.Picture{Image: sheet}
}
