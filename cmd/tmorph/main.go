// Command tmorph is Tensormorph, an IDE for the weights of open models.
package main

import (
	"os"

	"tensormorph/internal/cli"
)

func main() { os.Exit(cli.Main()) }
