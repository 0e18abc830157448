package align

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func open(t *testing.T, path string) Side {
	t.Helper()
	c, err := checkpoint.Opener{Scheduler: schedule.New(2, 64<<20)}.Open(t.Context(), path)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return Side{Label: c.Label, Graph: c.Graph, Format: c.Format, Config: c.Config, Metadata: c.Metadata}
}

func stored(source string, shape tensor.Shape, values []float32) tensor.Tensor {
	file := storage.NewMemoryFile(source, testkit.F32("", shape, values...).Data)
	return tensor.NewStored(file, source, 0, tensor.F32, shape)
}

// counting holds 0, 1, 2…
func counting(source string, shape ...int64) tensor.Tensor {
	values := make([]float32, tensor.Shape(shape).Count())
	for i := range values {
		values[i] = float32(i)
	}
	return stored(source, shape, values)
}

type shapes map[string]tensor.Shape

func (s shapes) entries() (entries []model.Entry) {
	for name, shape := range s {
		entries = append(entries, model.Entry{Name: name, Tensor: counting(name, shape...)})
	}
	return entries
}

func (s shapes) side() Side { return sideOf(s.entries()) }

func (s shapes) with(more shapes) shapes {
	all := maps.Clone(s)
	maps.Copy(all, more)
	return all
}

func (s shapes) under(prefix string) shapes {
	moved := shapes{}
	for name, shape := range s {
		moved[prefix+name] = shape
	}
	return moved
}

func sideOf(entries []model.Entry) Side {
	return Side{Label: "model", Graph: adapter.Build(model.Inventory{Entries: entries})}
}

func llama(layers int, hidden, vocabulary int64) shapes {
	s := shapes{"model.embed_tokens.weight": {vocabulary, hidden}, "model.norm.weight": {hidden}}
	for layer := range layers {
		maps.Copy(s, shapes{
			"input_layernorm.weight": {hidden}, "post_attention_layernorm.weight": {hidden},
			"self_attn.q_proj.weight": {hidden, hidden}, "self_attn.k_proj.weight": {hidden, hidden},
			"self_attn.v_proj.weight": {hidden, hidden}, "self_attn.o_proj.weight": {hidden, hidden},
			"mlp.gate_proj.weight": {6, hidden}, "mlp.up_proj.weight": {6, hidden}, "mlp.down_proj.weight": {hidden, 6},
		}.under(fmt.Sprintf("model.layers.%d.", layer)))
	}
	return s
}

func aligned(t *testing.T, a, b Side, overrides ...Override) *Alignment {
	t.Helper()
	alignment, err := Align(a, b, Options{Overrides: overrides})
	testkit.Check(t, err)
	return alignment
}

// matchOf goes by A's name, or by B's for what only B has.
func matchOf(t *testing.T, alignment *Alignment, name string) *Match {
	t.Helper()
	at := slices.IndexFunc(alignment.Matches, func(m *Match) bool { return m.NameA() == name || m.A == nil && m.NameB() == name })
	if at < 0 {
		t.Fatalf("no match for %s", name)
	}
	return alignment.Matches[at]
}

func wantMatch(t *testing.T, alignment *Alignment, name, want string) {
	t.Helper()
	m := matchOf(t, alignment, name)
	if got := fmt.Sprintf("%s %s: %s", m.Status, strings.Join(m.NamesB(), "+"), m.How()); got != want {
		t.Errorf("%s is\n%s, want\n%s", name, got, want)
	}
}

func wantCounts(t *testing.T, alignment *Alignment, want map[Status]int) {
	t.Helper()
	counts := map[Status]int{}
	for _, match := range alignment.Matches {
		counts[match.Status]++
	}
	if !maps.Equal(counts, want) {
		t.Errorf("counts are %v, want %v", counts, want)
	}
}

func wantValues(t *testing.T, of tensor.Tensor, want ...float32) {
	t.Helper()
	if got := tensortest.Float32s(t, of); !slices.Equal(got, want) {
		t.Errorf("values are %v, want %v", got, want)
	}
}

func accepting(alignment *Alignment) (overrides []Override) {
	for _, proposal := range alignment.Proposals {
		overrides = append(overrides, proposal.Override())
	}
	return overrides
}
