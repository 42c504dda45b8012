//go:build amd64 && !purego

package kernels

import "github.com/klauspost/cpuid/v2"

var tiers = func() []Tier {
	switch {
	case !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3):
		return []Tier{Go}
	case cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.AVX512BW, cpuid.BMI2):
		return []Tier{Go, AVX2, AVX512}
	}
	return []Tier{Go, AVX2}
}()
