package trust_test

import (
	"bytes"
	"crypto/ed25519"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/plugin/trust"
	"tensormorph/internal/testkit"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	testkit.Check(t, err)
	return content
}

func newKey(t *testing.T) (stem string, key ed25519.PublicKey) {
	stem = filepath.Join(t.TempDir(), "lab")
	key, err := trust.NewKey(stem)
	testkit.Check(t, err)
	return stem, key
}

func TestFingerprintIsThatOfOpenSSLsDER(t *testing.T) {
	key, err := trust.ReadPublic(testkit.InCheckout("testdata/plugins/native/witness.pub"))
	testkit.Check(t, err)
	if want := read(t, testkit.InCheckout("testdata/plugins/native/fingerprint")); trust.Fingerprint(key)+"\n" != string(want) {
		t.Errorf("got %s, want %s", trust.Fingerprint(key), want)
	}
}

func TestKeysGoToAndComeFromOpenSSL(t *testing.T) {
	openssl := func(args ...string) []byte {
		output, err := exec.Command("openssl", args...).Output()
		testkit.Check(t, err)
		return output
	}
	if version, _ := exec.Command("openssl", "version").Output(); !bytes.HasPrefix(version, []byte("OpenSSL")) {
		t.Skip("OpenSSL is not installed")
	}
	stem, _ := newKey(t)
	if derived := openssl("pkey", "-in", stem+".key", "-pubout"); !slices.Equal(strings.Fields(string(derived)), strings.Fields(string(read(t, stem+".pub")))) {
		t.Errorf("openssl derives another public key: %s", derived)
	}
	for phrase, options := range map[string][]string{
		"":               {"-algorithm", "ed25519"},
		"not an Ed25519": {"-algorithm", "x25519"},
		"is encrypted":   {"-algorithm", "ed25519", "-aes128", "-pass", "pass:example"},
	} {
		testkit.Write(t, stem+".pem", openssl(append([]string{"genpkey"}, options...)...))
		if _, err := trust.ReadPrivate(stem + ".pem"); phrase == "" {
			testkit.Check(t, err)
		} else {
			testkit.WantError(t, err, phrase)
		}
	}
}

func TestNewKeyIsPrivateAndOverwritesNothing(t *testing.T) {
	stem, public := newKey(t)
	if info, _ := os.Stat(stem + ".key"); runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
	_, err := trust.NewKey(stem)
	testkit.WantError(t, err, "lab.key", "never overwritten")
	private, err := trust.ReadPrivate(stem + ".key")
	if err != nil || !public.Equal(private.Public()) {
		t.Fatalf("the key has changed (%v)", err)
	}

	testkit.Check(t, os.Rename(stem+".key", stem+".away"))
	_, err = trust.NewKey(stem)
	testkit.WantError(t, err, "lab.pub", "never overwritten")
	if _, err := os.Stat(stem + ".key"); err == nil {
		t.Error("a private key is left beside another's public one")
	}
	_, err = trust.ReadPublic(stem + ".away")
	testkit.WantError(t, err, "this is a private key")
	_, err = trust.ReadPrivate(stem + ".pub")
	testkit.WantError(t, err, "cannot sign")
}

func TestRevokingByFingerprintNameOrFile(t *testing.T) {
	store := trust.Store{Folder: filepath.Join(t.TempDir(), "keys")}
	stem, key := newKey(t)
	_, other := newKey(t)
	fingerprint := trust.Fingerprint(key)
	testkit.WantError(t, store.Permit(fingerprint), "you do not trust", fingerprint)
	// This name must not shield the key whose fingerprint it is.
	testkit.Check(t, store.Trust(fingerprint, other))
	for _, which := range []string{fingerprint, "lab", stem + ".pub"} {
		testkit.Check(t, store.Trust("lab", key))
		_, err := store.Revoke(which)
		testkit.Check(t, err)
		testkit.WantError(t, store.Permit(fingerprint), "you have revoked")
		testkit.Check(t, store.Permit(trust.Fingerprint(other)))
	}
	keys, err := store.Keys()
	if want := (trust.Key{Name: "lab", Fingerprint: fingerprint, Revoked: true}); err != nil || len(keys) != 2 || keys[1] != want {
		t.Errorf("the keys are %v (%v)", keys, err)
	}

	_, err = store.Revoke("nobody")
	testkit.WantError(t, err, "no such key")
	testkit.Check(t, store.Trust("lab", other))
	_, err = store.Revoke("lab")
	testkit.WantError(t, err, "2 keys have this name")
	testkit.Check(t, store.Permit(trust.Fingerprint(other)))
}

func TestKeysCountOnlyInTheUsersOwnFolder(t *testing.T) {
	store := trust.Store{Folder: filepath.Join(t.TempDir(), "keys")}
	_, key := newKey(t)
	testkit.Check(t, store.Trust("lab", key))
	t.Chdir(store.Folder)
	testkit.WantError(t, trust.Store{}.Permit(trust.Fingerprint(key)), "you do not trust")
	if runtime.GOOS == "windows" {
		return
	}
	testkit.Check(t, os.Chmod(store.Folder, 0o777))
	testkit.WantError(t, store.Permit(trust.Fingerprint(key)), "other users can change")
	testkit.Check(t, os.Chmod(store.Folder, 0o700))
	if os.Chown(store.Folder, os.Getuid()+1, -1) == nil { // Only root may.
		testkit.WantError(t, store.Permit(trust.Fingerprint(key)), "other users can change")
	}
}
