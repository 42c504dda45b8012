package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
)

// outputs writes a command's files under temporary names, and gives them their own only when
// all are whole. Its methods but commit and discard are safe for concurrent use.
type outputs struct {
	mu      sync.Mutex
	inputs  map[int64][]os.FileInfo // by size
	staging map[string]string       // a hidden folder beside the files of each folder
	made    []string                // folders that were not there, innermost first
	written map[string]string       // by destination
	count   int
}

// newOutputs returns outputs that refuse to replace any of the given files.
func newOutputs(inputs ...string) *outputs {
	o := &outputs{inputs: map[int64][]os.FileInfo{}, staging: map[string]string{}, written: map[string]string{}}
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil {
			o.inputs[info.Size()] = append(o.inputs[info.Size()], info)
		}
	}
	return o
}

// reserve checks that a path can be written, so that a command can fail before its work. It
// returns where the file will end up, and a temporary name on the same file system.
func (o *outputs) reserve(path string) (destination, temporary string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	destination = path
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return "", "", fmt.Errorf("%s: cannot write it: it is not an ordinary file", path)
		}
		if slices.ContainsFunc(o.inputs[info.Size()], func(input os.FileInfo) bool { return os.SameFile(input, info) }) {
			return "", "", fmt.Errorf("%s: it is also an input, which would be lost; write elsewhere", path)
		}
		if destination, err = filepath.EvalSymlinks(path); err != nil {
			return "", "", err
		}
	}
	folder := filepath.Dir(destination)
	if o.staging[folder] == "" {
		var missing []string
		for up := folder; up != filepath.Dir(up); up = filepath.Dir(up) {
			if _, err := os.Lstat(up); errors.Is(err, os.ErrNotExist) {
				missing = append(missing, up)
			}
		}
		o.made = append(missing, o.made...)
		if err = os.MkdirAll(folder, 0o777); err == nil {
			o.staging[folder], err = os.MkdirTemp(folder, ".ssvr-")
		}
		if err != nil {
			return "", "", fmt.Errorf("%s: cannot write it: %w", path, cause(err))
		}
	}
	o.count++
	return destination, filepath.Join(o.staging[folder], strconv.Itoa(o.count)), nil
}

func (o *outputs) write(path string, contents func(io.Writer) error) error {
	destination, temporary, err := o.reserve(path)
	if err != nil {
		return err
	}
	file, err := os.Create(temporary)
	if err == nil {
		buffered := bufio.NewWriterSize(file, 1<<16)
		err = errors.Join(contents(buffered), buffered.Flush(), file.Close())
	}
	// A private file stays private when it is replaced.
	if old, missing := os.Stat(destination); err == nil && missing == nil {
		err = os.Chmod(temporary, old.Mode().Perm())
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil && o.written[destination] != "" {
		err = errors.New("it is named for two outputs")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, cause(err))
	}
	o.written[destination] = temporary
	return nil
}

func (o *outputs) commit() error {
	for destination, temporary := range o.written {
		if err := os.Rename(temporary, destination); err != nil {
			return err
		}
	}
	return nil
}

// discard removes whatever was not committed. Defer it.
func (o *outputs) discard() {
	for _, folder := range o.staging {
		os.RemoveAll(folder)
	}
	for _, folder := range o.made {
		os.Remove(folder) // only if it is empty
	}
}
