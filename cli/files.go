package cli

import (
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
)

// A listing is the images at a path: one file, or those in a folder.
type listing struct {
	path   string
	folder bool
	files  map[string]string // by name without extension
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// cause strips an error of the system call's name and path, for messages that have their own.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// list passes over hidden files, which systems leave in folders, and notes any other file
// that is not named as an image.
func list(path string, notes io.Writer) (listing, error) {
	info, err := os.Stat(path)
	if err != nil {
		return listing{}, fmt.Errorf("%s: %w", path, cause(err))
	}
	if !info.IsDir() {
		return listing{path, false, map[string]string{stem(path): path}}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return listing{}, err
	}
	l, skipped := listing{path, true, map[string]string{}}, []string(nil)
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		switch twin := l.files[stem(file)]; {
		case strings.HasPrefix(entry.Name(), ".") || entry.IsDir():
		case !imagefile.IsImage(file):
			skipped = append(skipped, file)
		case twin != "":
			return l, fmt.Errorf("%s and %s have one name; files pair up by name, whatever the extension", twin, file)
		default:
			l.files[stem(file)] = file
		}
	}
	if len(skipped) > 0 {
		say(notes, "skipping %d of the files in %s, such as %s: not an image format that is read", len(skipped), path, filepath.Base(skipped[0]))
	}
	if len(l.files) == 0 {
		return l, fmt.Errorf("%s: the folder has no images", path)
	}
	return l, nil
}

// A group is the files that belong to one image.
type group struct {
	source, target, weights string
	with                    map[string]string
}

// paths lists the group's files.
func (g group) paths() []string {
	return slices.DeleteFunc(append([]string{g.source, g.target, g.weights}, slices.Sorted(maps.Values(g.with))...), func(p string) bool { return p == "" })
}

// groups pairs up the sources with the targets (or none for ""), and with the files that
// --weights and --with name.
func groups(c *cli.Context, r *recipe.Recipe, sourcePath, targetPath string) (all []group, folder bool, err error) {
	sources, err := list(sourcePath, c.App.ErrWriter)
	if err != nil {
		return nil, false, err
	}
	for _, name := range slices.Sorted(maps.Keys(sources.files)) {
		all = append(all, group{source: sources.files[name], with: map[string]string{}})
	}
	// join gives each group its partner at a path. A single file partners every source.
	join := func(path string, optional, exact bool, set func(*group, string)) error {
		if path == "" {
			return nil
		}
		partners, err := list(path, c.App.ErrWriter)
		if err != nil {
			return err
		}
		if exact && sources.folder && !partners.folder {
			return fmt.Errorf("%s is a folder, so %s must be one too", sourcePath, path)
		}
		for i, g := range all {
			if file, ok := partners.files[stem(g.source)]; ok {
				set(&all[i], file)
			} else if !partners.folder {
				set(&all[i], path)
			} else if !optional {
				return fmt.Errorf("%s has no partner in %s", g.source, path)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(partners.files)) {
			if exact && sources.folder && sources.files[name] == "" {
				return fmt.Errorf("%s has no partner in %s", partners.files[name], sourcePath)
			}
		}
		return nil
	}
	if err := join(targetPath, false, true, func(g *group, file string) { g.target = file }); err != nil {
		return nil, false, err
	}
	if err := join(c.String("weights"), false, false, func(g *group, file string) { g.weights = file }); err != nil {
		return nil, false, err
	}
	with, err := withPaths(c, r)
	if err != nil {
		return nil, false, err
	}
	for _, name := range slices.Sorted(maps.Keys(with)) {
		if err := join(with[name], slices.Contains(r.Either, name), false, func(g *group, file string) { g.with[name] = file }); err != nil {
			return nil, false, err
		}
	}
	for _, g := range all {
		if err := r.CheckInputs(slices.Collect(maps.Keys(g.with))); err != nil {
			return nil, false, fmt.Errorf("%s has no partner: %w", g.source, err)
		}
	}
	return all, sources.folder, nil
}

func withPaths(c *cli.Context, r *recipe.Recipe) (map[string]string, error) {
	with := map[string]string{}
	for _, option := range c.StringSlice("with") {
		name, path, _ := strings.Cut(option, "=")
		if path == "" || with[name] != "" {
			return nil, fmt.Errorf("--with %s: give each input once, as NAME=PATH", option)
		}
		with[name] = path
	}
	if err := r.CheckInputs(slices.Sorted(maps.Keys(with))); err != nil {
		return nil, fmt.Errorf("--with: %w", err)
	}
	return with, nil
}

// images are a group's files, decoded. Those that it lacks are nil.
type images struct {
	source, target, weights image.Image
	with                    map[string]image.Image
	profile                 []byte // the source's
}

// open decodes a group's files, and checks that they have one size.
func (g group) open() (images, error) {
	byPath := map[string]imagefile.Picture{}
	paths := g.paths()
	for _, path := range paths {
		picture, err := imagefile.Open(path)
		if err != nil {
			return images{}, err
		}
		byPath[path] = picture
		if a, b := byPath[paths[0]].Image.Bounds().Size(), picture.Image.Bounds().Size(); a != b {
			return images{}, fmt.Errorf("the sizes differ: %s is %d×%d, but %s is %d×%d", paths[0], a.X, a.Y, path, b.X, b.Y)
		}
	}
	all := images{byPath[g.source].Image, byPath[g.target].Image, byPath[g.weights].Image, map[string]image.Image{}, byPath[g.source].Profile}
	for name, path := range g.with {
		all.with[name] = byPath[path].Image
	}
	return all, nil
}
