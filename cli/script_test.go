package cli_test

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/ssvr.git/cli"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/testimages"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ssvr-filter": cli.Main}) }

// TestScripts runs testdata/script, where the program is a process of its own.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"photo": writePhotos, "describe": describe},
	})
}

// writePhotos is "photo FILE...". It writes noisy 48×32 pictures, at 300 dpi.
func writePhotos(ts *testscript.TestScript, _ bool, paths []string) {
	for _, path := range paths {
		seed := uint64(crc32.ChecksumIEEE([]byte(path)))
		picture := imagefile.Picture{Image: testimages.Noise(20)(testimages.Photo(48, 32, seed), seed)}
		picture.Resolution = imagefile.Resolution{X: 300, Y: 300}
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(path)), 0o777))
		ts.Check(imagefile.Save(ts.MkAbs(path), picture))
	}
}

// describe is "describe FILE". It prints an image's type, size and resolution, and its first row in grey.
func describe(ts *testscript.TestScript, _ bool, args []string) {
	p, err := imagefile.Decoder{Measured: true}.Open(ts.MkAbs(args[0]))
	ts.Check(err)
	size := p.Image.Bounds().Size()
	fmt.Fprintf(ts.Stdout(), "%T %dx%d %.0f dpi:", p.Image, size.X, size.Y, p.Resolution.X)
	for x := range size.X {
		v, _, _, _ := p.Image.At(x, 0).RGBA()
		fmt.Fprint(ts.Stdout(), " ", v)
	}
	fmt.Fprintln(ts.Stdout())
}
