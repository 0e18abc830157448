package kit

import (
	"encoding/json"
	"slices"
	"strings"
)

// Adapter teaches Tensormorph an architecture. It is asked about every model that is opened, and returns nil for one
// that is not its own. A plugin has at most one.
type Adapter func(Model) *Family

// Model is what the headers and the config of a checkpoint say. It has no values.
type Model struct {
	// Config is config.json, or nil.
	Config  map[string]any `json:"config"`
	Tensors []Pattern      `json:"tensors"`
}

// Pattern is all the tensors of one shape whose names differ only in their numbers.
type Pattern struct {
	// Name has a # for each number, as in "model.layers.#.mlp.experts.#.up_proj.weight".
	Name  string  `json:"name"`
	Shape []int64 `json:"shape"`
	Count int64   `json:"count"`
}

// Family says where a model's tensors belong. Whatever it leaves out is placed by its words.
type Family struct {
	// Name is shown to the user.
	Name string `json:"family"`
	// Names maps the start of a stored name to an address, with # for the number of a layer or an expert in both.
	// Options may follow the address: "h.#.attn.c_attn" is "/layer/#/attn/qkv transposed".
	Names map[string]string `json:"names"`
	// Tied lists groups of whole names that mean the same weights, the original first.
	Tied [][]string `json:"tied,omitempty"`

	// A count that is 0 is taken from the usual keys of the config, or from the shapes.
	Heads           int64 `json:"heads,omitempty"`
	KVHeads         int64 `json:"kv_heads,omitempty"`
	HeadSize        int64 `json:"head_size,omitempty"`
	Experts         int64 `json:"experts,omitempty"`
	ExpertsPerToken int64 `json:"experts_per_token,omitempty"`
}

// Shape is that of the first pattern whose name ends with the given words, or nil.
func (m Model) Shape(ending string) []int64 {
	at := slices.IndexFunc(m.Tensors, func(p Pattern) bool { return strings.HasSuffix("."+p.Name, "."+ending) })
	if at < 0 {
		return nil
	}
	return m.Tensors[at].Shape
}

// Has reports whether the given words occur in the name of any pattern.
func (m Model) Has(words string) bool {
	return slices.ContainsFunc(m.Tensors, func(p Pattern) bool { return strings.Contains("."+p.Name+".", "."+words+".") })
}

// Count is the config's number under a key such as "ffn_config.moe_top_k", or 0 if no positive number is there.
func (m Model) Count(key string) int64 {
	number, _ := m.setting(key).(float64)
	return int64(max(number, 0))
}

// Text is the config's string under a key such as "model_type", or "".
func (m Model) Text(key string) string {
	text, _ := m.setting(key).(string)
	return text
}

func (m Model) setting(key string) any {
	var value any = m.Config
	for _, step := range strings.Split(key, ".") {
		section, _ := value.(map[string]any)
		value = section[step]
	}
	return value
}

func (adapt Adapter) install(s *server) {
	s.manifest["adapter"] = struct{}{}
	s.handlers[methodAdapt] = func(request []byte) ([]byte, error) {
		var model Model
		if err := json.Unmarshal(request, &model); err != nil {
			return nil, err
		}
		if family := adapt(model); family != nil {
			return json.Marshal(family)
		}
		return []byte("{}"), nil
	}
}
