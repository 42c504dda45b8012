package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/feature"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/registry"
	"example.com/ssvr.git/loss"
)

var listKinds = []string{"models", "recipes", "losses", "features"}

func listCommand() *cli.Command {
	return &cli.Command{
		Name: "list", Usage: "list the built-in models, recipes, losses and features", ArgsUsage: "[models|recipes|losses|features]", Action: runList,
		Description: examples("list", "list losses"),
		Flags:       []cli.Flag{switchFlag("json", "print the lists as one JSON object")},
	}
}

func catalogue() (map[string][]registry.Entry, error) {
	all := map[string][]registry.Entry{"losses": loss.List(), "features": feature.List()}
	for _, name := range filter.Builtins() {
		m, err := openModel(name)
		if err != nil {
			return nil, err
		}
		all["models"] = append(all["models"], registry.Entry{Name: name, Doc: m.Description})
	}
	for _, name := range recipe.Names() {
		r, err := recipe.Builtin(name)
		if err != nil {
			return nil, err
		}
		all["recipes"] = append(all["recipes"], registry.Entry{Name: name, Doc: r.Description})
	}
	return all, nil
}

func runList(c *cli.Context) error {
	if err := wantArguments(c, 0, 1); err != nil {
		return err
	}
	all, err := catalogue()
	if err != nil {
		return err
	}
	kinds := listKinds
	if kind := c.Args().First(); kind != "" {
		if all[kind] == nil {
			return registry.Unknown("list", kind, kinds)
		}
		kinds, all = []string{kind}, map[string][]registry.Entry{kind: all[kind]}
	}
	if c.Bool("json") {
		return printJSON(c, all)
	}
	table := tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
	for _, kind := range kinds {
		say(table, "%s:", kind)
		for _, entry := range all[kind] {
			say(table, "  %s\t%s%s", entry.Name, entry.Doc, defaults(entry.Params))
		}
	}
	return table.Flush()
}

func defaults(params map[string]json.RawMessage) string {
	if len(params) == 0 {
		return ""
	}
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(params)) {
		parts = append(parts, fmt.Sprintf("%s=%s", key, params[key]))
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
