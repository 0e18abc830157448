//go:build linux

package acceptance

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/testkit"
)

// underCap allows 384 MiB of writable memory, of which the threads' stacks and the runtime's reserves take half.
const underCap = `ulimit -d 393216 && GOMAXPROCS=2 exec "$@"`

// excess is an input just past a limit.
type excess struct {
	// command has FILE where the file's name goes.
	command string
	file    string
	content string
	// size, unless it is 0, is made up with zeros that take no room on the disk.
	size int64
	// says is how the message names the limit.
	says string
}

func little(fields ...any) string {
	var encoded []byte
	for _, field := range fields {
		encoded, _ = binary.Append(encoded, binary.LittleEndian, field)
	}
	return string(encoded)
}

func numbered(count int, format string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i, i+1)
	}
	return all.String()
}

func excessesOfText() []excess {
	const (
		recipe  = `{"format": "tmorph-recipe", "version": 1, `
		project = `{"format": "tmproj", "version": 1, `
		serve   = "open --no-browser --listen 127.0.0.1:0 "
		twice   = `"n%[2]d": {"op": "linear", "params": {"weight": 1}, "of": [{"from": "n%[1]d"}, {"from": "n%[1]d"}]}, `
	)
	manyValues := `"x": [` + strings.Repeat("0,", 2_000_000) + "0]}"
	nested := func(depth int) string { return `"x": ` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}" }
	return []excess{
		{"info FILE", "model.safetensors.index.json", "{", 512<<20 + 1, "512 MiB"},
		{"info base+lora", "lora/adapter_config.json", "{", 64<<20 + 1, "64 MiB"},
		{"info base+lora", "lora/adapter_config.json", "{" + manyValues, 0, "2,000,000 values"},
		{"morph merge.yml -o out", "base/tokenizer.json", "{", 256<<20 + 1, "256 MiB"},
		{"info FILE", "r.json", recipe, 16<<20 + 1, "16 MiB"},
		{"info FILE", "r.json", recipe + manyValues, 0, "2,000,000 values"},
		{"info FILE", "r.json", recipe + nested(33), 0, "32 deep"},
		{"info FILE", "r.json", recipe + `"nodes": {}, "inputs": {` + numbered(10_000, `"a%[2]d": {"model": "m"}, `) + `"b": {"model": "m"}}}`, 0, "may have 10000"},
		{"info FILE", "r.json", recipe + `"inputs": {"n0": {"model": "./base"}}, "nodes": {` + strings.TrimSuffix(numbered(40, twice), ", ") + "}}", 0, "4096 reads"},
		{"info FILE", "m.yml", "a:", 1<<20 + 1, "1 MiB"},
		{"info FILE", "m.yml", "a0: &a0 [x]\n" + numbered(40, "a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]\n"), 0, "1048576 values"},
		{"info FILE", "m.yml", "a: " + strings.Repeat("[", 65), 0, "64 deep"},
		{"info FILE", "m.yml", numbered(20_001, "a%d: %d\n"), 0, "20000 keys"},
		{serve + "FILE", "p.tmproj", project, 16<<20 + 1, "16 MiB"},
		{serve + "FILE", "p.tmproj", project + manyValues, 0, "2,000,000 values"},
		{serve + "FILE", "p.tmproj", project + nested(101), 0, "100 deep"},
		{"diff base tuned --mapping FILE", "m.json", "{", 128<<20 + 1, "128 MiB"},
		{"validate base --rules FILE", "rules.tql", "#", 1<<20 + 1, "1 MiB"},
		{"query base --file FILE", "q.tql", strings.Repeat("1", 64<<10+1), 0, "64 KiB"},
		{"query base --file FILE", "q.tql", strings.Repeat("(", 65) + "1", 0, "64 deep"},
		{"query base --file FILE", "q.tql", strings.Repeat("top 1 by tensor.rms | ", 65) + "select tensor.rms", 0, "64 stages"},
		{"plugin add FILE", "p.wasm", "\x00asm", 64<<20 + 1, "64 MiB"},
		{"plugin add FILE", "p.tmplugin", "tm-plugin signed native file 1\n", 1<<30 + 1, "1 GiB"},
		{"plugin add FILE", "model.bin", "weights", 1 << 30, "neither WebAssembly nor a signed plugin"},
		{command: serve + "--token-file /dev/zero", says: "4 KiB"},
		{command: "plugin trust /dev/zero", says: "64 KiB"},
		{command: "query base --file /dev/zero", says: "256 KiB"},
		{command: "info /dev/zero", says: "not a regular file"},
		{command: "info base" + strings.Repeat("+lora", 9), says: "8 adapters"},
		{command: "render base embed.token -o p.png --size 6001x400", says: "6000 pixels"},
		{command: "query base model.largest(100001)", says: "100000"},
	}
}

func excessesOfWeights(t *testing.T) []excess {
	withShape := func(shape string) string {
		return string(testkit.WithHeader(`{"w": {"dtype": "F32", "data_offsets": [0, 4], "shape": [`+shape+`]}}`, make([]byte, 4)))
	}
	gguf := func(tensors, keys uint64, rest ...any) string {
		return "GGUF" + little(uint32(3), tensors, keys) + little(rest...)
	}
	const ggufText, npy = uint32(8), "\x93NUMPY\x02\x00"
	hugeArray := "{'descr': '<f4', 'fortran_order': False, 'shape': (1152921504606846976,)}"
	field := func(number protowire.Number, content string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), content))
	}
	onnx := func(graph string) string { return "\x08\x08" + field(7, graph) }
	subgraphs := ""
	for range 34 {
		subgraphs = field(1, field(5, field(6, subgraphs)))
	}
	return []excess{
		{"info FILE", "m.safetensors", little(uint64(100_000_001)) + "{", 1 << 30, "100,000,000"},
		{"info FILE", "m.safetensors", withShape("1152921504606846976"), 0, "2^48 values"},
		{"info FILE", "m.safetensors", withShape(strings.Repeat("1,", 64) + "1"), 0, "64 axes"},
		{"info FILE", "m.gguf", gguf(0, 1, uint64(1), byte('k'), ggufText, uint64(256<<20)), 1 << 30, "256 MiB"},
		{"info FILE", "m.gguf", gguf(0, 1<<16+1), 1 << 30, "65,536"},
		{"info FILE", "m.gguf", gguf(1<<20+1, 0), 1 << 30, "1,048,576"},
		{"info FILE", "m.npy", npy + little(uint32(1<<20+1)), 1 << 30, "1.0 MiB"},
		{"info FILE", "m.npy", npy + little(uint32(len(hugeArray))) + hugeArray, 0, "2^48 values"},
		{"info FILE", "m.onnx", onnx(subgraphs), 0, "32 levels"},
		{"info FILE", "m.onnx", onnx(field(5, field(8, strings.Repeat("n", 64<<10+1)))), 0, "65,536 bytes"},
		{"info FILE", "m.pt", zippedPickle(t, "\x80\x02N"+strings.Repeat("\x85", 1002)+"."), 0, "1,000 levels"},
		{"info FILE", "r.tmrun", runWithHead(t, strings.Repeat(" ", 1<<20), 257), 0, "256 MiB"},
		{"info FILE", "r.tmrun", runWithHead(t, strings.Repeat("{},", 2_000_001), 1), 0, "2,000,000 objects"},
	}
}

func zippedPickle(t *testing.T, pickle string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	member, err := archive.Create("model/data.pkl")
	testkit.Check(t, err)
	_, _ = member.Write([]byte(pickle)) // a buffer takes all
	testkit.Check(t, archive.Close())
	return file.String()
}

func runWithHead(t *testing.T, piece string, times int) string {
	var payload bytes.Buffer
	deflater, _ := zlib.NewWriterLevel(&payload, zlib.BestSpeed)
	for content := []byte(piece); times > 0; times-- {
		_, _ = deflater.Write(content) // a buffer takes all
	}
	testkit.Check(t, deflater.Close())
	run := tmruntest.Begin()
	run.Frame(tmrun.HeadFrame, payload.Bytes())
	return string(run.Bytes())
}

func TestPastEachLimitTheRefusalTakesLittleMemory(t *testing.T) {
	for _, input := range append(excessesOfText(), excessesOfWeights(t)...) {
		t.Run(input.file+" "+input.says, func(t *testing.T) {
			p := newProgram(t).withFiles("", asUTF8)
			if input.file != "" {
				testkit.Write(t, p.file(input.file), []byte(input.content))
				testkit.Check(t, os.Truncate(p.file(input.file), max(input.size, int64(len(input.content)))))
			}
			capped, args := p.throughShell(underCap, strings.Fields(strings.Replace(input.command, "FILE", input.file, 1))...)
			capped.fail(args, input.says)
		})
	}
}

func TestRecipesWithinRecipesAreBounded(t *testing.T) {
	const recipe = `{"format": "tmorph-recipe", "version": 1, "inputs": {"a": {"model": %q}, "b": {"model": %q}},
		"nodes": {"mix": {"op": "linear", "params": {"weight": 1}, "of": [{"from": "a"}, {"from": "b"}]}}}`
	p := newProgram(t).withFiles("", asUTF8)
	deep, doubling := "./tuned", "./tuned"
	for level := range 33 {
		testkit.Write(t, p.file(fmt.Sprint("deep", level)), fmt.Appendf(nil, recipe, deep, "./tuned"))
		testkit.Write(t, p.file(fmt.Sprint("doubling", level)), fmt.Appendf(nil, recipe, doubling, doubling))
		deep, doubling = fmt.Sprint("./deep", level), fmt.Sprint("./doubling", level)
	}
	for ref, says := range map[string]string{"deep32": "32 deep", "doubling31": "1000 times"} {
		capped, args := p.throughShell(underCap, "info", ref)
		capped.fail(args, says)
	}
}
