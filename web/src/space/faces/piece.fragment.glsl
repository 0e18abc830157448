precision highp float;

uniform sampler2D atlas;

in vec2 texel;
flat in vec4 within;
flat in vec4 over;

out vec4 color;

void main() {
  // Filtering acts only within half a pixel of a block's edge, so blocks stay sharp and their edges do not crawl.
  vec2 edge = floor(texel + 0.5);
  vec2 sharp = edge + clamp((texel - edge) / max(fwidth(texel), 1e-6), -0.5, 0.5);
  vec2 place = clamp(sharp, within.xy, within.zw) / vec2(textureSize(atlas, 0));
  color = vec4(mix(textureLod(atlas, place, 0.0).rgb, over.rgb, over.a), 1.0);
}
