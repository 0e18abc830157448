package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"sync/atomic"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
)

// askServer posts a body as JSON, or for nil gets the route. It decodes the answer, which must have status 200.
func askServer(address, route string, body, answer any) error {
	page, err := url.Parse(address)
	if err != nil {
		return err
	}
	method, content := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		content, _ = json.Marshal(body) // the wire types always encode
	}
	request, err := http.NewRequest(method, "http://"+page.Host+route, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+page.Query().Get("token"))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers with status %d", route, response.StatusCode)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}

// editAndSave adds queries to the open project and saves every other one, until the server is gone.
func editAndSave(address string, edited, saved *atomic.Int64) {
	for {
		query := api.SavedQuery{Title: fmt.Sprint(edited.Load()), Text: "rms > 1"}
		edit := api.ProjectEdit{After: api.ProjectContent{Queries: []api.SavedQuery{query}}}
		if askServer(address, "/internal/project/edit", edit, new(any)) != nil {
			return
		}
		if edited.Add(1)%2 == 0 {
			continue
		}
		if askServer(address, "/internal/project/save", api.SaveRequest{}, new(any)) != nil {
			return
		}
		saved.Store(edited.Load())
	}
}

func TestAKilledWorkbenchKeepsEveryEditThatItConfirmed(t *testing.T) {
	p := newProgram(t)
	file := p.file("work/study.tmproj")
	testkit.Write(t, p.file("work/notes.txt"), nil)
	server, address := p.serve()
	testkit.Check(t, askServer(address, "/internal/project/save", api.SaveRequest{Path: file}, new(any)))

	var edited, saved atomic.Int64
	atSeededPoints(t, func(share float64) bool {
		goal, stopped := edited.Load()+1+int64(share*6), make(chan struct{})
		go func() {
			defer close(stopped)
			editAndSave(address, &edited, &saved)
		}()
		server.until(func() bool { return edited.Load() >= goal })
		server.kill()
		<-stopped

		var onDisk api.ProjectContent
		content, err := os.ReadFile(file)
		testkit.Check(t, err)
		testkit.Check(t, json.Unmarshal(content, &onDisk))
		if int64(len(onDisk.Queries)) < saved.Load() {
			t.Errorf("the file has %d of the %d queries that were saved", len(onDisk.Queries), saved.Load())
		}

		server, address = p.serve(file)
		var state api.Project
		testkit.Check(t, askServer(address, "/internal/project", nil, &state))
		kept := int64(len(state.Content.Queries))
		if kept < edited.Load() || kept > edited.Load()+1 || len(state.Problems) > 0 {
			t.Errorf("%d queries were added and %d are back, with the problems %v", edited.Load(), kept, state.Problems)
		}
		edited.Store(kept)
		return true
	})
}
