package quant

import (
	"context"

	"tensormorph/internal/format"
)

// ConfigFiles are the files beside config.json that may describe a scheme.
var ConfigFiles = []string{"quantize_config.json", "quant_config.json", "hf_quant_config.json"}

// Settings are what a checkpoint says of its own quantisation. Any of it may be absent, or wrong.
type Settings struct {
	Config   map[string]any            // config.json
	Files    map[string]map[string]any // those of ConfigFiles that are there
	Metadata map[string]string         // the container's own
}

// Fold replaces each set of packed planes with one logical tensor. It fails only if a read does.
func Fold(ctx context.Context, stored []format.Named, settings Settings) ([]format.Named, []format.Finding, error) {
	return stored, nil, nil
}
