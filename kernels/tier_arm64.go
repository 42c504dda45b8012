//go:build arm64 && !purego

package kernels

// Every arm64 processor that Go supports has NEON.
var tiers = []Tier{Go, NEON}
