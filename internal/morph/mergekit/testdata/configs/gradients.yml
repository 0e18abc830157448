# The embeddings and the head both take a gradient's first value.
merge_method: linear
dtype: float32
models:
  - model: base
    parameters:
      weight: [1, 0.2, 0.7]
  - model: maths
    parameters:
      weight:
        - filter: mlp
          value: [0.1, 0.9]
        - filter: layers.2.self_attn
          value: 3
        - filter: "*"
          value: "0.5"
parameters:
  normalize: false
