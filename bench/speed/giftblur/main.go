// Command giftblur is the least that a Go program can do to a PNG: it decodes one, applies
// gift's Gaussian blur, and encodes it.
package main

import (
	"errors"
	"image"
	"image/png"
	"log"
	"os"

	"github.com/disintegration/gift"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: giftblur IN OUT")
	}
	if err := blur(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func blur(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	src, err := png.Decode(in)
	if err != nil {
		return err
	}
	dst := image.NewNRGBA(src.Bounds())
	gift.New(gift.GaussianBlur(1)).Draw(dst, src)
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(out, dst), out.Close())
}
