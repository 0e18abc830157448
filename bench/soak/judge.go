package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
	"tensormorph/internal/workspace"
)

// exchange is a question and the server's answer.
type exchange struct {
	question
	got answer
}

// judge asks the clients' questions again of workspaces that each have one model, and one request at a time.
type judge struct {
	folder string
	tally  *tally
	made   atomic.Int64 // counts the quiet workspaces, to name their folders

	mu    sync.Mutex
	byRef map[string]*quiet // for the models that never change
}

func newJudge(folder string) *judge {
	j := &judge{folder: folder, byRef: map[string]*quiet{}}
	j.tally = newTally(server.Routes(j.quietFor("").service))
	return j
}

func (j *judge) freshQuiet() *quiet {
	return newQuiet(filepath.Join(j.folder, fmt.Sprint("quiet-", j.made.Add(1))))
}

func (j *judge) quietFor(ref string) *quiet {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.byRef[ref] == nil {
		j.byRef[ref] = j.freshQuiet()
	}
	return j.byRef[ref]
}

func (j *judge) close() {
	for _, reference := range j.byRef {
		reference.close()
	}
}

func (j *judge) review(about subject, exchanges []exchange) {
	var reference *quiet
	if about.isNew {
		// A workspace that has seen no earlier state of the model cannot share a stale answer with the server.
		reference = j.freshQuiet()
		defer reference.close()
	} else {
		reference = j.quietFor(about.ref)
	}
	for _, e := range exchanges {
		result, want := matched, reference.answer(about, e.call)
		if !want.isSuccess() {
			result = refused
		} else if e.got.isSuccess() && !e.isComparable(about) {
			result, want.body = succeeded, e.got.body
		}
		if difference := differenceOf(e.got, want); difference != "" {
			j.tally.blame(about.ref, e.call, "%s", difference)
		} else {
			j.tally.count(e.call, result)
		}
	}
}

// differenceOf is empty if two answers are the same to the byte. Two servers that both fail do not agree.
func differenceOf(got, want answer) string {
	if got.status != want.status || got.status >= http.StatusInternalServerError {
		return fmt.Sprintf("got  %d %.200q\n    want %d %.200q", got.status, got.body, want.status, want.body)
	}
	if bytes.Equal(got.body, want.body) {
		return ""
	}
	same := 0
	for same < min(len(got.body), len(want.body)) && got.body[same] == want.body[same] {
		same++
	}
	from := max(0, same-80)
	return fmt.Sprintf("from byte %d\n    got  %#.180q\n    want %#.180q", from, got.body[from:], want.body[from:])
}

// quiet is a workspace for one model, with a cache of its own and the usual budget.
type quiet struct {
	folder  string
	service *workspace.Workspace
	handler http.Handler

	mu      sync.Mutex
	modelID string
	// first has the first answer to each question, which the server must go on giving.
	first map[call]answer
}

func newQuiet(folder string) *quiet {
	service := workspace.New(settingsIn(folder), nil)
	handler := server.New(service, server.Options{Token: token})
	return &quiet{folder: folder, service: service, handler: handler, first: map[call]answer{}}
}

func (q *quiet) answer(about subject, asked call) answer {
	q.mu.Lock()
	defer q.mu.Unlock()
	if asked.isOfModel() && q.modelID == "" {
		q.modelID = decoded[api.Model](opening(about.ref).answerOf(q.handler, "")).ID
		for _, settle := range about.settling {
			settle.answerOf(q.handler, q.modelID)
		}
	}
	given, isKnown := q.first[asked]
	if !isKnown {
		given = asked.answerOf(q.handler, q.modelID)
	}
	// No expression comes twice.
	if !strings.Contains(asked.String(), "=model[") {
		q.first[asked] = given
	}
	return given
}

func (q *quiet) close() {
	_ = q.service.Close()
	_ = os.RemoveAll(q.folder)
}
