# Slices of no layers choose the embeddings and the head.
merge_method: passthrough
dtype: float32
slices:
  - sources: [{model: maths, layer_range: [0, 0], parameters: {scale: 2}}]
  - sources: [{model: base, layer_range: [1, 3]}]
  - sources: [{model: prose, layer_range: [4, 4]}]
