package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// A group is the files that belong to one image. Its entry is the source's, with an error if
// a partner is missing.
type group struct {
	entry
	target, weights string
	with            map[string]string
}

// paths lists the group's files.
func (g group) paths() []string {
	return slices.DeleteFunc(append([]string{g.path, g.target, g.weights}, slices.Sorted(maps.Values(g.with))...), func(p string) bool { return p == "" })
}

func allPaths(groups []group) (paths []string) {
	for _, g := range groups {
		paths = append(paths, g.paths()...)
	}
	return paths
}

// partners finds the file at a path that goes with a source.
type partners struct {
	listing
	byName map[string][]entry // folded
}

func newPartners(c *cli.Context, path string) (partners, error) {
	if path == pipe {
		return partners{}, errors.New("only apply's IN can come from standard input")
	}
	l, err := (&lister{c: c}).list(path)
	p := partners{l, map[string][]entry{}}
	for _, e := range l.entries {
		p.byName[fold(e.name)], err = append(p.byName[fold(e.name)], e), cmp.Or(err, e.err)
	}
	return p, err
}

// find returns "" if there is no partner. Case and the encoding of accents count only between
// files that differ in nothing else. A single file partners every source.
func (p partners) find(source entry) (string, error) {
	if !p.folder {
		return p.path, nil
	}
	name, found := source.name, p.byName[fold(source.name)]
	for more := source.listed; more && found == nil; found = p.byName[fold(name)] {
		_, name, more = strings.Cut(name, string(filepath.Separator))
	}
	if exact := slices.DeleteFunc(slices.Clone(found), func(e entry) bool { return e.name != name }); len(exact) > 0 {
		found = exact
	}
	switch len(found) {
	case 0:
		return "", nil
	case 1:
		return found[0].path, nil
	}
	return "", sameName(found[0].path, found[1].path)
}

func sameName(a, b string) error {
	return fmt.Errorf("%s and %s have one name; files pair up by name, whatever the extension", a, b)
}

// join gives each group its partner.
func (p partners) join(all []group, optional bool, set func(*group, string)) {
	for i := range all {
		file, err := p.find(all[i].entry)
		if file != "" {
			set(&all[i], file)
		} else if err == nil && !optional {
			err = fmt.Errorf("%s has no partner in %s", all[i].path, p.path)
		}
		all[i].err = cmp.Or(all[i].err, err)
	}
}

// inputChecker is a recipe, or a chain of filters.
type inputChecker interface{ CheckInputs(names []string) error }

// newGroups gives sources the files that --weights and --with name.
func newGroups(c *cli.Context, sources []entry, r inputChecker) ([]group, error) {
	all := make([]group, len(sources))
	for i, source := range sources {
		all[i] = group{entry: source, with: map[string]string{}}
	}
	if path := c.String("weights"); path != "" {
		p, err := newPartners(c, path)
		if err != nil {
			return nil, err
		}
		p.join(all, false, func(g *group, file string) { g.weights = file })
	}
	with, err := withPaths(c, r)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(with))
	for i, name := range names {
		p, err := newPartners(c, with[name])
		if err != nil {
			return nil, err
		}
		optional := r.CheckInputs(slices.Concat(names[:i], names[i+1:])) == nil
		p.join(all, optional, func(g *group, file string) { g.with[name] = file })
	}
	for i, g := range all {
		if err := r.CheckInputs(slices.Collect(maps.Keys(g.with))); err != nil && g.err == nil {
			all[i].err = fmt.Errorf("%s has no partner: %w", g.path, err)
		}
	}
	return all, nil
}

func withPaths(c *cli.Context, r inputChecker) (map[string]string, error) {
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

// pairs returns the groups for train and eval, whose results would mislead if a file were left
// out. The targets' path may be "".
func pairs(c *cli.Context, r inputChecker, sourcePath, targetPath string) ([]group, error) {
	sources, err := newPartners(c, sourcePath)
	if err != nil {
		return nil, err
	}
	all, err := newGroups(c, sources.entries, r)
	if err != nil {
		return nil, err
	}
	var targets partners
	if targetPath != "" {
		if targets, err = newPartners(c, targetPath); err != nil {
			return nil, err
		}
		if sources.folder && !targets.folder {
			return nil, fmt.Errorf("%s is a folder, so %s must be one too", sourcePath, targetPath)
		}
		targets.join(all, false, func(g *group, file string) { g.target = file })
	}
	taken := map[string]string{}
	for _, g := range all {
		if g.err != nil {
			return nil, g.err
		}
		if twin := taken[g.target]; twin != "" && g.target != "" {
			return nil, sameName(twin, g.path)
		}
		taken[g.target] = g.path
	}
	for _, target := range targets.entries {
		if sources.folder && taken[target.path] == "" {
			return nil, fmt.Errorf("%s has no partner in %s", target.path, sourcePath)
		}
	}
	return all, nil
}
