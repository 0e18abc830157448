// Imports checks that the program's packages import each other only along the edges listed here.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

type rule struct{ name, mayImport string }

// rules run from the top of the program down. An edge may only point at a later row.
var rules = []rule{
	{"cmd/tmorph", "cli"},
	{"cli", `
		cache plugin/native plugin/trust sdk/plugin plugin/check plugin server web workspace compute/backends
		compute/placement compute/accelerator morph/form morph/recipe report compare/verdict align validate export tql
		whatif api analysis/units model metric tensor storage`},
	{"server", "browse openapi workspace trace/live tql api model schedule"},
	{"openapi", "workspace trace/live report trace/diverge compare/verdict align api format/tmrun metric"},
	{"workspace", `
		render/plots browse morph/ancestry morph/recipefile analysis/galaxy lineup search cache plugin/probes
		compute/backends plugin/native plugin/trust plugin/check plugin/metrics plugin/adapters adapter plugin
		trace/channels trace/course trace/routing trace/live analysis/attention analysis/products space/diff space/flow
		space/operators space/architecture space/stack space/treemap space/gauge space validate render export project ask
		tql whatif api analysis/units analysis/spectral analysis lazy morph morph/materialise morph/ops morph/form
		morph/recipe report compare compare/quantloss compare/verdict compare/measure align trace/diverge trace/origin trace
		format/tmrun history checkpoint portable ledger index tokens nodeset grid model format compute/placement compute/cpu
		compute metric stats schedule tensor storage/hub storage/object storage/remote storage/vcs storage analysis/outliers`},
	{"web", ""},
	{"plugin/probes", "plugin/check plugin format/tmrun stats tensor storage"},
	{"plugin/adapters", "plugin/check plugin adapter model tensor"},
	{"trace/live", "adapter trace/origin trace tql api model format/tmrun stats tensor storage"},
	{"validate", "trace/channels trace/origin trace format/tmrun tql analysis index model format metric stats schedule tensor storage"},
	{"render/plots", "render lineup api index model metric tensor"},
	{"render", "stats index model tensor"},
	{"report", "trace/diverge compare/verdict align metric stats tensor version"},
	{"trace/diverge", "compare compare/measure trace format/tmrun model schedule stats tensor"},
	{"trace/routing", "trace/digest trace analysis format/tmrun stats tensor"},
	{"trace/course", "trace/digest analysis format/tmrun"},
	{"trace/digest", "analysis format/tmrun schedule tensor"},
	{"trace/channels", "model stats schedule tensor"},
	{"trace/origin", "trace format/tmrun stats tensor"},
	{"export", "format/safetensors schedule tensor"},
	{"browse", "project morph/recipefile api checkpoint storage"},
	{"project", "api storage/object storage/vcs storage"},
	{"ask", "tql model metric"},
	{"morph/ancestry", "morph tql morph/lineage morph/recipe api analysis model metric stats schedule"},
	{"morph", "morph/scope morph/ops morph/vocabulary morph/form morph/recipe align api analysis model compute/vector tensor"},
	{"morph/recipefile", "morph/mergekit morph/recipe checkpoint storage"},
	{"morph/mergekit", "morph/ops morph/recipe"},
	{"morph/scope", "morph/ops tql analysis model stats schedule tensor"},
	{"morph/ops", "morph/stacking morph/form morph/recipe analysis/spectral analysis model compute/vector compute schedule tensor"},
	{"morph/materialise", "morph/form analysis format/safetensors compute/vector stats schedule tensor storage"},
	{"morph/stacking", "morph/form morph/recipe align model tensor"},
	{"morph/vocabulary", "morph/form morph/recipe tokens model schedule tensor"},
	{"morph/form", "align api checkpoint tokens adapter model format/gguf format tensor storage"},
	{"compare", "compare/measure align model format schedule tensor"},
	{"compare/measure", "compute/placement index ledger compute stats schedule tensor"},
	{"plugin/metrics", "plugin/check plugin analysis metric schedule tensor"},
	{"tql", `
		morph/lineage compare/quantloss compare/verdict align whatif api analysis/units analysis/spectral analysis lazy
		model format metric stats schedule tensor`},
	{"morph/lineage", "analysis model compute/vector schedule stats tensor"},
	{"compare/verdict", "align analysis linalg model compute schedule stats tensor"},
	{"compare/quantloss", "analysis schedule stats tensor"},
	{"whatif", "compute/placement analysis model compute/quantise compute metric schedule tensor"},
	{"space/architecture", "space/gauge space api model metric"},
	{"space/diff", "space/stack space/gauge space api grid model metric"},
	{"space/stack", "space/gauge space api grid model metric stats"},
	{"space/treemap", "space/gauge space api grid model metric"},
	{"space/flow", "api model tensor"},
	{"space/operators", "space api model format"},
	{"space/gauge", "api model metric"},
	{"space", "api model"},
	{"align", "model tensor storage"},
	{"analysis/galaxy", "api analysis/units analysis/spectral analysis/mds analysis compute tensor"},
	{"analysis/products", "schedule api model tensor"},
	{"lineup", "api model metric stats"},
	{"api", ""},
	{"analysis/outliers", "index model stats tensor"},
	{"analysis/units", "analysis/spectral lazy model tensor"},
	{"analysis/spectral", "compute/placement analysis linalg compute schedule tensor"},
	{"analysis/attention", "index schedule tensor"},
	{"analysis/mds", "analysis linalg compute tensor"},
	{"linalg", "compute/placement compute/cpu compute schedule tensor"},
	{"analysis", "compute/placement index stats schedule tensor storage"},
	{"lazy", "compute/cpu compute stats tensor storage"},
	{"morph/recipe", "checkpoint storage/vcs storage"},
	{"history", "checkpoint storage/git storage/lob storage/hub storage/vcs storage"},
	{"checkpoint", `
		demo tokens lora adapter model format/gguf format/numpy format/onnx format/pytorch format/safetensors format/tmrun
		quant format schedule tensor storage/git storage/lob storage/hub storage/object storage/vcs storage`},
	{"portable", "index ledger tensor storage"},
	{"index", "compute/placement ledger compute stats schedule tensor"},
	{"ledger", ""},
	{"demo", ""},
	{"tokens", ""},
	{"trace", "adapter model format/tmrun format stats tensor"},
	{"lora", "adapter model format tensor"},
	{"adapter", "model tensor"},
	{"search", "model"},
	{"nodeset", "grid model"},
	{"grid", "model"},
	{"model", "format tensor"},
	{"format/tmrun", "format stats tensor storage"},
	{"format/gguf", "quant/ggml format tensor storage"},
	{"format/onnx", "quant format tensor storage"},
	{"format/pytorch", "format/numpy/ndarray format/pickle format/archive format tensor storage"},
	{"format/numpy", "format/numpy/ndarray format/archive format tensor storage"},
	{"format/safetensors", "format tensor storage"},
	{"format/numpy/ndarray", "format tensor storage"},
	{"format/pickle", "storage"},
	{"format/archive", "format storage"},
	{"quant", "format schedule tensor tensor/unpack storage"},
	{"quant/ggml", "tensor tensor/unpack storage"},
	{"format", "tensor storage"},
	{"compute/backends", `
		plugin/check plugin compute/child compute/placement compute/conformance compute/wgpu compute/cuda compute/hip
		compute/device compute/accelerator compute/quantise compute/cpu compute/vector compute stats tensor storage`},
	{"compute/child", "compute/accelerator compute/quantise compute stats tensor"},
	{"compute/placement", "compute/accelerator compute schedule stats tensor"},
	{"compute/conformance", "compute/quantise compute/accelerator compute/vector compute stats tensor"},
	{"compute/vector", "tensor"},
	{"compute/wgpu", "compute/device compute/accelerator tensor"},
	{"compute/cuda", "compute/gpu/native compute/gpu compute/device"},
	{"compute/hip", "compute/gpu/native compute/gpu compute/device"},
	{"compute/gpu/native", "compute/gpu compute/device compute/accelerator"},
	{"compute/gpu", "tensor"},
	{"compute/device", "compute/quantise compute/accelerator compute/cpu compute stats tensor"},
	{"compute/accelerator", "compute/quantise compute stats tensor"},
	{"compute/quantise", "compute tensor"},
	{"compute/cpu", "compute stats tensor"},
	{"compute", "stats tensor"},
	{"cache", "storage"},
	{"plugin/check", "plugin"},
	{"plugin/native", "plugin/trust plugin storage"},
	{"plugin/trust", "storage"},
	{"plugin", "storage"},
	{"sdk/plugin", ""},
	{"metric", "stats"},
	{"schedule", ""},
	{"tensor", "tensor/unpack stats storage"},
	{"tensor/unpack", ""},
	{"stats", ""},
	{"storage/git", "storage/vcs storage"},
	{"storage/lob", "storage/vcs storage"},
	{"storage/hub", "storage/remote storage/vcs storage"},
	{"storage/object", "storage/remote storage"},
	{"storage/remote", "storage"},
	{"storage/vcs", "storage"},
	{"storage", ""},
}

// leaves import nothing of ours, and anyone may import them.
var leaves = []string{"fault", "progress", "text", "version"}

func main() {
	const format = `{{if .Module}}{{if .Module.Main}}{{.ImportPath}} {{join .Imports " "}}{{end}}{{end}}`
	list := exec.Command("go", "list", "-deps", "-f", format, "tensormorph/cmd/tmorph")
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		fmt.Fprintln(os.Stderr, "imports:", err)
		os.Exit(2)
	}
	if problems := check(rules, string(listing)); len(problems) > 0 {
		fmt.Fprintln(os.Stderr, strings.Join(problems, "\n"))
		fmt.Fprintln(os.Stderr, "Move the code, or change the rules in scripts/imports.")
		os.Exit(1)
	}
}

// check takes lines of a package followed by its imports.
func check(rules []rule, listing string) (problems []string) {
	rowOf := func(name string) int { return slices.IndexFunc(rules, func(r rule) bool { return r.name == name }) }
	for line := range strings.Lines(listing) {
		packages := ours(strings.Fields(line))
		if len(packages) == 0 {
			continue
		}
		importer, row := packages[0], rowOf(packages[0])
		if row < 0 && !slices.Contains(leaves, importer) {
			problems = append(problems, importer+" has no rule")
			continue
		}
		for _, imported := range packages[1:] {
			switch {
			case row >= 0 && slices.Contains(leaves, imported):
			case row < 0 || !slices.Contains(strings.Fields(rules[row].mayImport), imported):
				problems = append(problems, importer+" may not import "+imported)
			case rowOf(imported) < row:
				problems = append(problems, importer+" imports "+imported+", which lies above it")
			}
		}
	}
	return problems
}

func ours(paths []string) (names []string) {
	for _, path := range paths {
		if name, ok := strings.CutPrefix(path, "tensormorph/"); ok {
			names = append(names, strings.TrimPrefix(name, "internal/"))
		}
	}
	return names
}
