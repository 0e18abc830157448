package server_test

import (
	"net/http"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
)

func TestComparisonRoutes(t *testing.T) {
	const norm = "/layer/1/attn_norm/weight"
	c := newClient(t, server.Options{})
	var pair, remapped, plain api.Model
	c.decode(`POST /internal/open {"ref": "demo:base..demo:tuned"}`, http.StatusOK, &pair)
	base := "/internal/models/" + pair.ID

	var explained api.Explained
	var detail api.Detail
	c.decode("POST "+base+"/explain?node="+norm, http.StatusOK, &explained)
	c.decode("GET "+base+"/detail?node="+norm, http.StatusOK, &detail)
	if match := detail.Node.Match; len(pair.Sides) != 2 || match.Verdict.Provisional || match.B.Reference != norm+"/b" {
		t.Errorf("%+v", match)
	}

	var comparison api.Comparison
	var problem api.Problem
	c.decode("POST "+base+`/mapping {"overrides": [{"a": "`+norm+`"}]}`, http.StatusOK, &remapped)
	c.decode("GET /internal/models/"+remapped.ID+"/comparison", http.StatusOK, &comparison)
	if comparison.Comparable != pair.Root.Tensors-1 || len(comparison.Mapping.Overrides) != 1 || remapped.Ref != pair.Ref {
		t.Errorf("%+v", comparison)
	}

	c.decode(`POST /internal/open {"ref": "demo:base"}`, http.StatusOK, &plain)
	c.decode("GET /internal/models/"+plain.ID+"/comparison", http.StatusBadRequest, &problem)
}
