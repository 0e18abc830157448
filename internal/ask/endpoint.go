package ask

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/text"
	"tensormorph/internal/tql"
)

const (
	urlVariable   = "TMORPH_LLM_URL"
	modelVariable = "TMORPH_LLM_MODEL"
	keyVariable   = "TMORPH_LLM_KEY"

	patience      = 2 * time.Minute
	largestReply  = 1 << 20
	longestAnswer = 4000
	longestQuote  = 200
	cannot        = "CANNOT"
)

// Endpoint is an OpenAI-compatible service that the user has named. It is given no model, so it can send none.
type Endpoint struct {
	url, model, key string
}

// EndpointFromEnv reads TMORPH_LLM_URL, TMORPH_LLM_MODEL and TMORPH_LLM_KEY. There is no default.
func EndpointFromEnv(getenv func(string) string) Endpoint {
	read := func(name string) string { return strings.TrimSpace(getenv(name)) }
	return Endpoint{url: read(urlVariable), model: read(modelVariable), key: read(keyVariable)}
}

// Host is empty if no usable endpoint is configured.
func (e Endpoint) Host() string {
	address, err := e.address()
	if err != nil {
		return ""
	}
	return address.Host
}

// address quotes no URL in its errors, since one may hold a secret.
func (e Endpoint) address() (*url.URL, error) {
	address, err := url.Parse(e.url)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, fault.New(urlVariable, "it holds no http or https address").
			WithCure("set it to an OpenAI-compatible API's base, such as http://localhost:8080/v1, and start again")
	}
	const route = "/chat/completions"
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), route) + route
	return address, nil
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Translate sends the question, a fixed description of TQL and the list of fields. It checks the answer's types.
func (e Endpoint) Translate(ctx context.Context, question string) (Answer, error) {
	if err := checkLength(question); err != nil || strings.TrimSpace(question) == "" {
		return Answer{}, fault.New("", "the question is empty, or longer than %d bytes", LongestQuestion).
			WithCure("ask it in a sentence")
	}
	reply, err := e.complete(ctx, question)
	if err != nil {
		return Answer{}, err
	}
	// Some services repeat the key that they were sent.
	query := e.withoutKey(unwrap(reply))
	if query == "" || strings.HasPrefix(query, cannot) {
		return Answer{Remark: e.Host() + " found no way to ask this in TQL."}, nil
	}
	if len(query) > longestAnswer {
		return Answer{Remark: fmt.Sprintf("%s answered with over %d bytes, which is no query.", e.Host(), longestAnswer)}, nil
	}
	if _, err := tql.Compile(query); err != nil {
		return Answer{Remark: fmt.Sprintf("%s answered “%s”, which is not valid TQL: %s.",
			e.Host(), brief(query), brief(fault.From(err).Cause))}, nil
	}
	remark := "Written by " + e.Host() + ". Its types are right; check that it asks what you meant."
	return Answer{Query: query, Remark: remark}, nil
}

func (e Endpoint) complete(ctx context.Context, question string) (string, error) {
	request, err := e.request(ctx, question)
	if err != nil {
		return "", err
	}
	// A redirect would take the question, and perhaps the key, to a place that the user has not named.
	client := http.Client{
		Timeout:       patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return "", e.unreachable(ctx, err)
	}
	defer response.Body.Close()
	var reply struct {
		Choices []struct{ Message message }
		Error   json.RawMessage
	}
	err = json.NewDecoder(io.LimitReader(response.Body, largestReply)).Decode(&reply)
	if response.StatusCode != http.StatusOK {
		return "", e.refusal(response.StatusCode, reply.Error)
	}
	if err != nil || len(reply.Choices) == 0 {
		return "", fault.New(e.Host(), "its reply is not a chat completion of at most 1 MiB").
			WithCure("check that %s names an OpenAI-compatible API", urlVariable)
	}
	return reply.Choices[0].Message.Content, nil
}

func (e Endpoint) request(ctx context.Context, question string) (*http.Request, error) {
	address, err := e.address()
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(struct {
		Model    string    `json:"model,omitempty"`
		Messages []message `json:"messages"`
	}{e.model, []message{{"system", instructions()}, {"user", question}}})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, e.unreachable(ctx, err)
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	return request, nil
}

func (e Endpoint) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if withURL := new(url.Error); errors.As(err, &withURL) {
		err = withURL.Err
	}
	return fault.New(e.Host(), "no answer: %s", brief(e.withoutKey(err.Error()))).
		WithCure("check that the service runs, and that %s names it", urlVariable)
}

func (e Endpoint) refusal(status int, detail json.RawMessage) error {
	problem := fault.New(e.Host(), "it answered %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		// Its own words are left out, since they often quote part of the key.
		return problem.WithCure("set %s to a key that it accepts", keyVariable)
	case status < http.StatusBadRequest:
		return problem.WithCure("redirects are not followed, so set %s to the final address", urlVariable)
	}
	var explained struct{ Message string }
	if json.Unmarshal(detail, &explained) == nil || json.Unmarshal(detail, &explained.Message) == nil {
		problem.Cause += ": " + brief(e.withoutKey(explained.Message))
	}
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return problem.WithCure("try again later")
	}
	return problem.WithCure("check %s and %s", urlVariable, modelVariable)
}

func (e Endpoint) withoutKey(said string) string {
	// A shorter one is a stand-in such as "x" or "none" for a local service, and a part of ordinary words.
	const shortestSecret = 6
	if len(e.key) < shortestSecret {
		return said
	}
	return strings.ReplaceAll(said, e.key, "…")
}

func brief(said string) string {
	if letters := []rune(said); len(letters) > longestQuote {
		said = string(letters[:longestQuote]) + "…"
	}
	return text.Printable(said)
}

var (
	thoughts = regexp.MustCompile(`(?s)^.*</think>`)
	fenced   = regexp.MustCompile("(?s)```(?:[a-zA-Z]*\\r?\\n)?(.*?)(?:```|$)")
)

// unwrap takes the query out of what chat models put around one.
func unwrap(reply string) string {
	reply = thoughts.ReplaceAllString(reply, "")
	if inside := fenced.FindStringSubmatch(reply); inside != nil {
		reply = inside[1]
	}
	return strings.Trim(reply, "` \t\r\n")
}
