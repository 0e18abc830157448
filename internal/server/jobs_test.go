package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
	"tensormorph/internal/workspace"
)

// openUnindexed opens a demo without the indexing in the background, so that every job is the test's own.
func openUnindexed(t *testing.T) (c client, service *workspace.Workspace, routes, node string) {
	service = newService(t)
	m, err := service.Open(t.Context(), "demo:base")
	if err != nil {
		t.Fatal(err)
	}
	c = client{t, server.New(service, server.Options{Token: token})}
	return c, service, "/internal/models/" + m.ID(), "model.embed_tokens.weight"
}

func TestEachRouteRunsAtItsPriority(t *testing.T) {
	c, _, routes, node := openUnindexed(t)
	for _, want := range []struct{ call, name, queue string }{
		{"GET /scalar?node=" + node, "Value of " + node, "Cursor"},
		{"GET /figures?node=" + node, "Figures of " + node, "Selection"},
		{"GET /patch?node=" + node, "Tiles of " + node, "Visible"},
		{"GET /patch?rowLevel=1&colLevel=1&ahead=true&node=" + node, "Tiles of " + node, "Prefetch"},
		{`POST /query {"text":"model[\"` + node + `\"].largest(2)","confirmed":true}`, "Query", "Analysis"},
		{`POST /query {"text":"model[\"` + node + `\"].largest(3)","confirmed":true,"saved":true}`, "Query", "Saved queries"},
		{"GET /api/v1/stats?model=demo:base", "Statistics for a program", "Analysis"},
	} {
		call := want.call
		if !strings.Contains(call, "/api/") {
			call = strings.Replace(call, " ", " "+routes, 1)
		}
		c.send(call, http.StatusOK)
		var shown api.Performance
		c.decode("GET /internal/performance", http.StatusOK, &shown)
		job := shown.Jobs[0]
		if job.Name != want.name || shown.Queues[job.Priority].Title != want.queue || job.IsRunning ||
			!strings.HasPrefix(strings.Join(job.Backends, " "), "cpu") {
			t.Errorf("%s ran as %+v", want.call, job)
		}
	}
}

func TestIndexingIsABackgroundJobThatCountsItsBytes(t *testing.T) {
	service := newService(t)
	m, err := service.Browse(t.Context(), "demo:base")
	if err != nil {
		t.Fatal(err)
	}
	awaitIndexing(t, service)
	shown := service.Performance()
	job := shown.Jobs[0]
	if len(shown.Jobs) != 1 || shown.Queues[job.Priority].Title != "Background" || job.Work.Bytes != m.Graph.Root.Bytes {
		t.Errorf("a model of %d bytes gave %+v", m.Graph.Root.Bytes, shown.Jobs)
	}
}

func awaitIndexing(t *testing.T, service *workspace.Workspace) {
	isDone := func(job api.ScheduledJob) bool { return strings.HasPrefix(job.Name, "Indexing") && !job.IsRunning }
	for !slices.ContainsFunc(service.Performance().Jobs, isDone) {
		if problem := service.Status().Models[0].Problem; problem != nil {
			t.Fatal(problem)
		}
		time.Sleep(time.Millisecond)
	}
}

func TestATileIsComputedOnceAndReleasedWithItsModel(t *testing.T) {
	c, service, routes, node := openUnindexed(t)
	tiles := func() api.MemoryCache {
		caches := service.Performance().Memory.Caches
		return caches[slices.IndexFunc(caches, func(cache api.MemoryCache) bool { return cache.Name == "Heatmap tiles" })]
	}
	c.send("GET "+routes+"/patch?ahead=true&node="+node, http.StatusOK)
	c.send("GET "+routes+"/patch?node="+node, http.StatusOK)
	c.send("POST "+routes+`/query {"text":"select name"}`, http.StatusOK)
	if cache := tiles(); cache.Entries != 1 || cache.Hits != 1 || cache.Misses != 1 {
		t.Errorf("%+v", cache)
	}
	c.send("POST "+routes+"/close", http.StatusNoContent)
	for _, cache := range service.Performance().Memory.Caches {
		if cache.Bytes != 0 {
			t.Errorf("after closing: %+v", cache)
		}
	}
}

func TestNothingIsReadForAClientThatHasLeft(t *testing.T) {
	c, service, routes, node := openUnindexed(t)
	ctx, leave := context.WithCancel(t.Context())
	leave()
	request := httptest.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1"+routes+"/scalar?token="+token+"&node="+node, nil)
	response := httptest.NewRecorder()
	c.handler.ServeHTTP(response, request)
	if jobs := service.Performance().Jobs; !strings.Contains(response.Body.String(), "cancel") || len(jobs) > 0 {
		t.Errorf("answered %s, with %+v", response.Body, jobs)
	}
}
