package openapi

import (
	"net/http"
	"reflect"

	"tensormorph/internal/api"
	"tensormorph/internal/report"
	"tensormorph/internal/trace/live"
	"tensormorph/internal/workspace"
)

const (
	ofModels = "models"
	ofProbes = "probes"
	ofServer = "server"
)

const modelForms = "A path on the server's machine, `org/model[@revision]`, `demo:base`, or any other MODEL of the command line."

func routes() []route {
	return append(append(modelRoutes(), probeRoutes()...), route{
		pattern: "GET /api/v1/openapi.json", id: "describe", tag: ofServer,
		summary: "Describe these routes", about: "Answers with this description, as the running release has it.",
		answer: reflect.TypeFor[map[string]any](), answerIs: "An OpenAPI 3.1 document.",
	})
}

func modelRoutes() []route {
	model := text("model", modelForms).like("demo:base").needed()
	yes := truth("yes", "Go ahead with a download of more than 2 GiB, or with a long computation.")
	costly := []int{http.StatusBadRequest, http.StatusConflict}
	return []route{
		{
			pattern: "GET /api/v1/info", id: "info", tag: ofModels,
			summary: "List a model's tensors", about: "Reads only headers. A checkpoint that has lost a tensor is refused.",
			parameters: []parameter{model},
			answer:     reflect.TypeFor[workspace.Info](), answerIs: "The inventory.", refusals: []int{http.StatusBadRequest},
		},
		{
			pattern: "GET /api/v1/stats", id: "stats", tag: ofModels,
			summary: "Take the figures of tensors", about: "Reads the chosen tensors, unless they are indexed already.",
			parameters: []parameter{
				model, text("glob", "Keep to the tensors whose whole name, path or address matches.").like("*.q_proj.*"), yes,
			},
			answer: reflect.TypeFor[workspace.Stats](), answerIs: "The figures.", refusals: costly,
		},
		{
			pattern: "GET /api/v1/query", id: "query", tag: ofModels,
			summary: "Run a TQL query", about: "Reads only what the query needs. docs/inspect/tql.md describes the language.",
			parameters: []parameter{model, text("tql", "The query.").like("top 5 by tensor.kurtosis").needed(), yes},
			answer:     reflect.TypeFor[workspace.QueryReport](), answerIs: "The result.", refusals: costly,
		},
		{
			pattern: "GET /api/v1/diff", id: "diff", tag: ofModels,
			summary: "Compare two models",
			about:   "Aligns them, in any formats, and measures the change. A pair that the workbench or its project holds keeps its mapping.",
			parameters: []parameter{
				text("a", "The model before. "+modelForms).like("demo:base").needed(),
				text("b", "The model after, named likewise.").like("demo:tuned").needed(),
				texts("only", "Keep to the tensors that match one of these globs."),
				texts("ignore", "Leave out those that match one of these."),
				truth("headers", "Only align the tensors, and read no values."),
				truth("explain", "Also look for low ranks, rescaling and permutations. It does not go with `headers`."),
				yes,
			},
			answer: reflect.TypeFor[report.Diff](), answerIs: "The comparison.", refusals: costly,
		},
	}
}

func probeRoutes() []route {
	id := parameter{Name: "id", In: "path", Description: "The id from the welcome.", Required: true, Schema: typed("string")}
	orders, ordersAre := reflect.TypeFor[api.ProbeOrders](), "The orders that hold now."
	unknown := []int{http.StatusBadRequest, http.StatusNotFound}
	return []route{
		{
			pattern: "POST /api/v1/probes", id: "sayHello", tag: ofProbes,
			summary: "Begin a live run", about: "Admits a probe, and compiles its breakpoints.",
			body:   reflect.TypeFor[api.ProbeHello](),
			answer: reflect.TypeFor[api.ProbeWelcome](), answerIs: "The probe is admitted.", refusals: []int{http.StatusBadRequest},
		},
		{
			pattern: "POST /api/v1/probes/{id}/frames", id: "sendFrames", tag: ofProbes,
			summary:    "Send the next bytes of the run",
			about:      "The bytes of the .tmrun file go once each and in order, and may be cut anywhere. A fault in them ends the stream.",
			parameters: []parameter{id, number("offset", "Where in the file these bytes begin. The default is 0.")},
			body:       reflect.TypeFor[[]byte](),
			answer:     orders, answerIs: ordersAre, refusals: unknown,
		},
		{
			pattern: "POST /api/v1/probes/{id}/check", id: "check", tag: ofProbes,
			summary: "Have captures judged by the breakpoints", about: "Sent while the orders say `check`, and only after the run's HEAD frame.",
			parameters: []parameter{id}, body: reflect.TypeFor[live.Check](),
			answer: orders, answerIs: ordersAre, refusals: unknown,
		},
		{
			pattern: "GET /api/v1/probes/{id}/orders", id: "awaitOrders", tag: ofProbes,
			summary: "Wait for new orders", about: "Answers as soon as there are later orders, or else after 5 seconds.",
			parameters: []parameter{id, number("after", "The serial of the orders that the probe has. The default is 0.")},
			answer:     orders, answerIs: ordersAre, refusals: unknown,
		},
		{
			pattern: "DELETE /api/v1/probes/{id}", id: "sayGoodbye", tag: ofProbes,
			summary: "End a live run", about: "Sent after the DONE frame. The server's copy of the run stays.",
			parameters: []parameter{id},
			answer:     orders, answerIs: ordersAre, refusals: []int{http.StatusNotFound},
		},
	}
}
