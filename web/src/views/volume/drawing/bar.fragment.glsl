precision highp float;

in vec2 place;
flat in vec3 fill;
flat in float hatched;

out vec4 color;

const float EDGE_SHADE = 0.3;

void main() {
  if (hatched > 0.0) {
    bool isStripe = mod(floor(gl_FragCoord.x) - floor(gl_FragCoord.y), 6.0) < 1.5;
    color = vec4(isStripe ? mix(fill, vec3(0.5), 0.45) : fill, 1.0);
    return;
  }
  vec2 pixels = 1.0 / max(fwidth(place), 1e-9);
  vec2 inward = min(place, 1.0 - place) * pixels;
  float onEdge = clamp(1.0 - min(inward.x, inward.y), 0.0, 1.0);
  // On a small side, edges would crowd out the colour.
  float room = clamp(min(pixels.x, pixels.y) / 8.0 - 0.6, 0.0, 1.0);
  color = vec4(mix(fill, vec3(0.35), EDGE_SHADE * onEdge * room), 1.0);
}
