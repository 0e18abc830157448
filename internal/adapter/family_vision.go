package adapter

var (
	plainMLP = under("mlp", "mlp", table{"fc1": "up", "fc2": "down"})
	vitNorms = table{"layernorm_before": "attn_norm", "layernorm_after": "mlp_norm"}
)

var vit = family{
	name: "ViT", types: "vit deit",
	table: merged(
		under("embeddings", "embed", table{
			"patch_embeddings.projection": "patch",
			"cls_token":                   "class",
			"position_embeddings":         "position",
		}),
		inLayers("encoder.layer", vitNorms, bertLayer, under("attention.attention", "attn", bertHeads)),
		inLayers("layers", vitNorms, under("attention", "attn", separateHeads), plainMLP), // transformers 5
		table{"layernorm": "final_norm"},
		encoderOutputs,
	),
}

// clip reads the vision towers of most multimodal models, and CLIP's own text encoder.
var clip = family{
	name: "CLIP", types: "clip clip_vision_model clip_text_model siglip_vision_model siglip_text_model",
	table: merged(
		under("embeddings", "embed", table{
			"patch_embedding":    "patch",
			"class_embedding":    "class",
			"token_embedding":    "token",
			"position_embedding": "position",
		}),
		inLayers("encoder.layers",
			table{"layer_norm1": "attn_norm", "layer_norm2": "mlp_norm"},
			under("self_attn", "attn", separateHeads),
			plainMLP,
		),
		table{
			"pre_layrnorm":     "embed/norm",
			"post_layernorm":   "final_norm",
			"final_layer_norm": "final_norm",
			"head":             "pooler",
		},
	),
}
