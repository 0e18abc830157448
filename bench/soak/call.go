package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"tensormorph/internal/api"
)

// call is a request. A target with no slash in front is a route of an open model.
type call struct{ method, target, body string }

func get(route string, pairs ...string) call {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	return call{http.MethodGet, route + "?" + query.Encode(), ""}
}

func post(target string, body any) call {
	encoded, _ := json.Marshal(body) // all bodies are plain data
	return call{http.MethodPost, target, string(encoded)}
}

func opening(ref string) call { return post("/internal/open", api.Choice{Ref: ref}) }

var closing = post("close", nil)

func (c call) String() string {
	target, _ := url.QueryUnescape(c.target)
	return strings.TrimSpace(c.method + " " + target + " " + c.body)
}

func (c call) isOfModel() bool { return !strings.HasPrefix(c.target, "/") }

func (c call) request(address, modelID string) *http.Request {
	if address == "" {
		address = "http://localhost"
	}
	if c.isOfModel() {
		address += "/internal/models/" + modelID + "/"
	}
	request, err := http.NewRequest(c.method, address+c.target, strings.NewReader(c.body))
	if err != nil {
		panic(fmt.Sprintf("%v is no request: %v", c, err))
	}
	request.Header.Set("Authorization", "Bearer "+token)
	return request
}

// answer has the status 0 if none came, and then the reason for its body.
type answer struct {
	status int
	body   []byte
}

func (c call) answerOf(handler http.Handler, modelID string) answer {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, c.request("", modelID))
	return answer{recorder.Code, recorder.Body.Bytes()}
}

func (a answer) isSuccess() bool { return a.status/100 == 2 }

// decoded is the zero value of an answer that is not a T.
func decoded[T any](a answer) (value T) {
	_ = json.Unmarshal(a.body, &value)
	return value
}
