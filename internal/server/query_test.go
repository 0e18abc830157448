package server_test

import (
	"net/http"
	"net/url"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
)

func TestQueryRoutes(t *testing.T) {
	c := newClient(t, server.Options{})
	var opened api.Model
	c.decode(`POST /internal/open {"ref": "demo:base"}`, http.StatusOK, &opened)
	base := "/internal/models/" + opened.ID

	var result api.QueryResult
	c.decode("POST "+base+`/query {"text": "top 3 by kurtosis", "limit": 2}`, http.StatusOK, &result)
	if result.Total != 3 || len(result.Rows) != 2 || result.Rows[0].Reference != "/layer/1/attn/k/weight" || result.Columns[3].Metric != "kurtosis" {
		t.Errorf("%+v", result)
	}

	// The emoji is two code units in JavaScript, and four bytes here.
	var check api.QueryCheck
	c.decode("POST "+base+`/check {"text": "name == '😀' or rnak"}`, http.StatusOK, &check)
	if check.Problem == nil || check.Problem.Span != (api.Span{From: 16, To: 20}) || check.Problem.Problem.Cure != "try tensor.rank" {
		t.Errorf("%+v", check.Problem)
	}
	var offers []api.Completion
	c.decode("POST "+base+`/complete {"text": "name == '😀' or kur > 1", "cursor": 19}`, http.StatusOK, &offers)
	if len(offers) != 1 || offers[0].Text != "tensor.kurtosis" || offers[0].Span != (api.Span{From: 16, To: 19}) {
		t.Errorf("%+v", offers)
	}

	filter := "?filter=" + url.QueryEscape(`layer.index in 1..2 and module.type in ["q", "k"]`)
	var children []api.Node
	var table api.Table
	var found api.Matches
	var state api.FilterState
	c.decode("GET "+base+"/children"+filter, http.StatusOK, &children)
	c.decode("GET "+base+"/table"+filter+"&limit=9", http.StatusOK, &table)
	c.decode("GET "+base+"/search"+filter+"&q=k_proj", http.StatusOK, &found)
	c.decode("GET "+base+"/filter"+filter+"&node=layer.3", http.StatusOK, &state)
	if len(children) != 2 || children[0].Matches != 2 || table.Total != 4 || found.Total != 2 || state != (api.FilterState{Matches: 4}) {
		t.Errorf("children %+v, %d rows, %d found, %+v", children, table.Total, found.Total, state)
	}

	// A filter with a mistake is reported, and hides nothing.
	c.decode("GET "+base+"/filter?filter=count()", http.StatusOK, &state)
	c.decode("GET "+base+"/children?filter=count()", http.StatusOK, &children)
	if state.Problem == nil || len(children) != opened.Root.Children {
		t.Errorf("%+v, with %d children", state, len(children))
	}
}

func TestOfferedQuery(t *testing.T) {
	c := newClient(t, server.Options{})
	var report struct {
		Model string
		Rows  []map[string]any
	}
	c.decode("GET /api/v1/query?model=demo:base&tql="+url.QueryEscape("top 1 by bytes"), http.StatusOK, &report)
	if report.Model != "demo:base" || len(report.Rows) != 1 || report.Rows[0]["name"] != "model.embed_tokens.weight" {
		t.Errorf("%+v", report)
	}
	var problem api.Problem
	if c.decode("GET /api/v1/query?model=demo:base&tql=rnak", http.StatusBadRequest, &problem); problem.Subject != "line 1, column 1" {
		t.Errorf("%+v", problem)
	}
}
