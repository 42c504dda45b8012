// Package atomicfile writes files that appear whole or not at all, on every system.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
)

// Write fills a hidden file beside path, and renames it once it is on the disk. It writes
// through a symbolic link, and a file that it replaces keeps its permissions. Only a process
// that is killed outright leaves the hidden file, .ssvr-*.tmp, behind.
func Write(path string, contents func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temporary := filepath.Join(filepath.Dir(path), ".ssvr-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if old, err := os.Stat(path); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // FAT, for one, has no permissions to set
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := contents(buffered); err != nil {
		file.Close()
		return err
	}
	if err := cmp.Or(buffered.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
