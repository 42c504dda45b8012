package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"example.com/ssvr.git/internal/atomicfile"
)

// outputs writes a command's files, each whole or not at all, and replaces neither an input nor
// another of the outputs. It is safe for concurrent use.
type outputs struct {
	inputs  map[stamp][]fs.FileInfo
	written sync.Map // of *namesakes, by folded path
	mu      sync.Mutex
	made    []string // folders that were not there, innermost first
}

// A stamp narrows down which files may be the same.
type stamp struct{ size, modified int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

// namesakes are the outputs whose paths are one on some file systems, and differ on others.
type namesakes struct {
	sync.Mutex
	files []fs.FileInfo
}

func among(files []fs.FileInfo, info fs.FileInfo) bool {
	return slices.ContainsFunc(files, func(file fs.FileInfo) bool { return os.SameFile(file, info) })
}

// newOutputs returns outputs that refuse to replace any of the given files.
func newOutputs(inputs ...string) *outputs {
	o := &outputs{inputs: map[stamp][]fs.FileInfo{}}
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil && path != pipe {
			o.inputs[stampOf(info)] = append(o.inputs[stampOf(info)], info)
		}
	}
	return o
}

var errInput = errors.New("it is also an input, which would be lost; write elsewhere")

// check refuses a path that must not be written.
func (o *outputs) check(path string) error {
	switch info, err := os.Stat(path); {
	case err != nil:
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: cannot write it: it is not an ordinary file", path)
	case among(o.inputs[stampOf(info)], info):
		return about(path, errInput)
	}
	return nil
}

// try checks that a path can be written, so that a command can fail before its work.
func (o *outputs) try(path string) error {
	possible := errors.New("it can be written")
	if err := o.write(path, func(io.Writer) error { return possible }); !errors.Is(err, possible) {
		return err
	}
	return nil
}

func (o *outputs) write(path string, contents func(io.Writer) error) error {
	if err := o.check(path); err != nil {
		return err
	}
	value, _ := o.written.LoadOrStore(fold(filepath.Clean(path)), new(namesakes))
	earlier := value.(*namesakes)
	earlier.Lock()
	defer earlier.Unlock()
	if info, err := os.Stat(path); err == nil && among(earlier.files, info) {
		return fmt.Errorf("%s: it is named for two outputs", path)
	}
	err := o.makeFolder(filepath.Dir(path))
	if err == nil {
		err = atomicfile.Write(path, contents)
	}
	if err != nil {
		return about(path+": cannot write it", err)
	}
	if info, err := os.Stat(path); err == nil {
		earlier.files = append(earlier.files, info)
	}
	return nil
}

func (o *outputs) makeFolder(folder string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	var missing []string
	for up := folder; up != filepath.Dir(up); up = filepath.Dir(up) {
		if _, err := os.Lstat(up); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, up)
	}
	o.made = append(missing, o.made...)
	return os.MkdirAll(folder, 0o777)
}

// tidy removes the folders that were made in vain. Defer it.
func (o *outputs) tidy() {
	for _, folder := range o.made {
		os.Remove(folder) // only if it is empty
	}
}
