package materialise

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func newEnv(workers int) *analysis.Env {
	return &analysis.Env{Scheduler: schedule.New(workers, 160<<20), Board: &progress.Board{}}
}

func storedAt(t *testing.T, path string, dtype tensor.DType, shape tensor.Shape) *tensor.Stored {
	file, err := storage.OpenLocal(path)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return tensor.NewStored(file, path, 0, dtype, shape)
}

// stored is a tensor in a file of its own. words is a slice of numbers of the type's size.
func stored(t *testing.T, dtype tensor.DType, shape tensor.Shape, words any) *tensor.Stored {
	return storedAt(t, filepath.Join(testkit.Folder(t, map[string][]byte{"values": bytesOf(words)}), "values"), dtype, shape)
}

func bytesOf(words any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, words)
	return data
}

// lazyRecipe gives each value from its position.
func lazyRecipe(shape tensor.Shape, valueAt func(position int64) float32) tensor.Recipe {
	width := shape[len(shape)-1]
	return tensor.Recipe{Shape: shape, DType: tensor.F32, Fill: func(_ context.Context, box tensor.Box, dst []float32) error {
		for row := range box.Rows {
			for col := range box.Cols {
				dst[row*box.Cols+col] = valueAt((box.Row+row)*width + box.Col + col)
			}
		}
		return nil
	}}
}

func lazy(values ...float32) tensor.Tensor {
	return tensor.NewComputed(lazyRecipe(tensor.Shape{int64(len(values))}, func(i int64) float32 { return values[i] }))
}

func entry(name string, values tensor.Tensor, writtenAs tensor.DType) form.Tensor {
	return form.Tensor{Entry: model.Entry{Name: name, Tensor: values}, WrittenAs: writtenAs}
}

func modelOf(tensors ...form.Tensor) *form.Model {
	return form.New(form.Contents{Label: "test", Tensors: tensors})
}

// hook is a pass that runs a function.
type hook func(ctx context.Context) error

func (hook) Work() float64 { return 1 }

func (h hook) Run(ctx context.Context) error { return h(ctx) }

// smallJob writes four shards of a tensor each. midway, unless it is nil, runs before the last tensor, and so after at
// least one shard is complete.
func smallJob(folder string, midway hook) Job {
	last := lazyRecipe(tensor.Shape{2}, func(int64) float32 { return 4 })
	if midway != nil {
		last.Pass = midway
	}
	return Job{
		Folder: folder, ShardSize: 8,
		Files: map[string][]byte{"config.json": []byte("{}"), "1_Pooling/config.json": []byte("[]")},
		Model: modelOf(entry("a", lazy(1, 1), tensor.F32), entry("b", lazy(2, 2), tensor.F32),
			entry("c", lazy(3, 3), tensor.F32), entry("d", tensor.NewComputed(last), tensor.F32)),
	}
}

func mustWrite(t *testing.T, job Job) Report {
	t.Helper()
	report, err := Write(t.Context(), newEnv(2), job)
	testkit.Check(t, err)
	return report
}

// contentOf gives all that is under a folder, hidden or not. A folder's name ends with a slash.
func contentOf(t *testing.T, root string) map[string]string {
	t.Helper()
	content := map[string]string{}
	testkit.Check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			content[name+"/"] = ""
		default:
			data, _ := os.ReadFile(filepath.Join(root, name))
			content[name] = string(data)
		}
		return err
	}))
	return content
}

func wantContent(t *testing.T, root string, want map[string]string) {
	t.Helper()
	if got := contentOf(t, root); !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q with the expected bytes", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

type writtenTensor struct {
	DType   tensor.DType
	Shape   []int64
	Offsets [2]int `json:"data_offsets"`
	data    []byte
}

// readShard parses a file by the format's definition, and checks that its values are aligned and fill it.
func readShard(t *testing.T, path string) (tensors map[string]*writtenTensor, metadata map[string]string) {
	t.Helper()
	file, err := os.ReadFile(path)
	testkit.Check(t, err)
	start := 8 + int(binary.LittleEndian.Uint64(file))
	var header struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	testkit.Check(t, json.Unmarshal(file[8:start], &header))
	testkit.Check(t, json.Unmarshal(file[8:start], &tensors))
	delete(tensors, "__metadata__")
	size := start
	for name, one := range tensors {
		one.data = file[start+one.Offsets[0] : start+one.Offsets[1]]
		size += len(one.data)
		if (start+one.Offsets[0])%(one.DType.Bits()/8) != 0 {
			t.Errorf("%s is not aligned", name)
		}
	}
	if size != len(file) {
		t.Errorf("the file has %d bytes, and its header accounts for %d", len(file), size)
	}
	return tensors, header.Metadata
}
