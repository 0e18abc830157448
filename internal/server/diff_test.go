package server_test

import (
	"net/http"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
)

func TestOfferedDiffAndTheWorkbenchsReport(t *testing.T) {
	c := newClient(t, server.Options{})
	const route = "GET /api/v1/diff?a=demo:base&b=demo:q4&only=layer.0.attn.q_proj&only=final_norm"
	var diff struct {
		Counts  map[string]int
		Tensors []struct {
			Status, Verdict string
			RelF            *float64
		}
	}
	c.decode(route, http.StatusOK, &diff)
	if first := diff.Tensors[0]; diff.Counts["comparable"] != 2 || first.Status != "quantized" || first.Verdict != "quantization" || first.RelF == nil {
		t.Errorf("%+v", diff)
	}
	if c.decode(route+"&headers=true", http.StatusOK, &diff); diff.Tensors[0].RelF != nil {
		t.Errorf("headers gave %+v", diff)
	}
	for _, wrong := range []string{route + "&headers=true&explain=true", route + "&explain=please", "GET /api/v1/diff?a=demo:base"} {
		c.send(wrong, http.StatusBadRequest)
	}

	var opened api.Model
	c.decode(`POST /internal/open {"ref": "demo:base..demo:base"}`, http.StatusOK, &opened)
	file := c.send("POST /internal/models/"+opened.ID+"/report?name=report.md", http.StatusOK).Body.String()
	if !strings.Contains(file, "No value differs") || !strings.Contains(file, "[picture-1]: data:image/png") {
		t.Errorf("the report is %.500s", file)
	}
}
