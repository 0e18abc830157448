uniform float pixelRatio;

varying vec2 place;
varying vec3 facing;
flat varying vec4 fillColor;
flat varying vec4 edgeColor;

void main() {
#ifdef ROUND
  vec3 normal = normalize(facing);
  float light = 0.8 + 0.24 * dot(normal, vec3(-0.35, 0.5, 0.79));
  float rim = edgeColor.a > 1.0 ? 1.0 - smoothstep(0.5, 0.6, normal.z) : 0.0;
  gl_FragColor = vec4(mix(fillColor.rgb * light, edgeColor.rgb, rim), 1.0);
#else
  vec2 pixels = 1.0 / max(fwidth(place) * pixelRatio, 1e-9);
  vec2 inward = min(place, 1.0 - place) * pixels;
  float onEdge = clamp(edgeColor.a + 0.5 - min(inward.x, inward.y), 0.0, 1.0);
  // On a small side, plain edges would crowd out the colour. Those of the selection are meant to.
  float room = edgeColor.a > 1.0 ? 1.0 : clamp(min(pixels.x, pixels.y) / 10.0 - 0.2, 0.0, 1.0);
  gl_FragColor = vec4(mix(fillColor.rgb, edgeColor.rgb, onEdge * room), 1.0);
#endif
}
