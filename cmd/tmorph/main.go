// Command tmorph is Tensormorph, an IDE for the weights of open models.
package main

import (
	"os"
	"runtime"

	"tensormorph/internal/cli"
)

// heapFloor keeps the collector from running every few MiB while the heap is small, as it is during an index. The
// bytes are never touched, so they take no memory.
const heapFloor = 16 << 20

func main() {
	floor := make([]byte, heapFloor)
	code := cli.Main()
	runtime.KeepAlive(floor)
	os.Exit(code)
}
