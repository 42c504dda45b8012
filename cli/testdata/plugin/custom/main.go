// Command custom is ssvr-filter with the plugins of package bright.
package main

import (
	_ "example.com/plugin/bright"
	"example.com/ssvr.git/cli"
)

func main() { cli.Main() }
