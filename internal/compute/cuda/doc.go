// Package cuda drives an NVIDIA GPU through its driver alone, which compiles the embedded PTX. No toolkit is needed.
package cuda

// Name is the backend's, as --backend takes it.
const Name = "cuda"
