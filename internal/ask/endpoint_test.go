package ask_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

const key = "sk-stand-in-0123456789"

// standIn is a chat service on loopback, named by the environment.
type standIn struct {
	*httptest.Server
	status int
	reply  string
	bodies chan string
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{status: http.StatusOK, bodies: make(chan string, 100)}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+key {
			t.Errorf("a request for %s with %v", r.URL, r.Header)
		}
		body, _ := io.ReadAll(r.Body)
		s.bodies <- string(body)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(s.status)
		_, _ = io.WriteString(w, s.reply)
	}))
	t.Cleanup(s.Close)
	t.Setenv("TMORPH_LLM_URL", s.URL+"/v1/")
	t.Setenv("TMORPH_LLM_MODEL", "small")
	t.Setenv("TMORPH_LLM_KEY", key)
	return s
}

func (s *standIn) says(content string) {
	encoded, _ := json.Marshal(content)
	s.reply = fmt.Sprintf(`{"choices": [{"message": {"role": "assistant", "content": %s}}]}`, encoded)
}

func TestTheEndpointIsAskedOnlyOnRequestAndLearnsNothingOfTheModel(t *testing.T) {
	service, base, other := newStandIn(t), open(t, "demo:base"), open(t, "demo:q4")
	host := strings.TrimPrefix(service.URL, "http://")
	const question = "which layers look odd"
	offline, err := base.Translate(t.Context(), question, false)
	if err != nil || offline != (api.Translation{Remark: offline.Remark, Offered: host}) || len(service.bodies) > 0 {
		t.Fatalf("%+v after %d requests; error %v", offline, len(service.bodies), err)
	}
	service.says("top 3 by tensor.kurtosis")
	asked, err := base.Translate(t.Context(), question, true)
	if err != nil || asked != (api.Translation{Query: "top 3 by tensor.kurtosis", Remark: asked.Remark, Endpoint: host}) {
		t.Fatalf("%+v; error %v", asked, err)
	}
	_, err = other.Translate(t.Context(), question, true)
	testkit.Check(t, err)
	body := <-service.bodies
	if body != <-service.bodies || strings.Contains(body, "demo") || strings.Contains(body, "self_attn") {
		t.Errorf("what is sent depends on the model: %s", body)
	}
	var sent struct {
		Model    string
		Messages []struct{ Content string }
	}
	testkit.Check(t, json.Unmarshal([]byte(body), &sent))
	if sent.Model != "small" || len(sent.Messages) != 2 || sent.Messages[1].Content != question {
		t.Fatalf("sent %+v", sent)
	}
	_, examples, _ := strings.Cut(sent.Messages[0].Content, "Examples:\n")
	examples, fields, _ := strings.Cut(examples, "\n\nFields:\n")
	for example := range strings.Lines(examples) {
		_, err := tql.Compile(example)
		testkit.Check(t, err)
	}
	if lines := strings.Count(fields, "\n") + 1; lines != len(tql.Fields()) {
		t.Errorf("%d fields were sent", lines)
	}
}

func TestAnswersAreUnwrappedAndChecked(t *testing.T) {
	service, m := newStandIn(t), open(t, "demo:base")
	for content, want := range map[string]struct{ query, remark string }{
		"Here:\n```tql\nrank == 2\n```\nEnjoy.": {"rank == 2", "check that it asks"},
		"<think>```x```</think>\n`rank == 2`":   {"rank == 2", ""},
		"```rank == 2```":                       {"rank == 2", ""},
		"tensor.beauty > 1":                     {"", "not valid TQL"},
		"Sorry,\x1b[2J no.":                     {"", `\x1b`},
		"CANNOT":                                {"", "no way"},
		"":                                      {"", "no way"},
		"my key is " + key:                      {"", "not valid TQL"},
		strings.Repeat("rank == 2 or ", 999) + "true": {"", "over 4000 bytes"},
	} {
		service.says(content)
		got, err := m.Translate(t.Context(), "anything", true)
		if err != nil || got.Query != want.query || !strings.Contains(got.Remark, want.remark) || strings.Contains(got.Remark, key) {
			t.Errorf("%.50q: %+v; error %v", content, got, err)
		}
	}
}

func TestFailuresHaveACureAndNoKey(t *testing.T) {
	service, m := newStandIn(t), open(t, "demo:base")
	fails := func(phrase string) {
		t.Helper()
		_, err := m.Translate(t.Context(), "anything", true)
		if testkit.WantError(t, err, phrase); strings.Contains(err.Error(), key) {
			t.Errorf("the key is in %q", err)
		}
	}
	echo := `{"error": {"message": "no model for ` + key + `"}}`
	for _, test := range []struct {
		status        int
		reply, phrase string
	}{
		{http.StatusUnauthorized, echo, "TMORPH_LLM_KEY"},
		{http.StatusNotFound, echo, "no model for"},
		{http.StatusTooManyRequests, `{"error": "slow down"}`, "slow down; try again"},
		{http.StatusTemporaryRedirect, "", "redirects are not followed"},
		{http.StatusOK, "<html>", "not a chat completion"},
		{http.StatusOK, strings.Repeat(" ", 1<<20) + `{"choices": [{}]}`, "1 MiB"},
	} {
		service.status, service.reply = test.status, test.reply
		fails(test.phrase)
	}
	service.Close()
	t.Setenv("TMORPH_LLM_URL", service.URL+"/v1?key="+key)
	fails("no answer")
	for _, unusable := range []string{"", "ftp://" + key} {
		t.Setenv("TMORPH_LLM_URL", unusable)
		fails("TMORPH_LLM_URL")
		if offline, _ := m.Translate(t.Context(), "norms", false); offline.Offered != "" {
			t.Errorf("%q is offered", offline.Offered)
		}
	}
}
