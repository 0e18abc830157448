// Asmgen writes the assembly of package cpu; run it with go generate. It is a module of its own to keep avo out of
// the product's dependencies.
//
// Each kernel has a file. What they share is the reading of values (format.go) and the making of registers,
// constants and loops (generator.go).
package main

import (
	"flag"
	"os"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
)

func main() {
	// avo keeps the global flag set for its global context, which is not used here.
	commandLine := flag.NewFlagSet("asmgen", flag.ExitOnError)
	flags := build.NewFlags(commandLine)
	_ = commandLine.Parse(os.Args[1:]) // exits on error

	g := newGenerator(avx2)
	g.ConstraintExpr("!purego")
	for _, format := range formats {
		g.accumulate(format)
	}
	g.countOctaves()
	g.reflectRow()
	for _, a := range formats {
		for _, b := range formats {
			g.compareThoroughly(a, b)
			g.largestChange(a, b)
		}
	}
	for _, g.set = range []instructionSet{avx2, avx512} {
		for _, precision := range g.precisions() {
			g.multiplyTile(precision)
		}
		g.compareQuickly(bf16)
		g.compareQuickly(f16)
	}

	config := flags.Config()
	config.Passes = append([]pass.Interface{pass.Func(includeGoLayout)}, config.Passes...)
	os.Exit(build.Main(config, g.Context))
}

// includeGoLayout lets the assembly name the fields of Go's structs, so that no offset is written twice.
func includeGoLayout(file *ir.File) error {
	file.Includes = append(file.Includes, "go_asm.h")
	return nil
}
