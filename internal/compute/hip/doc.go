// Package hip drives an AMD GPU through ROCm's HIP runtime, and compiles the embedded kernels for it with hiprtc.
package hip

// Name is the backend's, as --backend takes it.
const Name = "rocm"
