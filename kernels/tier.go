// Package kernels holds the inner loops of ssvr, on rectangles of float32. It
// knows nothing of models.
//
// Each kernel is defined by its plain Go loop. It also has AVX2 and AVX-512
// versions for amd64 and a NEON version for arm64, generated from one description
// in _gen, and the best one that the processor has is used. Tiers agree to
// rounding error. Within a tier, a pixel's result does not depend on where it
// lies in the rectangle.
//
// To force a tier, call [Use], or set SSVR_KERNELS to go, avx2, avx512 or neon.
// The build tag purego leaves the assembly out.
//
// Kernels are safe for concurrent use on separate outputs. Like slice indexing,
// they panic if a plane is too small for the job.
package kernels

//go:generate go run -C _gen .

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// A Tier is one implementation of the kernels.
type Tier int32

// The tiers: plain Go, those of amd64, and that of arm64.
const (
	Go Tier = iota
	AVX2
	AVX512
	NEON
)

var tierNames = []string{"go", "avx2", "avx512", "neon"}

func (t Tier) String() string {
	if t < Go || t > NEON {
		return fmt.Sprintf("Tier(%d)", int(t))
	}
	return tierNames[t]
}

// lanes is the length of an assembly tier's vectors.
func (t Tier) lanes() int { return [...]int{AVX2: 8, AVX512: widest, NEON: 4}[t] }

// Variable is the environment variable that forces a tier at start-up.
const Variable = "SSVR_KERNELS"

var (
	current  atomic.Int32
	startErr = func() error {
		current.Store(int32(fastest()))
		name := os.Getenv(Variable)
		if name == "" {
			return nil
		}
		if i := slices.Index(tierNames, strings.ToLower(name)); i < 0 || Use(Tier(i)) != nil {
			return fmt.Errorf("%s=%s: this processor and build have %v", Variable, name, Tiers())
		}
		return nil
	}()
)

// VariableError reports an SSVR_KERNELS that could not be obeyed, in which case
// the fastest tier is in use.
func VariableError() error { return startErr }

// Tiers lists the tiers that this processor and build can run, slowest first.
func Tiers() []Tier { return slices.Clone(tiers) }

func fastest() Tier { return tiers[len(tiers)-1] }

// Current returns the tier in use.
func Current() Tier { return Tier(current.Load()) }

// Use switches the whole process to a tier.
func Use(t Tier) error {
	if !slices.Contains(Tiers(), t) {
		return fmt.Errorf("kernels: no %v here; this processor and build have %v", t, Tiers())
	}
	current.Store(int32(t))
	return nil
}

func plain() bool { return Current() == Go }
