package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestTheOldFileStaysUntilTheNewOneIsWhole(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "a")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(path)
	for _, failure := range []error{syscall.ENOSPC, nil} {
		err := Write(path, func(w io.Writer) error {
			w.Write(make([]byte, 1<<17))
			if data, _ := os.ReadFile(path); string(data) != "old" {
				t.Errorf("half-way, the file has %d bytes", len(data))
			}
			return failure
		})
		after, _ := os.Stat(path)
		files, _ := os.ReadDir(folder)
		if !errors.Is(err, failure) || len(files) != 1 || after.Mode() != before.Mode() || (after.Size() == 1<<17) != (failure == nil) {
			t.Errorf("with %v: %v, %d bytes, mode %v: %v", failure, files, after.Size(), after.Mode(), err)
		}
	}
}
