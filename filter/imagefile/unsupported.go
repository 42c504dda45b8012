package imagefile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// An unsupportedError is about a file that other programs may well read. It ends with a
// command that converts the file.
type unsupportedError struct {
	cause error
	float bool   // whether the samples are floating-point, so that PNG would clip them
	path  string // or "" for a stream
}

func (e *unsupportedError) Unwrap() error { return e.cause }

func (e *unsupportedError) Error() string {
	from, to := "-", "converted"
	if e.path != "" {
		if from = e.path; strings.HasPrefix(from, "-") {
			from = "./" + from
		}
		to = strings.TrimSuffix(from, filepath.Ext(from)) + "-converted"
	}
	if e.float {
		to += ".pfm"
	} else {
		to += ".png"
	}
	return fmt.Sprintf("%v; convert it with ImageMagick: magick %s -auto-orient %s", e.cause, quote(from), quote(to))
}

// quote makes a path one word of a shell command.
func quote(path string) string {
	if plain, _ := regexp.MatchString(`^[\pL\pN_./+-]+$`, path); plain {
		return path
	}
	if runtime.GOOS == "windows" {
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
