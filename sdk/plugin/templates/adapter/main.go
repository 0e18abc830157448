// A Tensormorph plugin that adds an architecture. This is the only file to edit.
//
// As it stands it reads MPT. `tmorph plugin check FILE MODEL` lists your model's names, and where each one went.
package main

import "tensormorph/sdk/plugin/kit"

func init() {
	kit.Register(
		kit.Plugin{Name: "my-plugin", Version: "0.1.0", About: "Reads the names of MPT models."},
		kit.Adapter(adapt),
	)
}

// adapt is asked about every model that is opened. A plugin goes before the built-in families, so claim only your own.
func adapt(model kit.Model) *kit.Family {
	if !model.Has("blocks.#.attn.Wqkv") || !model.Has("blocks.#.ffn.up_proj") {
		return nil
	}
	return &kit.Family{
		Name: "MPT",
		// The start of a stored name, and its address. Wrappers such as "model." and "transformer." may be left out.
		// docs/inspect/addresses.md lists the roles, and docs/plugins/abi.md the options that may follow an address.
		Names: map[string]string{
			"wte":                    "/embed/token",
			"wpe":                    "/embed/position",
			"blocks.#.norm_1":        "/layer/#/attn_norm",
			"blocks.#.attn.Wqkv":     "/layer/#/attn/qkv",
			"blocks.#.attn.out_proj": "/layer/#/attn/o",
			"blocks.#.norm_2":        "/layer/#/mlp_norm",
			"blocks.#.ffn.up_proj":   "/layer/#/mlp/up",
			"blocks.#.ffn.down_proj": "/layer/#/mlp/down",
			"norm_f":                 "/final_norm",
			"lm_head":                "/head",
			// A mixture would have rows such as these:
			// "blocks.#.ffn.router":            "/layer/#/moe/router",
			// "blocks.#.ffn.experts.#.up_proj": "/layer/#/moe/expert/#/up",
		},
		Tied: [][]string{{"wte.weight", "lm_head.weight"}},
		// Give a count only if the config has it under an unusual key. n_heads, for one, is found unaided.
		KVHeads: model.Count("attn_config.kv_n_heads"),
	}
}

// main runs only in a native build.
func main() { kit.Main() }
