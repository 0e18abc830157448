package server_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/server"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

type message struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{ Schema *schema }
}

type parameter struct{ Name string }

// describedClient holds each request and answer to the description that the server gives of itself.
type describedClient struct {
	client
	judge
	description struct {
		Paths map[string]map[string]struct {
			Parameters  []parameter
			RequestBody message
			Responses   map[string]message
		}
		Components struct {
			Schemas   map[string]*schema
			Responses map[string]message
		}
	}
}

func newDescribedClient(t *testing.T) *describedClient {
	c := &describedClient{client: newClient(t, server.Options{})}
	c.decode("GET /api/v1/openapi.json", http.StatusOK, &c.description)
	c.judge = judge{schemas: c.description.Components.Schemas, met: map[string]bool{}}
	return c
}

var probeID = regexp.MustCompile(`/probes/\w+`)

// call takes what send does, with a path under /api/v1.
func (c *describedClient) call(call string, status int, headers ...string) (answer map[string]any) {
	c.Helper()
	parts := append(strings.SplitN(call, " ", 3), "")
	method, body := parts[0], parts[2]
	target, err := url.Parse("/api/v1/" + parts[1])
	testkit.Check(c, err)
	operation := c.description.Paths[probeID.ReplaceAllString(target.Path, "/probes/{id}")][strings.ToLower(method)]
	for name := range target.Query() {
		if !slices.Contains(operation.Parameters, parameter{name}) {
			c.Errorf("%s: the parameter %s is not described", target, name)
		}
	}
	if _, takesJSON := operation.RequestBody.Content["application/json"]; takesJSON {
		c.hold([]byte(body), operation.RequestBody, "the body of "+parts[1])
	}
	response, isDescribed := operation.Responses[strconv.Itoa(status)]
	if !isDescribed {
		c.Fatalf("%s: the status %d is not described", target, status)
	}
	if response.Ref != "" {
		response = c.description.Components.Responses[path.Base(response.Ref)]
	}
	return c.hold(c.send(method+" "+target.String()+" "+body, status, headers...).Body.Bytes(), response, parts[1])
}

func (c *describedClient) hold(written []byte, against message, subject string) (object map[string]any) {
	c.Helper()
	testkit.Check(c, json.Unmarshal(written, &object))
	for _, fault := range c.faults(object, against.Content["application/json"].Schema, "$") {
		c.Errorf("%s: %s", subject, fault)
	}
	return object
}

// unevenModels differ in each way that gives a comparison further keys.
func unevenModels(t *testing.T) string {
	rows := testkit.Normal(1, 64*32)
	run := func(token int64, value float32) []byte {
		written := tmruntest.New(tmruntest.Llama(1))
		captured := written.Full("lm_head", tmrun.Output, tensor.Shape{2}, []float32{3, value})
		written.Record(tmrun.StepFrame, tmrun.Step{Tokens: &tmrun.Tokens{IDs: [][]int64{{token}}}, Captures: []tmrun.Capture{captured}})
		return written.Bytes()
	}
	return testkit.Folder(t, map[string][]byte{
		"a/config.json": []byte(`{"width": 1}`),
		"a/model.safetensors": testkit.Safetensors(
			testkit.F32("layers.0.moved.weight", []int64{64, 32}, rows...),
			testkit.F32("classifier.weight", []int64{1, 3}, 1, 2, 3), testkit.F32("scalar", nil, 7),
			testkit.Tensor{Name: "six_bits", DType: "F6_E2M3", Shape: []int64{4}, Data: make([]byte, 3)},
		),
		"b/config.json": []byte(`{"width": [2], "new": true}`),
		"b/model.safetensors": testkit.Safetensors(
			testkit.F32("layers.0.moved.weight", []int64{64, 32}, slices.Concat(rows[32:], rows[:32])...),
			testkit.F32("qa_outputs.weight", []int64{1, 3}, 1, 2, 3), testkit.F32("scalar", nil, float32(math.NaN())),
		),
		"a.tmrun": run(1, 4),
		"b.tmrun": run(2, 5),
	})
}

func TestRealAnswersFitTheDescription(t *testing.T) {
	c := newDescribedClient(t)
	here := strings.NewReplacer("./", url.QueryEscape(unevenModels(t)+string(filepath.Separator)))
	for _, call := range []string{
		"info?model=demo:q4", "info?model=demo:run", "info?model=./a", "info?model=./a.tmrun", "info?model=demo:base..demo:q4",
		"stats?model=demo:q4&glob=*.0.*q_proj*&yes=True", "stats?model=./a", "stats?model=./b", "stats?model=./a.tmrun",
		"query?model=./b&tql=select+shape,rms,buffer,layer.index&yes=true", "query?model=./b&tql=rank>9", `query?model=./b&tql=model["scalar"]`,
		"diff?a=demo:base&b=demo:q4&only=*.0.*attn*&ignore=*o_proj*", "diff?a=./a&b=./b&explain=true", "diff?a=./a&b=./b&headers=true",
		"diff?a=./a.tmrun&b=./b.tmrun&yes=true", "diff?a=./a&b=./b.tmrun",
	} {
		c.call("GET "+here.Replace(call), http.StatusOK)
	}
	c.call("GET info?model=demo:none", http.StatusBadRequest)
	c.call("GET stats?model=demo:q4&glob=*.0.*q_proj*&yes=perhaps", http.StatusBadRequest)
	c.call("GET openapi.json", http.StatusUnauthorized, "Authorization", "")
	c.call("GET openapi.json", http.StatusForbidden, "Host", "elsewhere.example")
	streamARun(c)

	for name := range c.schemas {
		if onlyCommandsPrint := name == "Pin" || name == "Failure"; !c.met[name] && !onlyCommandsPrint {
			t.Errorf("no request or answer had a %s", name)
		}
	}
}

func streamARun(c *describedClient) {
	welcome := c.call(`POST probes {"protocol":1,"name":"run","breakpoints":["run.absmax > 9"]}`, http.StatusOK)
	probe := fmt.Sprintf("probes/%s", welcome["id"])
	run := tmruntest.New(tmruntest.Llama(1))
	captured, err := json.Marshal(run.Full("lm_head", tmrun.Output, tensor.Shape{2}, []float32{3, -4321}))
	testkit.Check(c, err)
	c.call(fmt.Sprintf("POST %s/frames?offset=0 %s", probe, run.Bytes()), http.StatusOK)
	c.call(fmt.Sprintf(`POST %s/check {"step":0,"module":"lm_head","captures":[%s]}`, probe, captured), http.StatusOK)
	c.call("GET "+probe+"/orders?after=-1", http.StatusOK)
	c.call("DELETE "+probe, http.StatusOK)
	c.call("DELETE probes/nobody", http.StatusNotFound)
}
