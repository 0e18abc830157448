slices:
  - sources:
      - model: maths
        layer_range: [0, 4]
      - model: prose
        layer_range: [0, 4]
merge_method: slerp
base_model: prose
parameters:
  t:
    - filter: self_attn
      value: [0, 0.4, 0.2, 0.9, 1]
    - filter: mlp
      value: [1, 0.6, 0.8, 0.1, 0]
    - value: 0.35
dtype: float32
