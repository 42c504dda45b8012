//go:build unix

package kernels

import (
	"flag"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// QEMU reads the masked lanes of an AVX2 load, which no processor does.
var emulated = flag.Bool("emulated", false, "leave out the protected pages")

// guarded returns n bytes that end at a protected page, so that a kernel that
// runs past them faults.
func guarded(t testing.TB, n int) []byte {
	if *emulated {
		return make([]byte, n)
	}
	size := roundUp(n, os.Getpagesize())
	memory, err := unix.Mmap(-1, 0, size+os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { unix.Munmap(memory) })
	if err := unix.Mprotect(memory[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return memory[size-n : size : size]
}
