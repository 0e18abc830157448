package native

import (
	"context"
	"encoding/json"
	"os/exec"
	"reflect"
	"slices"
	"sync"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/trust"
)

// Opener is plugin.Options.Native for a user's keys. It runs nothing, and refuses a backend that would pass for a
// built-in one.
func Opener(keys trust.Store, builtInBackends ...string) func(path string, file []byte) (plugin.Source, error) {
	return func(path string, file []byte) (plugin.Source, error) {
		p, err := open(keys, file)
		if err == nil && p.manifest.Backend != nil && slices.Contains(builtInBackends, p.manifest.Name) {
			err = fault.New("", "its name %s is that of a built-in backend", p.manifest.Name).WithCure("its author must give it another")
		}
		if err != nil {
			why := *fault.From(err)
			why.Subject = path
			return plugin.Source{}, &why
		}
		return plugin.Source{Signer: p.signer, Start: p.start, Program: func() (plugin.Program, error) { return p, nil }}, nil
	}
}

// open reads nothing of a file's contents before it knows that a trusted key has signed them.
func open(keys trust.Store, file []byte) (*program, error) {
	signer, body, err := verify(file)
	if err != nil {
		return nil, err
	}
	if err := keys.Permit(signer); err != nil {
		return nil, err
	}
	manifest, builds, err := unpack(body)
	if err != nil {
		return nil, err
	}
	code, err := codeForHere(builds)
	if err != nil {
		return nil, err
	}
	return &program{keys: keys, signer: signer, manifest: manifest, file: file, code: code}, nil
}

// instance is a process that is asked nothing once its signer is revoked.
type instance struct {
	plugin.Instance
	program *program
	end     func()
}

func (p *program) start(context.Context) (plugin.Instance, error) {
	var started plugin.Instance
	end, err := p.Run(func(command *exec.Cmd) (err error) {
		started, err = plugin.StartProcess(command)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &instance{started, p, sync.OnceFunc(end)}, nil
}

func (i *instance) Exchange(method plugin.Method, request plugin.Request) (plugin.Status, []byte, error) {
	if err := i.program.Permit(); err != nil {
		return 0, nil, err
	}
	status, reply, err := i.Instance.Exchange(method, request)
	if err == nil && method == plugin.Describe && status == plugin.Done && !describes(reply, i.program.manifest) {
		err = fault.New("", "its program gives another manifest than the one that was signed").
			WithCure("its author must print the manifest again, and sign that")
	}
	return status, reply, err
}

func (i *instance) Close() {
	i.Instance.Close()
	i.end()
}

// describes compares what two manifests mean, whatever their spacing and their order of keys.
func describes(reply []byte, signed plugin.Manifest) bool {
	meaningOf := func(manifest plugin.Manifest) (meaning any) {
		encoded, _ := json.Marshal(manifest) // It was read from JSON.
		_ = json.Unmarshal(encoded, &meaning)
		return meaning
	}
	given, err := plugin.ParseManifest(reply)
	return err == nil && reflect.DeepEqual(meaningOf(given), meaningOf(signed))
}
