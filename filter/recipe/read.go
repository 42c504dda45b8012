package recipe

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/ssvr.git/internal/registry"
)

// Auto names the recipe whose stages and terms are chosen in training. The model holds the
// ordinary recipe that comes of it.
const Auto = "auto"

// Default names the recipe that is trained when none is given.
const Default = Auto

//go:embed builtin/*.json
var builtins embed.FS

// Names lists the built-in recipes.
func Names() (names []string) {
	files, _ := builtins.ReadDir("builtin") // embedded, so it is there
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".json"))
	}
	slices.Sort(names)
	return names
}

// Text returns the file of a built-in recipe, comments included.
func Text(name string) ([]byte, error) {
	text, err := builtins.ReadFile("builtin/" + name + ".json")
	if err != nil {
		return nil, registry.Unknown("recipe", name, Names())
	}
	return text, nil
}

// Builtin returns a new copy of a built-in recipe.
func Builtin(name string) (*Recipe, error) {
	text, err := Text(name)
	if err != nil {
		return nil, err
	}
	return Read(bytes.NewReader(text))
}

// The limits of a recipe file.
const (
	maxFileSize = 1 << 20
	maxBrackets = 20000 // the parser recurses once per level of nesting
)

// Read parses and validates a recipe: JSON, in which comments and trailing commas
// are allowed.
func Read(r io.Reader) (*Recipe, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileSize || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return nil, fmt.Errorf("a recipe may have at most %d bytes and %d lists and objects", maxFileSize, maxBrackets)
	}
	tree, err := hujson.Parse(append(text, '\n'))
	if err != nil {
		return nil, fmt.Errorf("not a recipe in JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	atLine := func(offset int, err error) error {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(text[:min(offset, len(text))], []byte("\n")), err)
	}
	recipe := new(Recipe)
	if offset, err := checkKeys(tree, reflect.TypeOf(recipe).Elem()); err != nil {
		return nil, atLine(offset, err)
	}
	tree = tree.Clone()
	dropZeroFractions(&tree)
	tree.Standardize()
	if err := json.Unmarshal(tree.Pack(), recipe); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = atLine(int(wrong.Offset), fmt.Errorf("%q cannot be this %s; it takes a %v", wrong.Field, wrong.Value, wrong.Type.Kind()))
		}
		return nil, err
	}
	if err := recipe.Validate(); err != nil {
		return nil, err
	}
	return recipe, nil
}

// dropZeroFractions writes 9.0, as programs that know only floats do, as 9. It keeps offsets.
func dropZeroFractions(tree *hujson.Value) {
	for v := range tree.All() {
		if number, ok := v.Value.(hujson.Literal); ok && number.Kind() == '0' {
			if whole, fraction, found := bytes.Cut(number, []byte(".")); found && len(bytes.Trim(fraction, "0")) == 0 {
				v.Value, v.BeforeExtra = hujson.Literal(whole), slices.Concat(v.BeforeExtra, bytes.Repeat([]byte(" "), len(fraction)+1))
			}
		}
	}
}

// checkKeys finds the misspelt and the repeated keys that encoding/json would pass
// over, and returns the offset of the first.
func checkKeys(v hujson.Value, t reflect.Type) (int, error) {
	if array, ok := v.Value.(*hujson.Array); ok && t.Kind() == reflect.Slice {
		for _, element := range array.Elements {
			if offset, err := checkKeys(element, t.Elem()); err != nil {
				return offset, err
			}
		}
	}
	object, ok := v.Value.(*hujson.Object)
	if !ok || t.Kind() != reflect.Struct && t.Kind() != reflect.Map {
		return 0, nil
	}
	seen := map[string]bool{}
	for _, member := range object.Members {
		key, inner, err := lookUpKey(t, member.Name.Value.(hujson.Literal).String())
		if err == nil && seen[key] {
			err = fmt.Errorf("the key %q is given twice", key)
		}
		if err != nil {
			return member.Name.StartOffset, err
		}
		seen[key] = true
		if offset, err := checkKeys(member.Value, inner); err != nil {
			return offset, err
		}
	}
	return 0, nil
}

// lookUpKey returns the usual spelling of a key of a struct or map, and its type.
func lookUpKey(t reflect.Type, key string) (string, reflect.Type, error) {
	if t.Kind() == reflect.Map {
		return key, t.Elem(), nil
	}
	var valid []string
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if strings.EqualFold(name, key) {
			return name, field.Type, nil
		}
		valid = append(valid, name)
	}
	return "", nil, registry.Unknown("key", key, valid)
}
