merge_method: nuslerp
base_model: base
dtype: float32
models:
  - model: maths+adapter
    parameters: {weight: 1}
  - model: {model: prose, lora: adapter}
    parameters: {weight: [1, 3]}
