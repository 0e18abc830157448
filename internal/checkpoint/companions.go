package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/lora"
	"tensormorph/internal/quant"
	"tensormorph/internal/storage"
)

const (
	configFile = "config.json"
	// onnxFolder holds exports whose config lies one folder up.
	onnxFolder = "onnx"
)

// openCompanion returns nil if the file is absent.
func (c *catalogue) openCompanion(ctx context.Context, folder, name string) (storage.File, error) {
	wanted := path.Join(folder, name)
	file, err := c.tree.Open(ctx, wanted)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	// A file system that ignores case finds config.JSON, so one that minds it must as well.
	for _, entry := range c.entries {
		if other := entry.Path; other != wanted && strings.EqualFold(other, wanted) && path.Dir(other) == path.Dir(wanted) {
			return c.tree.Open(ctx, other)
		}
	}
	if path.Base(folder) == onnxFolder {
		return c.openCompanion(ctx, path.Dir(folder), name)
	}
	return nil, nil
}

// companions reads the small files beside a checkpoint's weights. None is needed, so a bad one is a warning.
type companions struct {
	*Checkpoint
	place  *catalogue
	folder string
}

func (c companions) decode(ctx context.Context, name string, into any) (data []byte, err error) {
	file, err := c.place.openCompanion(ctx, c.folder, name)
	if file != nil {
		c.Companions = append(c.Companions, file)
		data, err = readJSON(ctx, file, into)
	}
	if err != nil {
		problem := *fault.From(err)
		problem.Cause += ", so the model is read without it"
		c.report(format.Warning, format.ConfigUnreadable, &problem)
	}
	return data, err
}

func (c companions) object(ctx context.Context, name string) (values map[string]any) {
	if _, err := c.decode(ctx, name, &values); err != nil {
		return nil
	}
	return values
}

func (c companions) quantisation(ctx context.Context) quant.Settings {
	settings := quant.Settings{Config: c.Config, Metadata: c.Metadata, Files: map[string]map[string]any{}}
	for _, name := range quant.ConfigFiles {
		if values := c.object(ctx, name); values != nil {
			settings.Files[name] = values
		}
	}
	return settings
}

func (c companions) adapterConfig(ctx context.Context) (config []byte) {
	config, c.adapterConfigProblem = c.decode(ctx, lora.ConfigFile, new(map[string]any))
	return config
}
