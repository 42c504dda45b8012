package loss

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/ssvr.git/internal/registry"
)

var losses = registry.Registry[Loss]{Kind: "loss"}

// Register makes a loss known to [Parse] by its name; call it from init. The
// exported fields of defaults, named as encoding/json names them, become the
// parameters. doc is one line for listings. Register panics if the name is taken.
func Register(defaults Loss, doc string) { losses.Add(defaults.Name(), doc, defaults) }

// An Entry is a registered loss: its Name, Doc and the defaults of its Params.
type Entry = registry.Entry

// List describes the registered losses, in order of name.
func List() []Entry { return losses.List() }

// assignment matches the start of a parameter. A comma that no key follows is
// part of an expression, as in max(r, 0).
var assignment = regexp.MustCompile(`(?:^|,)\s*([A-Za-z][\w-]*)\s*=([^=]|$)`)

// Parse returns the loss that spec names, as NAME or NAME:key=value,key=value,
// once it has passed [Check]. Text before the first key is the parameter expr.
func Parse(spec string) (Loss, error) {
	name, rest, _ := strings.Cut(spec, ":")
	name = strings.ToLower(strings.TrimSpace(name))
	defaults, err := losses.New(name, nil)
	if err != nil {
		return nil, err
	}
	valid := registry.Params(defaults)
	params := map[string]json.RawMessage{}
	set := func(key, text string) {
		if _, twice := params[key]; twice {
			err = cmp.Or(err, fmt.Errorf("loss %s: parameter %s is given twice", name, key))
		}
		params[key] = toJSON(strings.Trim(text, ", \t"), valid[key])
	}
	end := len(rest)
	for _, match := range slices.Backward(assignment.FindAllStringSubmatchIndex(rest, -1)) {
		set(rest[match[2]:match[3]], rest[match[4]:end])
		end = match[0]
	}
	if bare := strings.TrimSpace(rest[:end]); bare != "" {
		if valid["expr"] == nil {
			return nil, fmt.Errorf("loss %s: write parameters as key=value: %w", name, registry.Unknown("parameter", bare, slices.Sorted(maps.Keys(valid))))
		}
		set("expr", bare)
	}
	if err != nil {
		return nil, err
	}
	l, err := losses.New(name, params)
	if err != nil {
		return nil, err
	}
	if err := Check(l); err != nil {
		return nil, err
	}
	return l, nil
}

// toJSON reads typed text as a value of the same sort as like.
func toJSON(text string, like json.RawMessage) json.RawMessage {
	if !strings.HasPrefix(string(like), `"`) {
		if v, err := strconv.ParseFloat(text, 64); err == nil && finite(v) {
			return json.RawMessage(strconv.FormatFloat(v, 'f', -1, 64))
		}
		if json.Valid([]byte(text)) {
			return json.RawMessage(text)
		}
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// Format writes a loss as [Parse] reads it.
func Format(l Loss) string {
	params, spec, separator := registry.Params(l), l.Name(), ":"
	for _, key := range slices.Sorted(maps.Keys(params)) {
		var text string
		if json.Unmarshal(params[key], &text) != nil {
			text = string(params[key])
		}
		spec, separator = spec+separator+key+"="+text, ","
	}
	return spec
}
