uniform mat4 modelViewMatrix;
uniform mat4 projectionMatrix;
// The camera in the mesh's space: its place, or with w = 0 the direction in which it lies.
uniform vec4 eye;

// A corner of one of three sides: two coordinates on it, and the number of the axis across it.
in vec3 position;
in vec3 least;
in vec3 size;
// Its w is 1 if the sides are shaded, and about a half if they are hatched.
in vec4 tint;

out vec2 place;
flat out vec3 fill;
flat out float hatched;

const vec3 LIGHT = vec3(0.6, 1.0, 0.78);

void main() {
  // Only the three sides that face the camera are drawn.
  vec3 facing = step(0.0, eye.xyz - eye.w * (least + size / 2.0));
  int across = int(position.z);
  vec3 corner;
  corner[across] = facing[across];
  corner[(across + 1) % 3] = position.x;
  corner[(across + 2) % 3] = position.y;

  place = position.xy;
  hatched = float(tint.w > 0.25 && tint.w < 0.75);
  fill = tint.rgb * mix(1.0, LIGHT[across], tint.w);
  gl_Position = projectionMatrix * modelViewMatrix * vec4(least + corner * size, 1.0);
}
