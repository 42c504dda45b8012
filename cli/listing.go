package cli

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/cases"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"example.com/ssvr.git/filter/imagefile"
)

// pipe stands for standard input or output.
const pipe = "-"

// An entry is an image file that a command was given.
type entry struct {
	path string
	// name is the path below the folder that was given, without the extension. Partners have
	// one name, and so does the output.
	name string
	// listed marks an entry of a file list, whose name may start with folders that its partners' lack.
	listed bool
	err    error // why the file cannot be used
}

// A listing is the images at a path: one file, or those in a folder and below it.
type listing struct {
	path    string
	folder  bool
	entries []entry
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// fold maps the spellings of a name that macOS takes for one file to one string.
func fold(name string) string { return norm.NFC.String(cases.Fold().String(norm.NFD.String(name))) }

// about puts a path in front of an error, in place of the system call's name and path.
func about(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// A lister finds images. It passes over what systems leave in folders, and keeps a note of
// whatever else it passes over.
type lister struct {
	c       *cli.Context
	avoid   fs.FileInfo // the output folder, or nil
	skipped []string
}

func clutter(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"thumbs.db", "desktop.ini", "@eadir", "__macosx"}, strings.ToLower(name))
}

// isImage goes by the extension, since camera raw files and backups would pass for images by their
// contents. Only a file with no extension is looked into.
func isImage(path string) bool {
	if filepath.Ext(path) != "" {
		return imagefile.IsImage(path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	found := errors.New("an image")
	_, err := imagefile.Decoder{Admit: func(image.Point) error { return found }}.Open(path)
	return errors.Is(err, found) || errors.Is(err, imagefile.ErrTooLarge)
}

// list returns the images at a path, of which there must be some.
func (l *lister) list(path string) (listing, error) {
	if path == pipe {
		return listing{path, false, []entry{{path: pipe, name: "stdin"}}}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return listing{}, about(path, err)
	}
	if !info.IsDir() {
		return listing{path, false, []entry{{path: path, name: withoutExtension(filepath.Base(path))}}}, nil
	}
	entries := l.walk(path, "", nil)
	if l.note(path); len(entries) == 0 && l.c.Context.Err() == nil {
		return listing{}, fmt.Errorf("%s: the folder has no images", path)
	}
	return listing{path, true, entries}, l.c.Context.Err()
}

// walk follows links to folders, except to one of the parents that it is already in.
func (l *lister) walk(folder, name string, parents []fs.FileInfo) (entries []entry) {
	if info, err := os.Stat(folder); err == nil {
		if len(parents) > 0 && os.SameFile(info, l.avoid) || slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
			return nil
		}
		parents = append(parents, info)
	}
	files, err := os.ReadDir(folder)
	if err != nil {
		return []entry{{path: folder, name: name, err: about(folder, err)}}
	}
	for _, file := range files {
		if !clutter(file.Name()) && l.c.Context.Err() == nil {
			entries = append(entries, l.visit(filepath.Join(folder, file.Name()), filepath.Join(name, file.Name()), parents)...)
		}
	}
	return entries
}

func (l *lister) visit(path, name string, parents []fs.FileInfo) []entry {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return l.walk(path, name, parents)
	case !isImage(path) || err == nil && !info.Mode().IsRegular():
		l.skipped = append(l.skipped, path)
		return nil
	}
	return []entry{{path: path, name: withoutExtension(name)}}
}

func (l *lister) note(where string) {
	if len(l.skipped) > 0 {
		say(l.c.App.ErrWriter, "skipping %d of the files in %s, such as %s: not named as images", len(l.skipped), where, l.skipped[0])
	}
	l.skipped = nil
}

// fromFile returns the images that a text file lists. Each keeps its whole path as its name, as in
// rsync, so that the parts of a list that is split up can share an output folder.
func (l *lister) fromFile(list string) (entries []entry, err error) {
	paths, err := readFileList(l.c, list)
	if err != nil {
		return nil, about(list, err)
	}
	for _, path := range paths {
		path = filepath.Clean(path)
		name := strings.TrimLeft(path[len(filepath.VolumeName(path)):], string(filepath.Separator))
		for name == ".." || strings.HasPrefix(name, ".."+string(filepath.Separator)) {
			name = name[min(3, len(name)):]
		}
		if path == pipe {
			path = "./" + pipe
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			entries = append(entries, entry{path: path, name: name, err: about(path, err)})
		case info.IsDir() || !clutter(filepath.Base(path)):
			entries = append(entries, l.visit(path, name, nil)...)
		}
	}
	for i := range entries {
		entries[i].listed = true
	}
	if l.note(list); len(entries) == 0 {
		return nil, fmt.Errorf("%s: the list has no images", list)
	}
	return entries, l.c.Context.Err()
}

// readFileList reads paths that end with NUL, as they are, or else one a line, as people type them.
func readFileList(c *cli.Context, list string) (paths []string, err error) {
	const limit = 1 << 28
	in := standardInput(c)
	if list != pipe {
		file, err := os.Open(list)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), limit+1))
	if err != nil {
		return nil, err
	}
	if len(text) > limit {
		return nil, fmt.Errorf("a list may have at most %d MiB", limit>>20)
	}
	if bytes.HasSuffix(text, []byte{0}) {
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 }), nil
	}
	if bytes.Contains(text, []byte{0}) {
		return nil, errors.New("not a list of paths; save it as UTF-8 text")
	}
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); len(line) >= 2 && line[0] == '"' && line[len(line)-1] == '"' {
			line = line[1 : len(line)-1] // from Explorer's "Copy as path"
		}
		if line != "" {
			paths = append(paths, line)
		}
	}
	return paths, nil
}
