package workspace

import (
	"context"
	"os"

	"tensormorph/internal/api"
	"tensormorph/internal/ask"
)

// Translate turns a question in English into TQL, and does not run it. Nothing leaves this machine unless
// useEndpoint is set.
func (m *Model) Translate(ctx context.Context, question string, useEndpoint bool) (api.Translation, error) {
	getenv := os.Getenv
	// The endpoint and its key are those of whoever started the server.
	if m.workspace.IsReadOnly() {
		if useEndpoint {
			return api.Translation{}, Unavailable("", "it sends no questions elsewhere")
		}
		getenv = func(string) string { return "" }
	}
	endpoint := ask.EndpointFromEnv(getenv)
	if !useEndpoint {
		answer := ask.OutlineOf(m.Graph).Translate(question)
		return api.Translation{Query: answer.Query, Remark: answer.Remark, Offered: endpoint.Host()}, nil
	}
	answer, err := endpoint.Translate(ctx, question)
	return api.Translation{Query: answer.Query, Remark: answer.Remark, Endpoint: endpoint.Host()}, err
}
