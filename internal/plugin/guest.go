package plugin

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

const pageSize = 64 << 10

// guest is a module inside its sandbox. Its errors complete "it …".
type guest struct {
	runtime         wazero.Runtime
	compiled        wazero.CompiledModule
	module          api.Module
	reserve, invoke api.Function
	memory          cappedMemory
	printed         lastWords
}

func (g *guest) compile(ctx context.Context, module []byte, folder string) error {
	config := wazero.NewRuntimeConfig().WithDebugInfoEnabled(false)
	attempt := func(config wazero.RuntimeConfig) (err error) {
		g.runtime = wazero.NewRuntimeWithConfig(ctx, config)
		g.compiled, err = g.runtime.CompileModule(ctx, module)
		return err
	}
	// A cache that cannot be used costs only time.
	if !withCache(folder, func(cache wazero.CompilationCache) error { return attempt(config.WithCompilationCache(cache)) }) {
		if err := attempt(config); err != nil {
			return fmt.Errorf("is not valid WebAssembly (%s)", firstLine(err))
		}
	}
	return checkExports(g.compiled)
}

func checkExports(module wazero.CompiledModule) error {
	if err := checkFunction(module, "tm_abi", 0); err != nil {
		return err
	}
	if memory := module.ExportedMemories()["memory"]; memory == nil {
		return errors.New("does not export its memory")
	} else if memory.Min() > MostMemory/pageSize {
		return fmt.Errorf("needs %d MiB of memory to start, and may have %d", memory.Min()/(1<<20/pageSize), MostMemory>>20)
	}
	for _, function := range module.ImportedFunctions() {
		if from, name, _ := function.Import(); from != wasi_snapshot_preview1.ModuleName {
			return fmt.Errorf("imports %s.%s, and may import only WASI preview 1", from, name)
		}
	}
	if exports := module.ExportedFunctions(); exports["_start"] != nil && exports["_initialize"] == nil {
		return errors.New("was built as a program, not as a library (Go needs -buildmode=c-shared)")
	}
	return nil
}

func checkFunction(module wazero.CompiledModule, name string, parameters int) error {
	function := module.ExportedFunctions()[name]
	if function == nil {
		return fmt.Errorf("is no plugin, for it does not export %s", name)
	}
	i32 := string([]api.ValueType{api.ValueTypeI32})
	if string(function.ParamTypes()) != strings.Repeat(i32, parameters) || string(function.ResultTypes()) != i32 {
		return fmt.Errorf("exports a %s that does not take %d i32 and return one", name, parameters)
	}
	return nil
}

// launch returns the module's version of the ABI. Its WASI is wazero's bare one: no files, sockets, arguments or
// variables, and a clock and random bytes that are the same in every run.
func (g *guest) launch(ctx context.Context) (version int32, err error) {
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, g.runtime); err != nil {
		return 0, err
	}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").WithStdout(&g.printed).WithStderr(&g.printed)
	if g.module, err = g.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, &g.memory), g.compiled, config); err != nil {
		return 0, fmt.Errorf("did not start: it %w", g.explain(err))
	}
	results, err := g.module.ExportedFunction("tm_abi").Call(ctx)
	if err != nil {
		return 0, fmt.Errorf("did not start: it %w", g.explain(err))
	}
	if version = api.DecodeI32(results[0]); version != ABIVersion {
		return version, nil // and another version may well have other exports
	}
	if err := checkFunction(g.compiled, "tm_reserve", 1); err != nil {
		return version, err
	}
	g.reserve, g.invoke = g.module.ExportedFunction("tm_reserve"), g.module.ExportedFunction("tm_call")
	return version, checkFunction(g.compiled, "tm_call", 2)
}

// call reads the request straight into the module's memory, where the reply lies too.
func (g *guest) call(ctx context.Context, method Method, length uint32, request io.Reader) (Status, []byte, error) {
	g.printed.forget()
	g.memory.wasRefused = false
	stack := []uint64{uint64(length), 0}
	if err := g.reserve.CallWithStack(ctx, stack); err != nil {
		return 0, nil, g.explain(err)
	}
	room, isInside := g.module.Memory().Read(uint32(stack[0]), length)
	if !isInside {
		return 0, nil, errors.New("reserved room outside its memory")
	}
	if _, err := io.ReadFull(request, room); err != nil {
		return 0, nil, err
	}
	stack[0], stack[1] = uint64(method), uint64(length)
	if err := g.invoke.CallWithStack(ctx, stack); err != nil {
		return 0, nil, g.explain(err)
	}
	return g.replyAt(uint32(stack[0]))
}

func (g *guest) replyAt(pointer uint32) (Status, []byte, error) {
	errOutside := errors.New("pointed to a reply outside its memory")
	words, isInside := g.module.Memory().Read(pointer, headerSize)
	if !isInside {
		return 0, nil, errOutside
	}
	status, length := Status(binary.LittleEndian.Uint32(words)), binary.LittleEndian.Uint32(words[4:])
	if status > NoMethod {
		return 0, nil, errUnknownStatus(status)
	}
	if length > MostMessage {
		return 0, nil, errTooLong(length)
	}
	reply, isInside := g.module.Memory().Read(pointer+headerSize, length)
	if !isInside {
		return 0, nil, errOutside
	}
	return status, reply, nil
}

func (g *guest) explain(err error) error {
	if g.memory.wasRefused {
		return fmt.Errorf("needed more than its %d MiB of memory", MostMemory>>20)
	}
	if exit, exited := errors.AsType[*sys.ExitError](err); exited {
		return fmt.Errorf("exited with the code %d%s", exit.ExitCode(), g.printed.quote())
	}
	trap := firstLine(err)
	if _, kind, isTrap := strings.Cut(trap, "wasm error: "); isTrap {
		trap = kind
	}
	return fmt.Errorf("trapped (%s)%s", trap, g.printed.quote())
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// cappedMemory is all allocated at once, which costs nothing until it is used, and so grows without a copy.
type cappedMemory struct {
	bytes      []byte
	wasRefused bool
}

func (m *cappedMemory) Allocate(_, _ uint64) experimental.LinearMemory {
	m.bytes = make([]byte, MostMemory)
	return m
}

func (m *cappedMemory) Reallocate(size uint64) []byte {
	if size > MostMemory {
		m.wasRefused = true
		return nil
	}
	return m.bytes[:size]
}

func (m *cappedMemory) Free() {}
