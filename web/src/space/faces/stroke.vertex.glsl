uniform vec2 screen;

in vec3 position;
// The ends in normalised device coordinates. The start's w is the radius in pixels, and the end's the shape.
in vec4 start;
in vec4 end;
in vec4 ink;

// In pixels: along the stroke from its start, and across it.
out vec2 offset;
// The length, the radius and the shape.
flat out vec3 form;
flat out vec4 tint;

// Room for a symbol's casing, and for a soft edge.
const float SYMBOL_MARGIN = 3.0;
const float LINE_MARGIN = 0.5;

void main() {
  vec2 run = (end.xy - start.xy) * screen / 2.0;
  float span = length(run);
  vec2 forward = span > 1e-4 ? run / span : vec2(1.0, 0.0);
  float reach = start.w + (end.w > 0.0 ? SYMBOL_MARGIN : LINE_MARGIN);
  vec2 outward = (2.0 * position.xy - 1.0) * reach;
  vec2 shift = outward.x * forward + outward.y * vec2(-forward.y, forward.x);

  offset = vec2(position.x * span, 0.0) + outward;
  form = vec3(span, start.w, end.w);
  tint = ink;
  gl_Position = vec4(mix(start.xyz, end.xyz, position.x) + vec3(2.0 * shift / screen, 0.0), 1.0);
}
