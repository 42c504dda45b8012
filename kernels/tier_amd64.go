//go:build amd64 && !purego

package kernels

import "github.com/klauspost/cpuid/v2"

var fastest = func() Tier {
	switch {
	case !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3):
		return Go
	case cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.AVX512BW, cpuid.BMI2):
		return AVX512
	}
	return AVX2
}()
