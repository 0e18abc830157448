package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

// FuzzBuild takes a config, stored names with their shapes, one to a line, and what a plugin says of them.
func FuzzBuild(f *testing.F) {
	add := func(stored *fixture, family *model.Family) {
		var listing strings.Builder
		for _, one := range stored.Tensors {
			if !strings.Contains(one.name, ".1.") { // one layer says as much as two
				fmt.Fprintln(&listing, one.name, strings.Trim(fmt.Sprint([]int64(one.shape)), "[]"))
			}
		}
		config, badConfig := json.Marshal(stored.Config)
		claim, badClaim := json.Marshal(family)
		if err := errors.Join(badConfig, badClaim); err != nil {
			f.Fatal(err)
		}
		f.Add(config, listing.String(), claim, []byte{})
	}
	for _, name := range []string{"phi3", "gpt2", "gpt_neox", "gpt_oss", "deepseek_v2", "qwen3_next", "qwen3_vl_moe", "t5", "bert", "vit"} {
		add(load(f, name).v5(), nil)
	}
	add(asGGUF(f, "llama"), nil)
	add(outlandish())
	f.Fuzz(func(t *testing.T, config []byte, listing string, claim, swaps []byte) {
		config, listing = fuzzkit.Swapped(config, swaps[:len(swaps)/2]), fuzzkit.Swapped(listing, swaps[len(swaps)/2:])
		fuzzkit.LimitMemory(t, len(config)+len(listing)+len(claim))
		stored, plugin := fixtureOf(listing), &fixed{}
		_ = json.Unmarshal(config, &stored.Config) // what it makes of a damaged one is as good
		_ = json.Unmarshal(claim, &plugin.family)
		checkGraph(t, stored, stored.claimedBy(t, plugin))
	})
}

func fixtureOf(listing string) *fixture {
	stored := &fixture{}
	for line := range strings.Lines(listing) {
		name, sizes, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		var shape tensor.Shape
		for size := range strings.FieldsSeq(sizes) {
			length, _ := strconv.ParseInt(size, 10, 64)
			shape = append(shape, length)
		}
		if shape.Countable() {
			stored.Tensors = append(stored.Tensors, floats(name, shape...))
		}
	}
	return stored.withoutDuplicates()
}

func TestManyHugeStacksOfExpertsCostLittle(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	listing := func(layers int) string {
		var lines strings.Builder
		for layer := range layers {
			fmt.Fprintf(&lines, "model.layers.%d.mlp.experts.gate_up_proj %d 8 4\n", layer, mostStackedExperts)
		}
		return lines.String()
	}
	partsOf := func(layers int) (parts int) {
		Build(fixtureOf(listing(layers)).inventory()).Root.Walk(func(node *model.Node) bool {
			if node.Kind == model.KindPart {
				parts++
			}
			return true
		})
		return parts
	}
	fuzzkit.LimitMemory(t, 0)
	if few, many := partsOf(1), partsOf(1000); few != 2*mostStackedExperts || many != 0 {
		t.Errorf("one stack has %d parts, and a thousand have %d", few, many)
	}
}
