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
	endpoint := ask.EndpointFromEnv(os.Getenv)
	if !useEndpoint {
		answer := ask.OutlineOf(m.Graph).Translate(question)
		return api.Translation{Query: answer.Query, Remark: answer.Remark, Offered: endpoint.Host()}, nil
	}
	answer, err := endpoint.Translate(ctx, question)
	return api.Translation{Query: answer.Query, Remark: answer.Remark, Endpoint: endpoint.Host()}, err
}
