//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"embed"
	"fmt"
	"io/fs"
	"runtime"
	"strings"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/tensor"
)

var (
	//go:embed kernels/*.wgsl
	embedded embed.FS
	//go:embed kernels/prelude.wgsl
	prelude string
)

// variant is what is compiled apart.
type variant struct {
	kernel          string
	typeA, typeB    tensor.DType
	inputs, outputs int
}

type pipeline struct {
	handle   uintptr
	bindings uintptr // the layout of its bind group
}

func (p pipeline) release(lib *library) {
	release(lib.ComputePipelineRelease, p.handle)
	release(lib.BindGroupLayoutRelease, p.bindings)
}

func variantOf(launch device.Launch) (variant, error) {
	wanted := variant{launch.Kernel, tensor.F32, tensor.F32, len(launch.Inputs), len(launch.Outputs)}
	for i, dtype := range launch.Types {
		if i >= 2 || dtype != tensor.BF16 && dtype != tensor.F16 && dtype != tensor.F32 {
			return variant{}, fmt.Errorf("types %v: %w", launch.Types, accelerator.ErrNoKernel)
		}
		wanted.typeA, wanted.typeB = launch.Types[0], dtype
	}
	return wanted, nil
}

// pipelineFor compiles a variant when it is first used.
func (d *driver) pipelineFor(launch device.Launch) (pipeline, error) {
	wanted, err := variantOf(launch)
	if err != nil {
		return pipeline{}, err
	}
	if kept, found := d.pipelines[wanted]; found {
		return kept, nil
	}
	source, err := d.source(wanted)
	if err != nil {
		return pipeline{}, err
	}
	bindings := d.bindingLayout(wanted.inputs, wanted.outputs)
	compiled := pipeline{d.compile(source, bindings), bindings}
	if err := d.check(); err != nil {
		compiled.release(d.lib)
		return pipeline{}, err
	}
	d.pipelines[wanted] = compiled
	return compiled, nil
}

// source puts the kernel first, so that the compiler's line numbers are those of its file. WGSL minds no order.
func (d *driver) source(wanted variant) (string, error) {
	folder, prefix := d.kernels, ""
	if folder == nil {
		folder, prefix = embedded, "kernels/"
	}
	kernel, err := fs.ReadFile(folder, prefix+wanted.kernel+".wgsl")
	if err != nil {
		return "", accelerator.ErrNoKernel
	}
	source := string(kernel)
	for line := range strings.Lines(string(kernel)) {
		if file, found := strings.CutPrefix(line, "// include "); found {
			included, err := fs.ReadFile(folder, prefix+strings.TrimSpace(file))
			if err != nil {
				return "", err
			}
			source += "\n" + string(included)
		}
	}
	return fmt.Sprintf("%s\nconst TYPE_A = %s;\nconst TYPE_B = %s;\n%s", source, wanted.typeA, wanted.typeB, prelude), nil
}

// bindingLayout is spelt out, since one derived from the kernel would refuse the bindings that it does not use.
func (d *driver) bindingLayout(inputs, outputs int) uintptr {
	entries := []layoutEntry{
		{binding: 0, visibility: stageCompute, bufferType: bindingUniform},
		{binding: dispatchBinding, visibility: stageCompute, bufferType: bindingUniform},
	}
	for i := range inputs + outputs {
		entry := layoutEntry{binding: uint32(1 + i), visibility: stageCompute, bufferType: bindingStorage}
		if i < inputs {
			entry.bufferType = bindingReadOnly
		}
		entries = append(entries, entry)
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	descriptor := listDescriptor{count: uintptr(len(entries)), items: pin(&pins, &entries[0])}
	return d.lib.DeviceCreateBindGroupLayout.call(d.device, pin(&pins, &descriptor))
}

// compile leaves its failure to check.
func (d *driver) compile(source string, bindings uintptr) uintptr {
	var pins runtime.Pinner
	defer pins.Unpin()
	code := shaderSource{chain: chain{kind: chainedWGSL}, code: pinString(&pins, source)}
	module := d.lib.DeviceCreateShaderModule.call(d.device, pin(&pins, &head{next: pin(&pins, &code)}))
	defer d.lib.ShaderModuleRelease.call(module)
	groups := listDescriptor{count: 1, items: pin(&pins, &bindings)}
	layout := d.lib.DeviceCreatePipelineLayout.call(d.device, pin(&pins, &groups))
	defer d.lib.PipelineLayoutRelease.call(layout)
	descriptor := pipelineDescriptor{layout: layout, module: module, entryPoint: pinString(&pins, "main")}
	return d.lib.DeviceCreateComputePipeline.call(d.device, pin(&pins, &descriptor))
}
