package native

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// Platform is that of this program.
const Platform = runtime.GOOS + "/" + runtime.GOARCH

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// ReadBuild reads FILE, whose header must tell its platform, or PLATFORM=FILE.
func ReadBuild(argument string) (Build, error) {
	platform, path, _ := strings.Cut(argument, "=")
	if !slices.Contains(platforms, platform) && platform != Platform {
		platform, path = "", argument
	}
	code, err := storage.Limit{Of: "a plugin", Bytes: plugin.MostNative}.ReadPath(path)
	if err != nil {
		return Build{}, err
	}
	told := platformOf(code)
	switch {
	case plugin.IsModule(code):
		return Build{}, fault.New(path, "this is WebAssembly, which runs in the sandbox and needs no signature").WithCure("hand it over as it is")
	case IsSigned(code):
		return Build{}, fault.New(path, "this is signed already").WithCure("name the program that it was made of")
	case platform == "" && told == "":
		return Build{}, fault.New(path, "its header does not tell where it runs").
			WithCure("name an executable, or write a script's platform before it: %s", text.ShellWord(Platform+"="+path))
	case platform == "":
		platform = told
	case told != "" && told != platform:
		return Build{}, fault.New(path, "it was built for %s, and not for %s", told, platform).WithCure("leave out %s=", platform)
	}
	return Build{platform, code}, nil
}

// platformOf reads the header of an ELF, Mach-O or PE file. It is empty for anything else.
func platformOf(code []byte) string {
	const elfMachineAt, machProcessorAt, peHeaderAt, leastHeader = 18, 4, 60, 64
	if len(code) < leastHeader {
		return ""
	}
	le := binary.LittleEndian
	switch {
	case bytes.HasPrefix(code, []byte("\x7fELF")):
		return map[uint16]string{62: "linux/amd64", 183: "linux/arm64"}[le.Uint16(code[elfMachineAt:])]
	case bytes.HasPrefix(code, []byte("\xcf\xfa\xed\xfe")):
		return map[uint32]string{0x1000007: "darwin/amd64", 0x100000c: "darwin/arm64"}[le.Uint32(code[machProcessorAt:])]
	case bytes.HasPrefix(code, []byte("MZ")):
		header := code[min(int64(le.Uint32(code[peHeaderAt:])), int64(len(code))):]
		if machine, isPE := bytes.CutPrefix(header, []byte("PE\x00\x00")); isPE && len(machine) >= 2 {
			return map[uint16]string{0x8664: "windows/amd64", 0xaa64: "windows/arm64"}[le.Uint16(machine)]
		}
	}
	return ""
}

func codeForHere(builds []Build) ([]byte, error) {
	var offered []string
	for _, build := range builds {
		if build.Platform == Platform {
			return build.Code, nil
		}
		offered = append(offered, text.Printable(build.Platform))
	}
	return nil, fault.New("", "it was built for %s, and this machine is %s", strings.Join(offered, " and "), Platform).
		WithCure("ask its author for a build for %s", Platform)
}
