// A piece of line whose width is in pixels. It tapers into an arrowhead if its two widths differ.
attribute vec3 start;
attribute vec3 end;
attribute vec2 widths;
attribute vec4 fill;

uniform vec2 screen;

flat varying vec4 fillColor;

// Cuts a line at the near plane, beyond which it would project backwards.
vec4 inFront(vec4 point, vec4 other) {
  float here = point.z + point.w;
  float there = other.z + other.w;
  return here < 0.0 && there > 0.0 ? mix(point, other, here / (here - there)) : point;
}

void main() {
  vec4 rawStart = projectionMatrix * modelViewMatrix * vec4(start, 1.0);
  vec4 rawEnd = projectionMatrix * modelViewMatrix * vec4(end, 1.0);
  vec4 from = inFront(rawStart, rawEnd);
  vec4 to = inFront(rawEnd, rawStart);

  vec2 run = (to.xy / to.w - from.xy / from.w) * screen;
  vec2 along = run / max(length(run), 1e-6);
  float width = mix(widths.x, widths.y, uv.x);
  // Square caps close the corners where two pieces meet.
  float cap = widths.x == widths.y ? 2.0 * uv.x - 1.0 : 0.0;
  vec2 offset = (vec2(-along.y, along.x) * (2.0 * uv.y - 1.0) + along * cap) * width;

  gl_Position = uv.x < 0.5 ? from : to;
  gl_Position.xy += offset / screen * gl_Position.w;
  fillColor = fill;
}
