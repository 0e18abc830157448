# To a method that takes no base, the base is one more model.
merge_method: linear
base_model: base
dtype: float32
models:
  - model: {model: {path: maths}}
    parameters: {weight: 2e-1}
  - model: prose
    parameters:
      weight: {filter: norm, value: 4}
parameters: {weight: 1}
