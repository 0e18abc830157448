name: skills
merge_method: task_arithmetic
base_model: base
models:
  - {model: maths, parameters: {weight: 0.7}}
  - {model: prose, parameters: {weight: 0.6}}
dtype: float32
out_dtype: float16
---
merge_method: slerp
base_model: base
models: [{model: skills}]
parameters: {t: [0.2, 0.9]}
dtype: float32
