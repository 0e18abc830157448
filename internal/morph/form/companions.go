package form

import (
	"context"
	"maps"
	"slices"
)

// Companions gives the files to write beside the weights, by their paths.
func (m *Model) Companions(ctx context.Context) (map[string][]byte, error) {
	written := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		if name == ConfigFile {
			continue
		}
		data, err := m.Files[name](ctx)
		if err != nil {
			return nil, err
		}
		if data != nil {
			written[name] = data
		}
	}
	if m.Config == nil || m.IsAdapter {
		return written, nil
	}
	original, err := m.Files[ConfigFile].read(ctx)
	if err != nil {
		return nil, err
	}
	written[ConfigFile], err = spellJSON(m.writtenConfig(), original)
	return written, err
}

// read gives nil for a file that is absent.
func (f File) read(ctx context.Context) ([]byte, error) {
	if f == nil {
		return nil, nil
	}
	return f(ctx)
}

// Text is the File that holds a text.
func Text(content string) File {
	return func(context.Context) ([]byte, error) { return []byte(content), nil }
}
