flat varying vec4 fillColor;

void main() {
  gl_FragColor = fillColor;
}
