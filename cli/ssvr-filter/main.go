// Command ssvr-filter learns image filters from examples and applies them.
package main

import "example.com/ssvr.git/cli"

func main() { cli.Main() }
