package checkpoint

import (
	"context"
	"path"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/gguf"
	"tensormorph/internal/format/numpy"
	"tensormorph/internal/format/onnx"
	"tensormorph/internal/format/pytorch"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/storage"
)

var (
	// byCertainty is the order in which content is tested: ONNX has no magic number, and any zip may be PyTorch's.
	byCertainty = []*format.Container{
		&gguf.Container, &safetensors.Container, &numpy.Container, &pytorch.Container, &onnx.Container,
	}
	// byPreference is the order in which a folder's checkpoints are offered.
	byPreference = []*format.Container{
		&safetensors.Container, &gguf.Container, &pytorch.Container, &onnx.Container, &numpy.Container,
	}
)

// preferenceOf is the place in byPreference of the format that a file's name suggests, or -1.
func preferenceOf(name string) int {
	extension := strings.ToLower(path.Ext(name))
	return slices.IndexFunc(byPreference, func(c *format.Container) bool { return slices.Contains(c.Extensions, extension) })
}

func lowerExtension(name string) string {
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension) + strings.ToLower(extension)
}

func isWeightFile(name string) bool { return preferenceOf(name) >= 0 }

// containerOf goes by content. A file that is nothing known goes to the reader that its name suggests, which can
// best say what is wrong with it.
func containerOf(ctx context.Context, file storage.File) (*format.Container, error) {
	head := make([]byte, min(file.Size(), format.HeadSize))
	if err := file.ReadAt(ctx, head, 0); err != nil {
		return nil, err
	}
	for _, container := range byCertainty {
		if container.Recognise(head) {
			return container, nil
		}
	}
	if tmrun.Recognise(head) {
		return nil, misplacedRun(file.Name())
	}
	if impostor := format.Impostor(file.Name(), head); impostor != nil {
		return nil, impostor
	}
	if place := preferenceOf(file.Name()); place >= 0 {
		return byPreference[place], nil
	}
	return nil, fault.New(file.Name(), "not a file of any format that tmorph reads (%s)", formatNames()).
		WithCure("name a file of weights, a shard index or a model's folder")
}

func formatNames() string {
	names := make([]string, len(byPreference))
	for i, container := range byPreference {
		names[i] = container.Name
	}
	return strings.Join(names, ", ")
}
