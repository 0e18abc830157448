merge_method: linear
dtype: float32
base_model: base
models:
  - {model: base, parameters: {weight: 0.2}}
  - {model: chat, parameters: {weight: 0.5}}
  - {model: tools, parameters: {weight: 0.3}}
tokenizer_source: union
chat_template: chatml
