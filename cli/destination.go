package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/ssvr.git/filter/imagefile"
)

// A destination is OUT: a file, a folder or a pipe. With no path, it is the sources themselves.
type destination struct {
	path   string
	format string // or "" for each image's default
	folder bool
}

// newDestination checks OUT against --format, and against whether IN stands for many files.
func newDestination(path, format string, many bool) (d destination, err error) {
	if path == "" {
		return d, errors.New("OUT is empty")
	}
	info, missing := os.Stat(path)
	d = destination{path: path, folder: path != pipe && missing == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1])}
	if many && !d.folder && (path == pipe || missing == nil || imagefile.IsImage(path)) {
		return d, fmt.Errorf("%s: IN is a folder or several files, so OUT must be a folder", path)
	}
	d.folder = d.folder || many
	if format != "" {
		if d.format, err = imagefile.Format(format); err != nil {
			return d, fmt.Errorf("--format: %w", err)
		}
	}
	if d.folder || path == pipe || format != "" && !imagefile.IsImage(path) {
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

func (d destination) inPlace() bool { return d.path == "" }

// file returns where a source's result goes, which may depend on whether that is in floats.
func (d destination) file(source entry, float bool) (path, format string) {
	if format = cmp.Or(d.format, "png"); float {
		format = cmp.Or(d.format, "pfm")
	}
	switch {
	case d.inPlace():
		return source.path, filepath.Ext(source.path)
	case d.folder:
		return filepath.Join(d.path, source.name+"."+strings.Replace(format, "jpeg", "jpg", 1)), format
	}
	return d.path, format
}

// exists reports whether a source has a result already.
func (d destination) exists(source entry) (path string, ok bool) {
	for _, float := range []bool{false, true} {
		path, _ := d.file(source, float)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != pipe {
			return path, true
		}
	}
	return "", false
}

// separate fails the groups that would share an output. Neither is written, since either may be
// the one that was meant.
func (d destination) separate(all []group) {
	first := map[string]int{}
	for i, g := range all {
		if g.err != nil {
			continue
		}
		path, _ := d.file(g.entry, false)
		if d.inPlace() {
			path, _ = filepath.Abs(path)
			path, _ = filepath.EvalSymlinks(path)
		}
		j, taken := first[path]
		if !taken || path == "" {
			first[path] = i
			continue
		}
		for _, pair := range [][2]int{{i, j}, {j, i}} {
			all[pair[0]].err = fmt.Errorf("%s: it would share %s with %s; rename one of them", all[pair[0]].path, path, all[pair[1]].path)
		}
	}
}
