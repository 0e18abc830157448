package plugintest

import (
	"context"
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"tensormorph/internal/plugin"
	"tensormorph/internal/testkit"
)

// Deadlines that hold however busy the machine is.
const (
	// Brief is only for what never ends, which misses it on any machine.
	Brief = 200 * time.Millisecond
	// Ample is for all that does end.
	Ample = 5 * time.Minute
)

// Faulty is the path of a tiny module called fault, whose metric FAULT_sum has that fault, or none if it is "sound".
// scripts/fixtures/faulty_plugin.c lists them.
func Faulty(fault string) string {
	return testkit.InCheckout(filepath.Join("testdata", "plugins", "faulty", fault+".wasm"))
}

// LoadFaulty runs such a module until the test ends. The options' deadline, which is Ample if left out, holds only for
// the calls that the test makes: a sandbox's start and its manifest never race against it.
func LoadFaulty(t testing.TB, fault string, options plugin.Options) *plugin.Plugin {
	t.Helper()
	patient := options
	patient.Deadline = Ample
	p, err := plugin.Load(t.Context(), Faulty(fault), patient)
	testkit.Check(t, err)
	t.Cleanup(p.Close)
	if options.Deadline == 0 || options.Deadline == Ample {
		return p
	}

	described, err := json.Marshal(p.Manifest)
	testkit.Check(t, err)
	source := p.Source
	source.Start = func(ctx context.Context) (plugin.Instance, error) {
		started, err := p.Start(ctx)
		return &known{started, described}, err
	}
	hurried, err := plugin.New(t.Context(), fault, source, options)
	testkit.Check(t, err)
	t.Cleanup(hurried.Close)
	return hurried
}

// known gives an instance's manifest without waiting for its process.
type known struct {
	plugin.Instance
	described []byte
}

func (k *known) Exchange(method plugin.Method, request plugin.Request) (plugin.Status, []byte, error) {
	if method == plugin.Describe {
		return plugin.Done, k.described, nil
	}
	return k.Instance.Exchange(method, request)
}
