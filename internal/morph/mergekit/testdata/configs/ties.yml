models:
  - model: base
    parameters: {weight: 5}
  - model: maths
    parameters: &shared
      density: [0.9, 0.5]
      weight: 0.6
  - model: prose
    parameters:
      <<: *shared
      weight: 0.3
      lambda: 7
merge_method: ties
base_model: base
parameters:
  int8_mask: true
  normalize: yes
dtype: float32
