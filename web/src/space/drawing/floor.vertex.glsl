// A rectangle from a corner along two sides.
attribute vec3 corner;
attribute vec3 first;
attribute vec3 second;
attribute vec4 fill;

flat varying vec4 fillColor;

void main() {
  fillColor = fill;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(corner + first * uv.x + second * uv.y, 1.0);
}
