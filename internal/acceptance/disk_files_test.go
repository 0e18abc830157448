package acceptance

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

// weightsOfNoise is a safetensors file of square tensors, called w0, w1 and so on.
func weightsOfNoise(seed uint64, count int, side int64) []byte {
	var tensors []testkit.Tensor
	for i := range count {
		values := testkit.Normal(seed<<16+uint64(i), side*side)
		tensors = append(tensors, testkit.F32(fmt.Sprint("w", i), []int64{side, side}, values...))
	}
	return testkit.Safetensors(tensors...)
}

// withModels gives the user the models a and b, and blend.yml, which merges them.
func (p *program) withModels(count int, side int64) *program {
	for seed, name := range []string{"a", "b"} {
		testkit.Write(p.t, p.file(name+"/model.safetensors"), weightsOfNoise(uint64(seed), count, side))
	}
	testkit.Write(p.t, p.file("blend.yml"),
		[]byte("{merge_method: slerp, base_model: ./a, models: [{model: ./a}, {model: ./b}], parameters: {t: 0.4}}"))
	return p
}

// walkFiles passes over whatever vanishes meanwhile.
func walkFiles(folder string, visit func(path string, size int64)) {
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			visit(path, info.Size())
		}
		return nil
	})
}

// bytesUnder is the size of all that a folder holds.
func bytesUnder(folder string) (total int64) {
	walkFiles(folder, func(_ string, size int64) { total += size })
	return total
}

// folderContent is files by their paths in a folder.
type folderContent map[string]string

func readFolder(t *testing.T, folder string) folderContent {
	content := folderContent{}
	walkFiles(folder, func(path string, _ int64) {
		data, err := os.ReadFile(path)
		testkit.Check(t, err)
		content[filepath.ToSlash(path[len(folder):])] = string(data)
	})
	return content
}

func (c folderContent) withoutHidden() folderContent {
	visible := maps.Clone(c)
	maps.DeleteFunc(visible, func(path, _ string) bool { return strings.Contains(path, "/.") })
	return visible
}

func (c folderContent) String() string { return fmt.Sprint(slices.Sorted(maps.Keys(c))) }

// restore makes the folder hold just this content.
func (c folderContent) restore(t *testing.T, folder string) {
	testkit.Check(t, os.RemoveAll(folder))
	for path, data := range c {
		testkit.Write(t, filepath.Join(folder, path), []byte(data))
	}
}

func (p *program) emptyCaches() {
	testkit.Check(p.t, os.RemoveAll(p.cache))
	testkit.Check(p.t, os.RemoveAll(p.hubHome))
}

// wantOutput runs a command that must print what it did in a clean run.
func (p *program) wantOutput(after, clean string, args ...string) {
	p.t.Helper()
	if printed := p.succeed(args...); printed != clean {
		p.t.Errorf("after %s, tmorph %s prints\n%.500s\nin place of\n%.500s", after, args[0], printed, clean)
	}
}
