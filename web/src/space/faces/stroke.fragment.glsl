precision highp float;

in vec2 offset;
flat in vec3 form;
flat in vec4 tint;

out vec4 color;

// As in pen.ts.
const float LINE = 0.0;
const float RING = 1.0;

const float RING_WIDTH = 1.4;
const float CASING_OPACITY = 0.75;

// The share of a pixel that a shape covers, at a distance outside its edge.
float cover(float outside) {
  return clamp(0.5 - outside, 0.0, 1.0);
}

void main() {
  float radius = form.y;
  if (form.z == LINE) {
    float beyond = max(-offset.x, offset.x - form.x);
    color = vec4(tint.rgb, tint.a * cover(max(beyond, abs(offset.y)) - radius));
  } else if (form.z == RING) {
    float outside = abs(length(offset) - radius) - RING_WIDTH / 2.0;
    color = vec4(tint.rgb * cover(outside), max(cover(outside), CASING_OPACITY * cover(outside - 1.0)));
  } else {
    float outside = (abs(offset.x) + abs(offset.y) - radius) * sqrt(0.5);
    vec3 filled = mix(vec3(cover(outside - 1.0)), tint.rgb, cover(outside));
    color = vec4(filled, max(cover(outside - 1.0), CASING_OPACITY * cover(outside - 2.0)));
  }
}
