merge_method: task_arithmetic
dtype: float32
base_model: base
models: [{model: chat}, {model: tools}]
parameters: {weight: 0.4}
tokenizer:
  source: union
  pad_to_multiple_of: 8
  tokens:
    <end>: {source: tools, force: true}
    <start>:
      source: {kind: model_token, model: base, token: a}
    <call>:
      source: {kind: zero}
    b: {source: chat, force: true}
chat_template: llama3
