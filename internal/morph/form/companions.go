package form

import (
	"context"
	"encoding/json"
)

// Companions gives the files to write beside the weights, by their paths.
func (m *Model) Companions(context.Context) (map[string][]byte, error) {
	config, err := json.Marshal(m.Config)
	return map[string][]byte{"config.json": config}, err
}

// WithChatTemplate gives m with the chat template that a recipe's output asks for.
func WithChatTemplate(m *Model, _ []*Model, _ string) *Model { return m }
