package server_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/cache"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/server"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestAStreamedRunOpensAsAModelAndOutlivesPruning(t *testing.T) {
	c := newClient(t, server.Options{})
	c.send(`POST /api/v1/probes {"protocol":1}`, http.StatusUnauthorized, "Authorization", "")
	c.send(`POST /api/v1/probes {"protocol":2}`, http.StatusBadRequest)
	c.send("GET /api/v1/probes/nobody/orders", http.StatusNotFound)

	var welcome api.ProbeWelcome
	c.decode(`POST /api/v1/probes {"protocol":1,"name":"../Llama"}`, http.StatusOK, &welcome)
	run := tmruntest.New(tmruntest.Llama(1))
	run.Step(7, run.Full("lm_head", tmrun.Output, tensor.Shape{2}, []float32{3, -4321}))
	c.send(fmt.Sprintf("POST /api/v1/probes/%s/frames?offset=0 %s", welcome.ID, run.Bytes()), http.StatusOK)

	var status api.Status
	c.decode("GET /internal/status", http.StatusOK, &status)
	file := status.Live.Probes[0].File
	answer := c.send("GET /api/v1/query?tql=select+absmax&model="+file+"@7", http.StatusOK).Body.String()
	if !strings.Contains(answer, `"absmax":4321`) || !strings.HasPrefix(filepath.Base(file), "Llama-") {
		t.Errorf("%s answers %s", file, answer)
	}

	for _, runsToo := range []bool{false, true} {
		_, err := cache.Prune(filepath.Dir(filepath.Dir(file)), cache.Policy{MostBytes: -1, RunsToo: runsToo})
		testkit.Check(t, err)
		if _, err := os.Stat(file); (err != nil) != runsToo {
			t.Errorf("after pruning with RunsToo %v: %v", runsToo, err)
		}
	}
}
