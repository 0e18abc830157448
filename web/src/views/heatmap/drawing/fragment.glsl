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

// Colours follow scale.ts, which explains these.
const int LOG = 1;
const int SYMLOG = 2;
const float KNEE = 100.0;
const float LIFT = 0.5;

uniform int channel;
uniform int scale;
uniform bool isSigned;
uniform bool ofMagnitudes;
// The range's larger end as a base-2 logarithm, which neither overflows nor vanishes at the limits of float32.
uniform float logUnit;
// The range's ends, warped.
uniform vec2 ends;
uniform vec3 ramp[9];
// Sizes that lean take these hues, by the direction of their block's mean.
uniform bool isLeaning;
uniform vec3 hues[9];
uniform vec3 zeroColor;
uniform vec3 nonFiniteColor;

// The count of each block's masked cells, and the hatching that shows them. veilOf in patch.ts explains its strength.
uniform bool hasMask;
uniform sampler2D masked;
uniform vec3 maskedColors[2];
uniform vec2 hatch;

// A brush fades the picture, and a second pass lays light over it by the shares that its blocks hold.
uniform float fade;
uniform bool isLight;
uniform vec3 lightColor;
uniform float leastLight;
uniform float fullShare;

out vec4 color;

float warp(float figure) {
  if (figure == 0.0) {
    return 0.0;
  }
  float logSize = log2(abs(figure)) - logUnit;
  if (scale == LOG) {
    return logSize;
  }
  float size = exp2(min(logSize, 0.0));
  float warped = scale == SYMLOG ? log(1.0 + KNEE * size) / log(1.0 + KNEE) : size;
  return ofMagnitudes ? warped : sign(figure) * warped;
}

float shareOf(float figure) {
  float place = warp(figure);
  float along = clamp((place - ends.x) / (ends.y - ends.x), 0.0, 1.0);
  if (!isSigned) {
    return along;
  }
  if (scale == LOG) {
    return place < ends.x ? 0.5 : 0.5 + 0.5 * sign(figure) * mix(LIFT, 1.0, along);
  }
  return 0.5 + 0.5 * clamp(place / (figure < 0.0 ? -ends.x : ends.y), -1.0, 1.0);
}

vec3 hueAt(float share) {
  float along = share * float(hues.length() - 1);
  int stop = min(int(along), hues.length() - 2);
  return mix(hues[stop], hues[stop + 1], along - float(stop));
}

vec3 shadeOf(float figure, float mean) {
  if (figure == 0.0 && scale == LOG) {
    return zeroColor;
  }
  float share = shareOf(figure);
  float along = share * float(ramp.length() - 1);
  int stop = min(int(along), ramp.length() - 2);
  vec3 plain = mix(ramp[stop], ramp[stop + 1], along - float(stop));
  if (!isLeaning || figure == 0.0) {
    return plain;
  }
  float lean = clamp(mean / figure, -1.0, 1.0);
  return mix(plain, hueAt(0.5 + 0.5 * sign(lean) * share), lean * lean);
}

vec4 lightOf(float share) {
  float opacity = share > 0.0 ? mix(leastLight, 1.0, min(share / fullShare, 1.0)) : 0.0;
  return vec4(lightColor, 1.0) * opacity;
}

vec4 colorOf(vec2 position) {
  ivec2 block = clamp(ivec2(position), ivec2(0), textureSize(blocks, 0) - 1);
  vec4 figures = texelFetch(blocks, block, 0);
  if (isLight) {
    return lightOf(figures.y);
  }
  vec2 cells = min(blockCells, patchCells - vec2(block) * blockCells);
  float nonFiniteShare = figures.w / max(cells.x * cells.y, 1.0);
  if (nonFiniteShare >= 1.0) {
    return vec4(nonFiniteColor, 1.0);
  }
  vec3 shade = mix(shadeOf(figures[channel], figures.y), zeroColor, fade);
  if (hasMask && figures.w == 0.0) {
    float share = texelFetch(masked, block, 0).r / max(cells.x * cells.y, 1.0);
    bool isStripe = mod(floor(gl_FragCoord.x) - floor(gl_FragCoord.y), hatch.x) < hatch.y;
    shade = mix(shade, isStripe ? maskedColors[1] : maskedColors[0], share < 0.9999 ? share / 2.0 : 1.0);
  }
  return vec4(mix(shade, nonFiniteColor, nonFiniteShare), 1.0);
}

void main() {
  vec2 pixel = vec2(gl_FragCoord.x - cornerPixel.x, cornerPixel.y - gl_FragCoord.y);
  vec2 start = cornerBlock + (pixel - 0.5) * blocksPerPixel;
  vec2 end = start + blocksPerPixel;

  // A pixel that straddles blocks mixes them by area. Otherwise blocks of 1.3 pixels would show as false stripes.
  vec2 beyond = clamp((end - floor(start) - 1.0) / blocksPerPixel, 0.0, 1.0);
  vec4 upper = mix(colorOf(start), colorOf(vec2(end.x, start.y)), beyond.x);
  vec4 lower = mix(colorOf(vec2(start.x, end.y)), colorOf(end), beyond.x);
  color = mix(upper, lower, beyond.y);
}
