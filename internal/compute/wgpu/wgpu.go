// Package wgpu is a device.Driver over wgpu-native, which runs WGSL on Vulkan, Direct3D 12 and Metal. The library is
// loaded at run time, without cgo. It aborts the process on some failures, such as a device lost during a submission,
// so only a child process or a test should open it.
//
// # Writing a kernel
//
// A launch of NAME compiles kernels/NAME.wgsl, the constants TYPE_A and TYPE_B, and kernels/prelude.wgsl as one module.
// TYPE_B is TYPE_A if the launch has one type, and both are F32 if it has none. Binding 0 is the parameters, and the
// inputs and then the outputs follow it. Those that the kernel does not use may be left out.
//
//	struct Params { window: Window, scale: f32 }
//
//	@group(0) @binding(0) var<uniform> params: Params;
//	@group(0) @binding(1) var<storage, read> block: array<vec4u>;
//	@group(0) @binding(2) var<storage, read_write> firsts: array<f32>;
//
//	@compute @workgroup_size(THREADS)
//	fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
//		let row = group_index(id) * THREADS + thread;
//		if row < params.window.rows {
//			let loaded = block[params.window.start + row * params.window.pitch];
//			firsts[row] = params.scale * bitcast<f32>(widen_at(TYPE_A, loaded, 0u));
//		}
//	}
//
// Mind that:
//   - Kernels may share code. A kernel's line "// include FILE.wgsl" adds that file to its module.
//   - Exactly Launch.Groups groups run, but in several dispatches if they are many. Use group_index, and never
//     num_workgroups or global_invocation_id.
//   - In the parameters, a Window starts at a multiple of 4 words, and an array's elements are vec4.
//   - A buffer cannot be both an input and an output of one launch.
//   - A function cannot take a pointer to a binding. Load a vec4u, and pass that.
//   - Workgroup memory does not start as zeros, and every thread of a group must reach each barrier.
//   - Lavapipe silently leaves a thread's loops after 65,535 turns in all.
package wgpu

import (
	"io/fs"

	"tensormorph/internal/compute/device"
)

const (
	name = "wgpu"
	// LibraryVariable names the library, or its folder. When it is set, no other place is tried.
	LibraryVariable = "TMORPH_WGPU"
)

// Options replace what Open would use.
type Options struct {
	// Library takes the place of LibraryVariable.
	Library string
	// Kernels holds NAME.wgsl for each kernel.
	Kernels fs.FS
}

// Open takes the best adapter. Its error is a fault that says what to install.
func Open() (device.Driver, error) { return OpenWith(Options{}) }
