package workspace

import (
	"context"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
)

// Remap aligns a comparison anew, and keeps the mapping in the project. The model that it returns takes this one's
// place, under another id.
func (m *Model) Remap(ctx context.Context, mapping api.Mapping) (*Model, error) {
	if err := m.requirePair(); err != nil {
		return nil, err
	}
	remapped, err := m.workspace.Compare(ctx, m.pair.a.Ref, m.pair.b.Ref, optionsOf(mapping))
	if err != nil {
		return nil, err
	}
	remapped.indexInBackground()
	return remapped, m.workspace.desk.keepMapping(ctx, remapped)
}

// MappingFile is a comparison's mapping as the command line reads it.
func (m *Model) MappingFile() (api.MappingFile, error) {
	if err := m.requirePair(); err != nil {
		return api.MappingFile{}, err
	}
	return api.MappingFile{Name: "mapping.json", Content: align.Marshal(m.pair.Options)}, nil
}

// ReadMappingFile checks a file's form. Remap checks its names.
func ReadMappingFile(file api.MappingFile) (api.Mapping, error) {
	options, err := align.ParseMapping(file.Name, file.Content)
	return mappingOf(options), err
}

func (m *Model) mapping() api.Mapping { return mappingOf(m.pair.Options) }

func mappingOf(options align.Options) api.Mapping {
	mapping := api.Mapping{Overrides: []api.Override{}, SharedRows: options.SharedRows}
	for _, override := range options.Overrides {
		mapping.Overrides = append(mapping.Overrides, overrideOf(override))
	}
	return mapping
}

func overrideOf(override align.Override) api.Override {
	return api.Override{A: override.A, B: override.B, Transpose: override.Transpose}
}

func optionsOf(mapping api.Mapping) align.Options {
	options := align.Options{SharedRows: mapping.SharedRows}
	for _, override := range mapping.Overrides {
		options.Overrides = append(options.Overrides, align.Override{A: override.A, B: override.B, Transpose: override.Transpose})
	}
	return options
}
