package adapter

var (
	bertEmbeddings = under("embeddings", "embed", table{
		"word_embeddings":       "token",
		"position_embeddings":   "position",
		"token_type_embeddings": "token_type",
		"LayerNorm":             "norm",
	})

	bertHeads = table{"query": "q", "key": "k", "value": "v"}

	bertLayer = table{
		"attention":              "attn",
		"attention.output.dense": "attn/o",
		"intermediate.dense":     "mlp/up",
		"output.dense":           "mlp/down",
	}

	encoderOutputs = table{"pooler.dense": "pooler", "classifier": "classifier"}
)

var bert = family{
	name: "BERT", types: "bert roberta xlm-roberta camembert electra",
	table: merged(
		bertEmbeddings,
		inLayers("encoder.layer",
			bertLayer,
			under("attention.self", "attn", bertHeads),
			table{"attention.output.LayerNorm": "attn_out_norm", "output.LayerNorm": "mlp_out_norm"},
		),
		encoderOutputs,
		table{
			"cls.predictions":                     "head",
			"cls.predictions.transform.dense":     "head/transform",
			"cls.predictions.transform.LayerNorm": "head/norm",
			"cls.predictions.decoder":             "head",
			"cls.seq_relationship":                "classifier",

			"lm_head":            "head",
			"lm_head.dense":      "head/transform",
			"lm_head.layer_norm": "head/norm",
			"lm_head.decoder":    "head",
		},
	),
	gguf: ggufBERT,
	ties: []tie{
		{names: "embeddings.word_embeddings.weight cls.predictions.decoder.weight", beside: "cls.predictions.bias"},
		{names: "embeddings.word_embeddings.weight lm_head.decoder.weight", beside: "lm_head.bias"},
		{names: "cls.predictions.bias cls.predictions.decoder.bias"},
		{names: "lm_head.bias lm_head.decoder.bias"},
	},
	tiedHead: true,
}

var distilBERT = family{
	name: "DistilBERT", types: "distilbert",
	table: merged(
		bertEmbeddings,
		inLayers("layer",
			table{"sa_layer_norm": "attn_out_norm", "output_layer_norm": "mlp_out_norm"},
			under("attention", "attn", table{"q_lin": "q", "k_lin": "k", "v_lin": "v", "out_lin": "o"}),
			under("ffn", "mlp", table{"lin1": "up", "lin2": "down"}),
		),
		table{
			"vocab_transform":  "head/transform",
			"vocab_layer_norm": "head/norm",
			"vocab_projector":  "head",
			"pre_classifier":   "pooler",
			"classifier":       "classifier",
		},
	),
	ties: []tie{
		{names: "embeddings.word_embeddings.weight vocab_projector.weight", beside: "vocab_projector.bias"},
	},
	tiedHead: true,
}
