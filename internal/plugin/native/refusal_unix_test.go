//go:build unix

package native

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/testkit"
)

// altered still runs, and leaves its sign, if anything lets it.
func altered(file []byte) []byte { return bytes.ReplaceAll(file, []byte("-eq 8"), []byte("-ge 8")) }

func TestRefusedFilesNeverRun(t *testing.T) {
	sound, script, manifest := fixture(t, "witness.tmplugin"), fixture(t, "witness.sh"), string(fixture(t, "witness.json"))
	sign := func(key ed25519.PrivateKey, manifest, platform string) []byte {
		signed, err := Sign(key, []byte(manifest), []Build{{platform, script}})
		testkit.Check(t, err)
		return signed
	}
	stranger := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	borrowedKey := sign(stranger, manifest, Platform)
	copy(borrowedKey[len(firstLine):], fixtureKey().Public().(ed25519.PublicKey))

	u := newUser(t)
	refuse := func(phrase string, file []byte) {
		t.Helper()
		testkit.WantError(t, u.add(file), "given: ", phrase)
		_, err := plugin.Load(t.Context(), u.path("given"), u.options())
		testkit.WantError(t, err, phrase)
		if fault.From(err).Cure == "" || len(u.installed().Plugins()) > 0 {
			t.Errorf("%v has no cure, or was installed", err)
		}
		u.wantNothingRan()
	}
	refuse("a program with no signature", script)
	refuse("GOOS=wasip1", script) // which its author most likely forgot
	refuse("neither WebAssembly nor a signed plugin", nil)
	refuse("which you do not trust", sign(stranger, manifest, Platform))
	refuse("built for windows/arm64, and this machine is "+Platform, sign(fixtureKey(), manifest, "windows/arm64"))
	refuse("made for tm-plugin/2", sign(fixtureKey(), strings.Replace(manifest, "/1", "/2", 1), Platform))
	refuse("that of a built-in backend", sign(fixtureKey(), strings.Replace(manifest, `"witness"`, `"cuda", "backend": {}`, 1), Platform))
	refuse("in a form that this tmorph does not know", bytes.Replace(sound, []byte("file 1"), []byte("file 2"), 1))
	refuse("altered after it was signed", altered(sound))
	refuse("altered after it was signed", bytes.Replace(sound, []byte(`"1.0"`), []byte(`"2.0"`), 1))
	refuse("altered after it was signed", borrowedKey)
	refuse("cut short", sound[:40])
	u.revoke()
	refuse("which you have revoked", sound)
}

func TestInstalledPluginIsVerifiedAgain(t *testing.T) {
	sound := fixture(t, "witness.tmplugin")
	for phrase, spoil := range map[string]func(u user, installed string){
		"which you have revoked":     func(u user, _ string) { u.revoke() },
		"which you do not trust":     func(u user, _ string) { testkit.Check(u, os.RemoveAll(u.keys.Folder)) },
		"altered after it was added": func(u user, installed string) { testkit.Write(u, installed, altered(sound)) },
		// The record's hash is mended too, which leaves only the signature to tell.
		"altered after it was signed": func(u user, installed string) {
			before, after := fmt.Sprintf("%x", sha256.Sum256(sound)), fmt.Sprintf("%x", sha256.Sum256(altered(sound)))
			record, err := os.ReadFile(u.path("plugins/witness.json"))
			testkit.Check(u, err)
			testkit.Write(u, u.path("plugins/witness.json"), bytes.Replace(record, []byte(before), []byte(after), 1))
			testkit.Write(u, strings.Replace(installed, before[:12], after[:12], 1), altered(sound))
		},
	} {
		t.Run(phrase, func(t *testing.T) {
			u := newUser(t)
			spoil(u, u.install())
			witness := u.installed().Named("witness")
			testkit.WantError(t, u.call(witness), phrase)
			testkit.WantError(t, witness.Problem(), "plugin witness: ", phrase)
			u.wantNothingRan()
		})
	}
}

func TestRevokingReachesAProgramThatIsRunning(t *testing.T) {
	for name, next := range map[string]func(u user, set *plugin.Set){
		"a call":   func(u user, set *plugin.Set) { _ = u.call(set.Named("witness")) },
		"the list": func(_ user, set *plugin.Set) { set.Verify() },
		"a start": func(u user, set *plugin.Set) {
			session := set.Named("witness").Session()
			defer session.Close()
			_ = session.Call(u.Context(), plugin.Describe, nil, func([]byte) error { return nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.install()
			t.Setenv(actVariable, `echo asked >> "`+u.path("calls")+`"`)
			set := u.installed()
			testkit.Check(t, u.call(set.Named("witness")))
			u.revoke()
			next(u, set)
			testkit.WantError(t, set.Named("witness").Problem(), "you have revoked", "get a copy")
			u.wantAllEnded(1)
			if calls, _ := os.ReadFile(u.path("calls")); string(calls) != "asked\n" {
				t.Errorf("it was %q", calls)
			}
		})
	}
}
