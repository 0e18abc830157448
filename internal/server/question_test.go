package server_test

import (
	"net/http"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
)

func TestTheQuestionRoute(t *testing.T) {
	t.Setenv("TMORPH_LLM_URL", "")
	c := newClient(t, server.Options{})
	var opened api.Model
	c.decode(`POST /internal/open {"ref": "demo:base"}`, http.StatusOK, &opened)
	route := "POST /internal/models/" + opened.ID + "/question "

	var answer api.Translation
	if c.decode(route+`{"text": "the last layer"}`, http.StatusOK, &answer); answer.Query != "layer.index == 3" {
		t.Errorf("%+v", answer)
	}
	if c.decode(route+`{"text": "zebras"}`, http.StatusOK, &answer); answer.Query != "" || answer.Remark == "" {
		t.Errorf("%+v", answer)
	}
	c.send(route+`{"text": "zebras", "useEndpoint": true}`, http.StatusBadRequest)
	c.send(route+`{`, http.StatusBadRequest)
}
