package form

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
)

// Of gives an open checkpoint as transformers would store it, with notices for the user. It reads nothing.
func Of(name string, c *checkpoint.Checkpoint) (*Model, []error, error) {
	stored := c.Inventory()
	contents := Contents{Label: name, Files: filesOf(c), Family: stored.Family}
	if c.Tokenizer != nil {
		contents.Tokenizer = c.Tokenizer
	}
	var entries []model.Entry
	var notices []error
	if isAdapter(c) {
		entries = contents.takeAdapter(c)
		notices = append(notices, fault.New(name, "a LoRA adapter alone is worked on factor by factor, "+
			"and the product of merged factors is not the merge of their products").
			WithCure("to work on the change that it makes, give it as BASE+ADAPTER"))
	} else {
		entries = contents.takeModel(c)
		notices = foldedScales(name, stored)
	}
	if repeated := repeatedName(entries); repeated != "" {
		return nil, nil, fault.New(name, "two of its tensors would both be called %q", repeated).
			WithCure("use the model as it was before it was converted")
	}
	usual := usualType(stored.Config, entries, c.Format == ggufFormat)
	for _, entry := range entries {
		contents.Tensors = append(contents.Tensors, Tensor{
			Entry:     model.Entry{Name: entry.Name, Tensor: entry.Tensor, Buffer: entry.Buffer},
			WrittenAs: cmp.Or(plainType(entry.Tensor), usual),
			Origins:   []Origin{{Input: name, Name: entry.Name, Values: entry.Tensor}},
		})
	}
	return New(contents), notices, nil
}

func isAdapter(c *checkpoint.Checkpoint) bool {
	describesAdapter := len(c.Parts) == 1 && c.Parts[0].Beside[adapterConfigFile] != nil
	return slices.ContainsFunc(c.Inventory().Entries, func(entry model.Entry) bool {
		return entry.Derived || describesAdapter && strings.Contains(entry.Name, ".lora_")
	})
}

func (m *Contents) takeAdapter(c *checkpoint.Checkpoint) []model.Entry {
	m.IsAdapter = true
	delete(m.Files, ConfigFile)
	if config := c.Parts[0].Beside[adapterConfigFile]; config != nil {
		m.Files[adapterConfigFile] = File(config)
	} else {
		m.doubt("it has no "+adapterConfigFile+", without which PEFT will not load the result", "put one beside it")
	}
	return slices.DeleteFunc(slices.Clone(c.Inventory().Entries), func(entry model.Entry) bool { return entry.Derived })
}

func (m *Contents) takeModel(c *checkpoint.Checkpoint) []model.Entry {
	stored := c.Inventory()
	m.Config = withoutQuantisation(stored.Config)
	entries := restored(c)
	switch {
	case c.Format == ggufFormat:
		entries = m.takeGGUF(entries, c)
	case m.Config == nil:
		m.doubt("it has no config.json, without which transformers will not load the result",
			"put one beside it, or "+leadWithAnother)
	case c.Format == onnxFormat:
		m.doubt("its tensors' names are inferred from an ONNX graph, and an exporter may have folded or dropped some",
			leadWithAnother)
	case stored.Metadata["format"] == "mlx":
		entries = m.takeMLX(entries)
	case slices.ContainsFunc(entries, hasNativeName):
		m.doubt("its tensors have the names of Meta's or Mistral's own code, which transformers does not know",
			leadWithAnother)
	}
	entries = withoutTiedCopies(entries, m.Config, m.Family)
	m.Metadata = recordedTies(stored.Metadata, entries)
	return entries
}

const (
	ggufFormat      = "GGUF"
	onnxFormat      = "ONNX"
	pytorchFormat   = "PyTorch"
	leadWithAnother = "merge it with the model as transformers saves it"
)

// doubt marks the model as a poor lead.
func (m *Contents) doubt(cause, cure string) {
	m.Foreign, m.Caveat = true, fault.New(m.Label, "%s", cause).WithCure("%s", cure)
}

func hasNativeName(entry model.Entry) bool {
	return strings.HasPrefix(entry.Name, "layers.") && strings.HasSuffix(entry.Name, ".attention.wq.weight")
}

func repeatedName(entries []model.Entry) string {
	seen := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if seen[entry.Name] {
			return entry.Name
		}
		seen[entry.Name] = true
	}
	return ""
}

// recordedTies keeps what safetensors' save_model notes: each name that it dropped, with the one that it kept.
func recordedTies(metadata map[string]string, entries []model.Entry) map[string]string {
	ties := maps.Clone(metadata)
	maps.DeleteFunc(ties, func(dropped, kept string) bool {
		isKept := func(entry model.Entry) bool { return entry.Name == kept }
		return !strings.Contains(dropped, ".") || !slices.ContainsFunc(entries, isKept)
	})
	return ties
}
