package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/schedule"
	"tensormorph/internal/workspace"
)

// jobKind is what a route's work is called, and the most urgent that it may be.
type jobKind struct {
	name     string
	priority schedule.Priority
}

// jobKinds has the routes that read values, by the end of their path. Any other runs at Selection.
var jobKinds = map[string]jobKind{
	"scalar": {"Value", schedule.Cursor},

	"/internal/open":    {"Opening a model", schedule.Selection},
	"figures":           {"Figures", schedule.Selection},
	"distribution":      {"Distribution", schedule.Selection},
	"region":            {"Figures of a region", schedule.Selection},
	"fetch":             {"Download and index", schedule.Selection},
	"sample":            {"Sample", schedule.Selection},
	"tokens/fetch":      {"Download of the tokenizer", schedule.Selection},
	"recorded/channels": {"Recorded channels", schedule.Selection},
	"run/channels":      {"Weights of a channel", schedule.Selection},

	"patch":        {"Tiles", schedule.Visible},
	"shares":       {"Brushed tiles", schedule.Visible},
	"texts":        {"Printed values", schedule.Visible},
	"norms":        {"Norms", schedule.Visible},
	"thumbnails":   {"Thumbnails", schedule.Visible},
	"lattices":     {"Volume", schedule.Visible},
	"signal":       {"Signal", schedule.Visible},
	"histogram":    {"Histogram", schedule.Visible},
	"between":      {"Count of a range", schedule.Visible},
	"profile":      {"Profile", schedule.Visible},
	"products":     {"Matrix products", schedule.Visible},
	"products/sum": {"Terms of a product", schedule.Visible},
	"run/flow":     {"Runtime Flow", schedule.Visible},
	"run/route":    {"Route of a token", schedule.Visible},

	"query":           {"Query", schedule.Analysis},
	"prepare":         {"Computing", schedule.Analysis},
	"find/largest":    {"Largest values", schedule.Analysis},
	"find/non-finite": {"NaN and Inf", schedule.Analysis},
	"spectrum":        {"Singular values", schedule.Analysis},
	"components":      {"Principal components", schedule.Analysis},
	"similarity":      {"Similarity", schedule.Analysis},
	"heads":           {"Attention heads", schedule.Analysis},
	"experts/survey":  {"Survey of experts", schedule.Analysis},
	"experts/galaxy":  {"Expert Galaxy", schedule.Analysis},
	"explain":         {"Verdicts", schedule.Analysis},
	"rounding-floor":  {"Rounding floor", schedule.Analysis},
	"quantisation":    {"Quantisation error", schedule.Analysis},
	"whatif":          {"What-if quantisation", schedule.Analysis},
	"outliers":        {"Outlier channels", schedule.Analysis},
	"whatif/ranking":  {"What-if ranking", schedule.Analysis},
	"lineage":         {"Lineage", schedule.Analysis},
	"lineage/map":     {"Map of lineage", schedule.Analysis},
	"run/course":      {"Course over steps", schedule.Analysis},
	"run/routing":     {"Routing", schedule.Analysis},
	"run/expert":      {"Tokens of an expert", schedule.Analysis},
	"run/divergence":  {"Divergence", schedule.Analysis},
	"picture":         {"Picture", schedule.Analysis},
	"report":          {"Report", schedule.Analysis},
	"export":          {"Export", schedule.Analysis},
	"morph/write":     {"Writing a morph", schedule.Analysis},
	"/api/v1/stats":   {"Statistics for a program", schedule.Analysis},
	"/api/v1/diff":    {"Diff for a program", schedule.Analysis},
	"/api/v1/query":   {"Query for a program", schedule.Analysis},

	"problems": {"Problems", schedule.SavedQuery},

	"sides/index": {"Indexing both sides", schedule.Background},
}

func jobKindOf(pattern string) jobKind {
	_, path, _ := strings.Cut(pattern, " ")
	path = strings.TrimPrefix(path, "/internal/models/{id}/")
	if kind, ok := jobKinds[path]; ok {
		return kind
	}
	return jobKind{"Request for " + strings.TrimPrefix(path, "/internal/"), schedule.Selection}
}

// asJob runs each request as a job of the scheduler, which ends when the client leaves. The parameter "ahead" says
// that the answer is for what is not on screen yet.
func asJob(service *workspace.Workspace, answer endpoint) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kind, query := jobKindOf(r.Pattern), r.URL.Query()
		if query.Get("ahead") == "true" {
			kind.priority = max(kind.priority, schedule.Prefetch)
		}
		if node := query.Get("node"); node != "" {
			kind.name += fmt.Sprintf(" of %.200s", node)
		}
		ctx, job := service.BeginJob(schedule.WithPriority(r.Context(), kind.priority), kind.name, r.PathValue("id"))
		defer job.End()
		answer.ServeHTTP(w, r.WithContext(ctx))
	})
}

// explainCancelled words the error of a request whose job the user has cancelled.
func explainCancelled(ctx context.Context, err error) error {
	if errors.Is(context.Cause(ctx), schedule.ErrCancelled) {
		return fault.New("", "the job was cancelled").WithCure("run it again")
	}
	return err
}
