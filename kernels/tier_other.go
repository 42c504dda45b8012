//go:build !amd64 || purego

package kernels

const fastest = Go

func (c *call) dispatch(t Tier, _ op) { panic("kernels: no assembly for " + t.String()) }
