// Asmgen writes the assembly of the packages cpu, vector and tensor; run it with go generate. It is a module of its own
// to keep avo out of the product's dependencies.
//
// Each kernel has a file. What they share is the reading of values (format.go) and the making of registers,
// constants and loops (generator.go).
package main

import (
	"flag"
	"log"
	"os"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
)

func main() {
	// avo keeps the global flag set for its global context, which is not used here.
	commandLine := flag.NewFlagSet("asmgen", flag.ExitOnError)
	flags := build.NewFlags(commandLine)
	target := commandLine.String("for", "cpu", "the package whose assembly to write")
	isWide := commandLine.Bool("avx512", false, "write AVX-512 instead of AVX2")
	_ = commandLine.Parse(os.Args[1:]) // exits on error

	g := newGenerator(avx2)
	if *isWide {
		g.set = avx512
	}
	g.ConstraintExpr("!purego")
	config := flags.Config()
	config.Passes = slices.Insert(config.Passes, 1, pass.Interface(pass.FunctionPass(checkRegisters)))
	switch *target {
	case "cpu":
		g.backend()
		config.Passes = append([]pass.Interface{pass.Func(includeGoLayout)}, config.Passes...)
	case "coarsen":
		g.coarsen()
		config.Passes = append([]pass.Interface{pass.Func(includeGoLayout)}, config.Passes...)
	case "vector":
		g.arithmetic()
		g.sums()
		g.sparse()
		g.keepByChance()
		g.countNonzero()
		g.encoders()
	case "unpack":
		g.unpackers()
		config.Passes = append([]pass.Interface{pass.Func(includeGoLayout)}, config.Passes...)
	case "tensor":
		g.decoders()
	default:
		log.Fatalf("asmgen: no package is called %s", *target)
	}
	os.Exit(build.Main(config, g.Context))
}

// backend emits the kernels of package cpu.
func (g *generator) backend() {
	for _, format := range formats {
		g.accumulate(format)
	}
	g.countOctaves()
	g.addSquares()
	g.compareQuickly(bf16)
	g.compareQuickly(f16)
	for _, a := range formats {
		for _, b := range formats {
			g.compareThoroughly(a, b)
		}
	}
	for _, precision := range g.precisions() {
		g.multiplyTile(precision)
	}
	if g.hasMasks() {
		return // the rest takes too little time to be worth widening
	}
	g.reflectRow()
	for _, a := range formats {
		for _, b := range formats {
			g.largestChange(a, b)
		}
	}
}

// includeGoLayout lets the assembly name the fields of Go's structs, so that no offset is written twice.
func includeGoLayout(file *ir.File) error {
	file.Includes = append(file.Includes, "go_asm.h")
	return nil
}
