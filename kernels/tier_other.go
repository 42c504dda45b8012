//go:build !(amd64 || arm64) || purego

package kernels

var tiers = []Tier{Go}

func (c *call) dispatch(t Tier, _ op) { panic("kernels: no assembly for " + t.String()) }
