//go:build unix

package native

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/plugin"
	"tensormorph/internal/testkit"
)

const witnessFile = "testdata/plugins/native/witness.tmplugin"

// hang starts a child, notes it, and then neither reads nor answers.
const hang = `sleep 60 & echo $! >> "$` + witnessVariable + `"; wait`

func TestTheVerifiedBytesAreThoseThatRun(t *testing.T) {
	u := newUser(t)
	installed := u.install()
	set := u.installed()
	set.Verify()
	testkit.Write(t, installed, []byte("#!/bin/sh\nexit 1\n"))
	t.Setenv(actVariable, `cat "$0" > "`+u.path("code")+`"; echo "$0" > "`+u.path("where")+`"`)
	testkit.Check(t, u.call(set.Named("witness")))
	if code, _ := os.ReadFile(u.path("code")); string(code) != string(fixture(t, "witness.sh")) {
		t.Errorf("it ran %q", code)
	}
	where, _ := os.ReadFile(u.path("where"))
	private := strings.TrimSpace(string(where))
	if runtime.GOOS == "linux" && os.WriteFile(private, []byte("#!/bin/sh\n"), 0o700) == nil {
		t.Errorf("%s can be overwritten", private)
	}
	set.Close()
	if _, err := os.Stat(private); err == nil {
		t.Errorf("%s is left", private)
	}
}

func TestCopyInAFolderIsPrivateAndRemoved(t *testing.T) {
	made, err := copyToFolder("sample", []byte("#!/bin/sh\necho ran\n"))
	testkit.Check(t, err)
	folder, _ := os.Stat(filepath.Dir(made.path))
	if output, err := exec.Command(made.path).Output(); string(output) != "ran\n" || folder.Mode().Perm() != 0o700 {
		t.Errorf("%q (%v), in a folder of %v", output, err, folder.Mode())
	}
	made.remove()
	if _, err := os.Stat(filepath.Dir(made.path)); err == nil {
		t.Error("the folder is left")
	}
}

func TestEnvironmentHoldsNoSecrets(t *testing.T) {
	u := newUser(t)
	for _, name := range []string{"HF_TOKEN", "AWS_SECRET_ACCESS_KEY", "TMORPH_CONFIG", "SSH_AUTH_SOCK", "HTTPS_PROXY", "UNHEARD_OF"} {
		t.Setenv(name, "withheld")
	}
	t.Setenv("CUDA_VISIBLE_DEVICES", "3")
	t.Setenv(actVariable, `{ env; echo "in $(pwd)."; } > "`+u.path("seen")+`"`)
	u.install()
	content, _ := os.ReadFile(u.path("seen"))
	seen := string(content)
	if strings.Contains(seen, "withheld") || !strings.Contains(seen, "CUDA_VISIBLE_DEVICES=3") || !strings.Contains(seen, "in /.") {
		t.Error("it saw a secret, or not its device, or was not at the root") // What it saw may be secret.
	}
}

func TestMisbehavingProgramIsEnded(t *testing.T) {
	for _, one := range []struct{ phrase, act string }{
		{"announced a reply of 4294967295 bytes", `printf '\0\0\0\0\377\377\377\377'; sleep 60`},
		{`exit status 3 after printing "no device"`, "echo no device >&2; exit 3"},
		{"another manifest than the one that was signed", `printf '\0\0\0\0\2\0\0\0{}'; sleep 60`},
	} {
		t.Run(one.phrase, func(t *testing.T) {
			u := newUser(t)
			t.Setenv(actVariable, one.act)
			_, err := plugin.Load(t.Context(), testkit.InCheckout(witnessFile), u.options())
			testkit.WantError(t, err, one.phrase)
			u.wantAllEnded(1)
		})
	}
}

func TestHungProgramIsEndedWithItsChildren(t *testing.T) {
	t.Setenv(actVariable, hang)
	for deadline := 200 * time.Millisecond; ; deadline *= 2 {
		u := newUser(t)
		options := u.options()
		options.Deadline = deadline
		_, err := plugin.Load(t.Context(), testkit.InCheckout(witnessFile), options)
		testkit.WantError(t, err, "did not answer describe within "+deadline.String())
		// On a busy machine the deadline may come before there is a child to end.
		if len(u.ran()) == 2 || deadline > time.Minute {
			u.wantAllEnded(2)
			return
		}
	}
}

func TestSignedManifestMustBeThePrograms(t *testing.T) {
	u := newUser(t)
	const reordered = `{"metrics": [{"state": 1, "id": "seen"}], "version": "1.0", "name": "witness", "abi": "tm-plugin/1"}`
	add := func(manifest string) error {
		signed, err := Sign(fixtureKey(), []byte(manifest), []Build{{Platform, fixture(t, "witness.sh")}})
		testkit.Check(t, err)
		return u.add(signed)
	}
	testkit.WantError(t, add(strings.Replace(reordered, "1.0", "1.1", 1)), "another manifest")
	testkit.Check(t, add(reordered))
}

func TestHungProgramEndsWhenItsHostIsKilled(t *testing.T) {
	const hostVariable = "TMORPH_TEST_HOST_OF"
	if folder := os.Getenv(hostVariable); folder != "" {
		host := userIn(t, folder)
		t.Fatal(host.call(host.installed().Named("witness")))
	}
	u := newUser(t)
	u.install()
	host := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	host.Env = append(os.Environ(), hostVariable+"="+u.folder, actVariable+"="+hang, "TMPDIR="+u.folder)
	testkit.Check(t, host.Start())
	soon(func() bool { return len(u.ran()) == 2 })
	testkit.Check(t, host.Process.Kill())
	_ = host.Wait()
	u.wantAllEnded(2)
}
