package adapter

const sharedEmbedding = "shared.weight encoder.embed_tokens.weight decoder.embed_tokens.weight lm_head.weight"

var (
	t5Heads = table{"q": "q", "k": "k", "v": "v", "o": "o", "relative_attention_bias": "position_bias"}
	t5MLP   = table{"wi": "up", "wi_0": "gate", "wi_1": "up", "wo": "down"}
)

// t5With is T5's table for the given feed-forward block, which is sublayer 1 of the encoder and 2 of the decoder.
func t5With(feedForward table) table {
	ends := table{"embed_tokens": "embed/token", "final_layer_norm": "final_norm"}
	layer := func(feedForwardAt string) table {
		rows := merged(
			under("layer.0.SelfAttention", "attn", t5Heads),
			table{"layer.0.layer_norm": "attn_norm", feedForwardAt + ".layer_norm": "mlp_norm"},
		)
		for name, address := range feedForward {
			rows[feedForwardAt+"."+name] = address
		}
		return rows
	}
	crossAttention := merged(
		under("layer.1.EncDecAttention", "cross_attn", t5Heads),
		table{"layer.1.layer_norm": "cross_attn_norm"},
	)
	return merged(
		table{"shared": "embed/token", "lm_head": "head"},
		under("encoder", "encoder", ends, inLayers("block", layer("layer.1"))),
		under("decoder", "decoder", ends, inLayers("block", layer("layer.2"), crossAttention)),
	)
}

var t5 = family{
	name: "T5", types: "t5 mt5 umt5",
	table: t5With(under("DenseReluDense", "mlp", t5MLP)),
	gguf:  ggufT5(),
	ties:  []tie{{names: sharedEmbedding}, ggufTie}, tiedHead: true,
}

var switchTransformer = family{
	name: "Switch", types: "switch_transformers",
	table: t5With(merged(
		under("mlp", "mlp", t5MLP),
		under("mlp.experts.expert.#", "moe/expert/#", t5MLP),
		table{"mlp.router.classifier": "moe/router"},
	)),
	ties: []tie{{names: sharedEmbedding}}, tiedHead: true,
}

var (
	bartLayer = merged(under("self_attn", "attn", separateHeads), table{"fc1": "mlp/up", "fc2": "mlp/down"})

	// The same stored names serve whether a norm comes before its block or after it.
	normsBefore = table{
		"self_attn_layer_norm":    "attn_norm",
		"encoder_attn_layer_norm": "cross_attn_norm",
		"final_layer_norm":        "mlp_norm",
	}
	normsAfter = table{
		"self_attn_layer_norm":    "attn_out_norm",
		"encoder_attn_layer_norm": "cross_attn_out_norm",
		"final_layer_norm":        "mlp_out_norm",
	}
)

func bartWith(norms, ends table) table {
	side := merged(
		table{"embed_tokens": "embed/token", "embed_positions": "embed/position", "layernorm_embedding": "embed/norm"},
		inLayers("layers", bartLayer, norms, under("encoder_attn", "cross_attn", separateHeads)),
		ends,
	)
	return merged(
		table{"shared": "embed/token", "lm_head": "head", "proj_out": "head"},
		under("encoder", "encoder", side),
		under("decoder", "decoder", side),
	)
}

var bart = family{
	name: "BART", types: "bart marian",
	table: bartWith(normsAfter, nil),
	ties:  []tie{{names: sharedEmbedding}}, tiedHead: true,
}

var whisper = family{
	name: "Whisper", types: "whisper",
	table: bartWith(normsBefore, table{"conv1": "embed/conv1", "conv2": "embed/conv2", "layer_norm": "final_norm"}),
	ties: []tie{
		{names: "decoder.embed_tokens.weight proj_out.weight", beside: "encoder.conv1.weight"},
		{names: sharedEmbedding, beside: "shared.weight"}, // mBART and Pegasus are named like Whisper
	},
	tiedHead: true,
}
