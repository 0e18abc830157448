merge_method: passthrough
dtype: float32
slices:
  - sources:
      - {model: maths, layer_range: [0, 2]}
  - sources:
      - model: base
        layer_range: [1, 2]
        parameters:
          scale: [{filter: o_proj, value: 0}, {filter: down_proj, value: [0.25, 0.5]}]
  - sources:
      - model: prose
        layer_range: [1, 4]
        parameters: {scale: [2, 3]}
