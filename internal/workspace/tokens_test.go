package workspace_test

import (
	"fmt"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

func TestOnlyAWholeVocabularyAxisHasTokens(t *testing.T) {
	m := newMachine(t).open(testkit.Folder(t, tinyGPT2(t, fiveTokens)))
	for reference, want := range map[string]string{
		"wte.weight": "rows", `=model["wte.weight"].T`: "cols", `=model["wte.weight"][1:5]`: "", "wpe.weight": "",
	} {
		if detail, err := m.Detail(reference); err != nil || detail.Tensor.Tokens != want {
			t.Errorf("%s has %+v, error %v", reference, detail.Tensor, err)
		}
	}
	embedding := node(t, m, "wte.weight")
	listed, err := m.Tokens(t.Context(), embedding, 1, 100, 2)
	if got := fmt.Sprint(listed); err != nil || got != "{[{1  the Ġthe false} {3  cat Ġcat false}] 5}" {
		t.Errorf("%s, error %v", got, err)
	}
	if found, err := m.SearchTokens(t.Context(), embedding, "the"); err != nil || found.Total != 2 || found.Tokens[0].ID != 4 {
		t.Errorf("%v, error %v", found, err)
	}
	if scalar, err := m.Scalar(t.Context(), embedding, api.Cell{Row: 2, Col: 4}); err != nil || scalar.Token.Text != `\n` {
		t.Errorf("%+v, error %v", scalar.Token, err)
	}
	_, err = m.Tokens(t.Context(), node(t, m, "wpe.weight"), 0, 1, 1)
	testkit.WantError(t, err, "no axis")
}

func TestADamagedTokenizerCostsOnlyTheTokens(t *testing.T) {
	m := newMachine(t).open(testkit.Folder(t, tinyGPT2(t, `{"a": 0, "b`)))
	_, err := m.Tokens(t.Context(), node(t, m, "wte.weight"), 0, 1, 1)
	testkit.WantError(t, err, "vocab.json", "not valid JSON")
	if scalar, err := m.Scalar(t.Context(), node(t, m, "wte.weight"), api.Cell{}); err != nil || scalar.Token != nil || len(m.Findings) > 0 {
		t.Errorf("%+v, error %v, findings %v", scalar, err, m.Findings)
	}
}

func TestARemoteTokenizerComesOnlyWhenAskedForAndOnlyOnce(t *testing.T) {
	machine := newMachine(t)
	ref := "org/model@" + machine.hub.Repo("org/model").Commit(hubtest.Files(tinyGPT2(t, fiveTokens)))
	m := machine.open(ref)
	embedding := node(t, m, "wte.weight")
	testkit.Check(t, m.Fetch(t.Context(), embedding))
	_, err := m.Tokens(t.Context(), embedding, 0, 1, 1)
	testkit.WantError(t, err, "not on this machine")
	_, err = m.Scalar(t.Context(), embedding, api.Cell{})
	testkit.Check(t, err)
	if detail, _ := m.Detail("wte.weight"); detail.Tensor.Tokens != "" || machine.hub.BytesOf("vocab.json") > 0 ||
		detail.Tensor.RemoteTokenBytes != int64(len(fiveTokens)) {
		t.Errorf("%+v after %v", detail.Tensor, machine.hub.Requests())
	}

	testkit.Check(t, m.FetchTokens(t.Context()))
	machine.hub.ClearLog()
	m = machine.open(ref)
	testkit.Check(t, m.FetchTokens(t.Context()))
	if listed, err := m.Tokens(t.Context(), node(t, m, "wte.weight"), 0, 9, 1); len(listed.Tokens) != 5 || len(machine.hub.Requests()) > 0 {
		t.Errorf("%v, error %v, after %v", listed, err, machine.hub.Requests())
	}
}
