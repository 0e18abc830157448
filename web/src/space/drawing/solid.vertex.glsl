// A unit box or ball, stretched from low to high. Both are measured from the camera's target.
attribute vec3 low;
attribute vec3 high;
attribute vec4 fill;
attribute vec4 edge; // a colour, and a width in pixels

uniform vec3 lights; // how bright the sides across x, y and z are

varying vec2 place;
varying vec3 facing;
flat varying vec4 fillColor;
flat varying vec4 edgeColor;

void main() {
  place = uv;
  facing = normalMatrix * normal;
  fillColor = fill;
  edgeColor = edge;
#ifndef ROUND
  fillColor.rgb *= dot(abs(normal), lights);
#endif
  // This form is exact at both ends, however long the box is.
  vec3 corner = low * (1.0 - position) + high * position;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(corner, 1.0);
}
