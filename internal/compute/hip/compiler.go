//go:build !nogpu

package hip

import (
	"fmt"
	"runtime"
	"slices"

	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/compute/gpu/native"
)

// result is a hiprtcResult, which is 0 for success.
type result int32

// compiler is hiprtc. It needs no device.
type compiler struct {
	errorName func(result result) string
	create    func(program *native.Handle, source, name string, headers int32, contents, names **byte) result
	build     func(program native.Handle, count int32, options **byte) result
	logSize   func(program native.Handle, bytes *uint64) result
	log       func(program native.Handle, log *byte) result
	codeSize  func(program native.Handle, bytes *uint64) result
	code      func(program native.Handle, code *byte) result
	destroy   func(program *native.Handle) result
}

func loadCompiler(paths []string) (*compiler, error) {
	loaded, err := native.Load(paths...)
	if err != nil {
		return nil, err
	}
	c := &compiler{}
	return c, loaded.Bind(map[string]any{
		"hiprtcGetErrorString":    &c.errorName,
		"hiprtcCreateProgram":     &c.create,
		"hiprtcCompileProgram":    &c.build,
		"hiprtcGetProgramLogSize": &c.logSize,
		"hiprtcGetProgramLog":     &c.log,
		"hiprtcGetCodeSize":       &c.codeSize,
		"hiprtcGetCode":           &c.code,
		"hiprtcDestroyProgram":    &c.destroy,
	})
}

// compile returns a kernel's code object for an architecture.
func (c *compiler) compile(kernels gpu.Kernels, kernel, architecture string) ([]byte, error) {
	source, err := kernels.Source(kernel)
	if err != nil {
		return nil, err
	}
	var program native.Handle
	if failure := c.create(&program, source, kernel+".cu", 0, nil, nil); failure != 0 {
		return nil, fmt.Errorf("compiling %s: %s", kernel, c.errorName(failure))
	}
	defer c.destroy(&program)

	var pinner runtime.Pinner
	defer pinner.Unpin()
	var options []*byte
	for _, flag := range slices.Concat(gpu.Flags, []string{"-O3", "--offload-arch=" + architecture}) {
		option := &[]byte(flag + "\x00")[0]
		pinner.Pin(option)
		options = append(options, option)
	}
	if failure := c.build(program, int32(len(options)), &options[0]); failure != 0 {
		log := native.Text(fetch(program, c.logSize, c.log))
		return nil, fmt.Errorf("compiling %s for %s: %s: %s", kernel, architecture, c.errorName(failure), log)
	}
	code := fetch(program, c.codeSize, c.code)
	if code == nil {
		return nil, fmt.Errorf("compiling %s for %s: hiprtc returned no code", kernel, architecture)
	}
	return code, nil
}

// fetch returns a program's log or code, or nil.
func fetch(program native.Handle, size func(native.Handle, *uint64) result, get func(native.Handle, *byte) result) []byte {
	var bytes uint64
	if size(program, &bytes) != 0 || bytes == 0 {
		return nil
	}
	content := make([]byte, bytes+1) // The size may leave out a final zero.
	if get(program, &content[0]) != 0 {
		return nil
	}
	return content[:bytes]
}
