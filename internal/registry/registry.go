// Package registry keeps plugins by name. A plugin is a struct, or a pointer to
// one, whose exported fields are its parameters, named as encoding/json names
// them. The registered value holds the defaults.
package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// An Entry describes one plugin.
type Entry struct {
	Name string `json:"name"`
	Doc  string `json:"doc"`
	// Params maps each parameter to its default, in JSON.
	Params map[string]json.RawMessage `json:"params"`
}

// A Registry holds the plugins of one kind. It is safe for concurrent use.
type Registry[T any] struct {
	// Kind is what a plugin is called in messages.
	Kind string

	mu      sync.RWMutex
	plugins map[string]plugin[T]
}

type plugin[T any] struct {
	doc      string
	defaults T
}

// Add registers a plugin. It panics if the name is taken.
func (r *Registry[T]) Add(name, doc string, defaults T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, taken := r.plugins[name]; taken || name == "" {
		panic(fmt.Sprintf("the %s name %q is empty or registered twice", r.Kind, name))
	}
	if r.plugins == nil {
		r.plugins = map[string]plugin[T]{}
	}
	r.plugins[name] = plugin[T]{doc, defaults}
}

// List describes every plugin, in order of name.
func (r *Registry[T]) List() []Entry {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(r.plugins)) {
		p := r.plugins[name]
		entries = append(entries, Entry{name, p.doc, Params(p.defaults)})
	}
	return entries
}

// New returns a copy of the named plugin with some parameters set.
func (r *Registry[T]) New(name string, params map[string]json.RawMessage) (T, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var none T
	p, ok := r.plugins[name]
	if !ok {
		return none, Unknown(r.Kind, name, slices.Sorted(maps.Keys(r.plugins)))
	}
	defaults := reflect.ValueOf(p.defaults)
	fresh := reflect.New(reflect.Indirect(defaults).Type())
	fresh.Elem().Set(reflect.Indirect(defaults))
	valid := Params(p.defaults)
	for _, key := range slices.Sorted(maps.Keys(params)) {
		if _, ok := valid[key]; !ok {
			return none, fmt.Errorf("%s %s: %w", r.Kind, name, Unknown("parameter", key, slices.Sorted(maps.Keys(valid))))
		}
		if string(params[key]) == "null" && string(valid[key]) != "null" {
			return none, fmt.Errorf("%s %s: parameter %s has no value", r.Kind, name, key)
		}
		// Decoding would write into a slice or map that the defaults share, so
		// null detaches it first.
		for _, value := range []json.RawMessage{json.RawMessage("null"), params[key]} {
			object, err := json.Marshal(map[string]json.RawMessage{key: value})
			if err == nil {
				err = json.Unmarshal(object, fresh.Interface())
			}
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
				err = fmt.Errorf("%s is not a valid %v", value, wrong.Type)
			}
			if err != nil {
				return none, fmt.Errorf("%s %s: parameter %s: %w", r.Kind, name, key, err)
			}
		}
	}
	if defaults.Kind() != reflect.Pointer {
		fresh = fresh.Elem()
	}
	return fresh.Interface().(T), nil
}

// Params returns a plugin's parameters and their values.
func Params(plugin any) map[string]json.RawMessage {
	params := map[string]json.RawMessage{}
	if text, err := json.Marshal(plugin); err == nil {
		_ = json.Unmarshal(text, &params) // a plugin that is no struct has none
	}
	return params
}

// Unknown is the error for a name that is not among the valid ones.
func Unknown(kind, name string, valid []string) error {
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %q: there are none", kind, name)
	}
	return fmt.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(valid, ", "))
}
