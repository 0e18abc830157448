package openapi

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json")

func TestTheCommittedDescriptionIsCurrent(t *testing.T) {
	file := testkit.InCheckout("docs/openapi.json")
	described, err := Describe()
	testkit.Check(t, err)
	if *update {
		testkit.Write(t, file, described)
	} else if committed, _ := os.ReadFile(file); !bytes.Equal(committed, described) {
		t.Error("docs/openapi.json is stale; run: go test ./internal/openapi -update")
	}
}

type selfWritten struct{}

func (selfWritten) MarshalJSON() ([]byte, error) { return []byte("{}"), nil }

func TestWordsThatHaveDriftedFromTheTypesAreReported(t *testing.T) {
	type stranger struct{}
	type answer struct {
		Added  int         `json:"added"`
		Nested stranger    `json:"nested"`
		Custom selfWritten `json:"custom"`
	}
	b := &builder{made: map[string]*schema{}, objects: map[reflect.Type]object{
		reflect.TypeFor[answer]():      {name: "Answer", keys: map[string]string{"nested": "x", "custom": "x", "removed": "x"}},
		reflect.TypeFor[selfWritten](): {name: "Custom"},
		reflect.TypeFor[struct{}]():    {name: "Forgotten"},
	}}
	b.schemaOf(reflect.TypeFor[answer]())
	b.noteUnused()
	for _, want := range []string{`key "added"`, "stranger is not among", "Custom has a MarshalJSON", `no key "removed"`, "no route has a Forgotten"} {
		if err := errors.Join(b.problems...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not among: %v", want, err)
		}
	}
}
