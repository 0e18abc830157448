// Neon writes the arm64 assembly of the packages that have kernels; run it with go generate. It uses only what every
// ARMv8.0 processor has.
//
// Each kernel has a file. What they share is the making of functions and loops (generator.go), their operands
// (operands.go), and the instructions that Go's assembler lacks (encoding.go).
package main

import (
	"flag"
	"log"
	"os"
)

// packages emit the kernels of each package.
var packages = map[string]func(*generator){
	"tensor": (*generator).decoders,
	"unpack": (*generator).unpackers,
	"cpu":    (*generator).backend,
	"vector": (*generator).vectorTwins,
}

func main() {
	target := flag.String("for", "cpu", "the package whose assembly to write")
	out := flag.String("out", "neon_arm64.s", "the file to write")
	flag.Parse()

	emit, found := packages[*target]
	if !found {
		log.Fatalf("neon: no package is called %s", *target)
	}
	g := newGenerator()
	emit(g)
	if err := os.WriteFile(*out, g.file(), 0o644); err != nil {
		log.Fatalf("neon: %v", err)
	}
}
