// Dbrx is a plugin that reads DBRX, a mixture of experts which keeps all of a layer's experts in three tall matrices.
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o dbrx.wasm ./sdk/plugin/examples/dbrx
package main

import "tensormorph/sdk/plugin/kit"

func init() {
	kit.Register(
		kit.Plugin{Name: "dbrx", Version: "1.0.0", About: "Reads DBRX: its fused attention and its folded experts."},
		kit.Adapter(adapt),
	)
}

var names = map[string]string{
	"wte":                                   "/embed/token",
	"blocks.#.norm_attn_norm.norm_1":        "/layer/#/attn_norm",
	"blocks.#.norm_attn_norm.attn.Wqkv":     "/layer/#/attn/qkv",
	"blocks.#.norm_attn_norm.attn.out_proj": "/layer/#/attn/o",
	"blocks.#.norm_attn_norm.norm_2":        "/layer/#/mlp_norm",
	"blocks.#.ffn":                          "/layer/#/moe",
	"blocks.#.ffn.router.layer":             "/layer/#/moe/router",
	// Each is [experts × width, hidden], so an expert's share of w2 is [in, out].
	"blocks.#.ffn.experts.mlp.w1": "/layer/#/moe/experts/gate folded",
	"blocks.#.ffn.experts.mlp.v1": "/layer/#/moe/experts/up folded",
	"blocks.#.ffn.experts.mlp.w2": "/layer/#/moe/experts/down folded transposed",
	"norm_f":                      "/final_norm",
	"lm_head":                     "/head",
}

// adapt goes by names, so that a checkpoint has the same addresses without its config.
func adapt(model kit.Model) *kit.Family {
	if !model.Has("blocks.#.norm_attn_norm") && !model.Has("blocks.#.ffn.experts.mlp") {
		return nil
	}
	family := &kit.Family{Name: "DBRX", Names: names, KVHeads: kvHeads(model)}
	if experts := model.Count("ffn_config.moe_num_experts"); agreesWithRouter(model, experts) {
		family.Experts = experts
		family.ExpertsPerToken = min(model.Count("ffn_config.moe_top_k"), experts)
	}
	return family
}

// kvHeads is 0 unless the shapes bear the config out: a count that cannot be right would stop the plugin.
func kvHeads(model kit.Model) int64 {
	heads, kv := model.Count("n_heads"), model.Count("attn_config.kv_n_heads")
	fused := model.Shape("attn.Wqkv.weight")
	if heads == 0 || kv == 0 || heads%kv != 0 {
		return 0
	}
	if len(fused) == 2 && fused[0] != (heads+2*kv)*(fused[1]/heads) {
		return 0
	}
	return kv
}

func agreesWithRouter(model kit.Model, experts int64) bool {
	router := model.Shape("router.layer.weight")
	return len(router) != 2 || router[0] == experts
}

func main() { kit.Main() }
