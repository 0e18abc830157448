merge_method: model_stock
base_model: base
models: [{model: maths}, {model: prose}]
dtype: float32
out_dtype: bfloat16
