#version 300 es
precision highp float;
precision highp sampler2D;

uniform sampler2D blocks;
// Positions are relative to the layer, so float32 holds them exactly enough anywhere in a matrix.
uniform vec2 cornerPixel;
uniform vec2 cornerBlock;
uniform vec2 blocksPerPixel;
uniform vec2 blockCells;
uniform vec2 patchCells;

uniform int channel;
uniform bool isSigned;
// The range's ends as base-2 logarithms, which neither overflow nor vanish at the limits of float32.
uniform vec2 logRange;
uniform vec3 ramp[9];
uniform vec3 zeroColor;
uniform vec3 nonFiniteColor;

out vec4 color;

float shareOf(float figure) {
  float logMagnitude = log2(abs(figure));
  if (isSigned) {
    return 0.5 + 0.5 * sign(figure) * exp2(min(logMagnitude - logRange.y, 0.0));
  }
  return clamp((logMagnitude - logRange.x) / (logRange.y - logRange.x), 0.0, 1.0);
}

vec3 shadeOf(float figure) {
  if (figure == 0.0) {
    return zeroColor;
  }
  float along = shareOf(figure) * float(ramp.length() - 1);
  int stop = min(int(along), ramp.length() - 2);
  return mix(ramp[stop], ramp[stop + 1], along - float(stop));
}

vec3 colorOf(vec2 position) {
  ivec2 block = clamp(ivec2(position), ivec2(0), textureSize(blocks, 0) - 1);
  vec4 figures = texelFetch(blocks, block, 0);
  vec2 cells = min(blockCells, patchCells - vec2(block) * blockCells);
  float nonFiniteShare = figures.w / max(cells.x * cells.y, 1.0);
  if (nonFiniteShare >= 1.0) {
    return nonFiniteColor;
  }
  return mix(shadeOf(figures[channel]), nonFiniteColor, nonFiniteShare);
}

void main() {
  vec2 pixel = vec2(gl_FragCoord.x - cornerPixel.x, cornerPixel.y - gl_FragCoord.y);
  vec2 start = cornerBlock + (pixel - 0.5) * blocksPerPixel;
  vec2 end = start + blocksPerPixel;

  // A pixel that straddles blocks mixes them by area. Otherwise blocks of 1.3 pixels would show as false stripes.
  vec2 beyond = clamp((end - floor(start) - 1.0) / blocksPerPixel, 0.0, 1.0);
  vec3 upper = mix(colorOf(start), colorOf(vec2(end.x, start.y)), beyond.x);
  vec3 lower = mix(colorOf(vec2(start.x, end.y)), colorOf(end), beyond.x);
  color = vec4(mix(upper, lower, beyond.y), 1.0);
}
