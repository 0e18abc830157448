merge_method: task_arithmetic
base_model: base
dtype: float32
parameters:
  weight: 0.1
  lambda: [1, 2]
modules:
  default:
    parameters:
      weight: [{filter: proj, value: 0.3}]
    slices:
      - parameters:
          weight: [{filter: self_attn, value: [0.5, 0.6]}]
          lambda: [{filter: down_proj, value: 0.25}]
        sources:
          - model: maths
            layer_range: [0, 4]
            parameters:
              weight: [{filter: q_proj, value: -0.7}]
          - model: base
            layer_range: [0, 4]
          - model: prose
            layer_range: [0, 4]
