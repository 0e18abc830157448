# A weight's filter sees its source's layer numbers, and lambda's sees the result's.
merge_method: task_arithmetic
dtype: float32
parameters:
  weight: [{filter: layers.1., value: 0.2}, {filter: .3.mlp, value: 0.9}, {value: 0.5}]
  lambda: [{filter: layers.0, value: 2}, {filter: model.layers.2.self_attn, value: 3}, {filter: 3.mlp, value: 4}]
slices:
  - base_model: base
    sources:
      - {model: base, layer_range: [1, 3]}
      - {model: maths, layer_range: [1, 3]}
      - {model: prose, layer_range: [0, 2]}
  - base_model: prose
    sources:
      - {model: maths, layer_range: [2, 4]}
      - {model: prose, layer_range: [1, 3]}
      - model: base
        layer_range: [0, 2]
        parameters:
          weight: [{filter: layers.0.mlp, value: -1}]
