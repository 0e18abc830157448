merge_method: slerp
dtype: float32
base_model: tools
models: [{model: chat}]
parameters: {t: 0.4}
tokenizer: {source: chat}
