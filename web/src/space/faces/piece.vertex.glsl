in vec3 position;
// A corner and the two edges from it, in clip space.
in vec4 corner;
in vec4 across;
in vec4 down;
// In the atlas: where the piece begins and its size, then the middles of its patch's first and last texel.
in vec4 texels;
in vec4 bounds;
// A colour that lies over the piece, and its opacity.
in vec4 veil;

out vec2 texel;
flat out vec4 within;
flat out vec4 over;

void main() {
  texel = texels.xy + position.xy * texels.zw;
  within = bounds;
  over = veil;
  gl_Position = corner + position.x * across + position.y * down;
}
