package server_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
	"tensormorph/web"
)

func TestAVisitToAReadOnlyServer(t *testing.T) {
	config, elsewhere := t.TempDir(), t.TempDir()
	service := workspace.New(workspace.Settings{
		CacheDir: t.TempDir(), ConfigDir: config, Hub: hub.Settings{Offline: true}, ReadOnly: true,
	}, nil)
	defer service.Close()
	weights := testkit.Safetensors(testkit.F32("w", []int64{2, 2}, 1, 2, 3, 4))
	folder := testkit.Folder(t, map[string][]byte{"a.safetensors": weights, "b.safetensors": weights, "c.safetensors": weights})
	file := func(name string) string { return filepath.Join(folder, name+".safetensors") }
	for _, name := range []string{"a", "b"} {
		_, err := service.Browse(t.Context(), file(name))
		testkit.Check(t, err)
	}
	service.Seal()
	c := client{t, server.New(service, server.Options{Token: token, Bundle: web.Bundle()})}

	var start api.Start
	c.decode("GET /internal/start", http.StatusOK, &start)
	if !start.ReadOnly || len(start.Served) != 2 || start.Folder != "" || len(start.Places)+len(start.Recents)+len(start.Demos) > 0 {
		t.Errorf("the start page has %+v, folder %q and places %v", start.Served, start.Folder, start.Places)
	}
	var pair api.Model
	c.decode(`POST /internal/open {"ref": "`+file("a")+" .. "+file("b")+`"}`, http.StatusOK, &pair)
	within := strings.NewReplacer("MODEL", "/internal/models/"+pair.ID, "ELSEWHERE", elsewhere,
		"$A", url.QueryEscape(file("a")), "$B", url.QueryEscape(file("b")), "$C", url.QueryEscape(file("c")))

	for _, call := range []string{
		"GET /internal/folder?path=ELSEWHERE", `POST /internal/open {"ref": "demo:base"}`,
		"GET /api/v1/info?model=$C", "GET /api/v1/stats?model=$C", "GET /api/v1/query?model=$C&tql=tensor.rms>0", "GET /api/v1/diff?a=$A&b=$C",
		"POST MODEL/close", "POST MODEL/mapping {}", "GET MODEL/history", "GET MODEL/problems?rules=ELSEWHERE/rules.toml",
		`POST MODEL/question {"text": "largest", "useEndpoint": true}`, `POST /internal/jobs/cancel {"id": 1}`,
		`POST /internal/project/open {"ref": "ELSEWHERE/p.tmproj"}`, `POST /internal/project/save {"path": "ELSEWHERE/p.tmproj"}`,
		"POST /internal/morph/edit {}", "POST /api/v1/probes {}",
	} {
		c.send(within.Replace(call), http.StatusForbidden)
	}
	for _, call := range []string{
		"GET /", "GET /internal/project", "GET /internal/staleness", "GET /api/v1/stats?model=$A", "GET /api/v1/diff?a=$B&b=$A",
		"GET MODEL/patch?node=w", "GET MODEL/problems", "GET MODEL/export?tensor=w&format=csv", "POST MODEL/report?name=r.html",
	} {
		c.send(within.Replace(call), http.StatusOK)
	}
	for untouched, want := range map[string]int{config: 0, elsewhere: 0, folder: 3} {
		if entries, _ := os.ReadDir(untouched); len(entries) != want {
			t.Errorf("%s now holds %v", untouched, entries)
		}
	}
}
