package trust

import (
	"crypto/ed25519"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const (
	trustedSuffix = ".trusted"
	revokedSuffix = ".revoked"
)

// Store is a folder with a file for each key, named by its fingerprint and its standing. Revoking is thus one rename,
// which every running program sees at its next look. The zero Store trusts nobody.
type Store struct{ Folder string }

// Key is one that the user has trusted.
type Key struct {
	// Name is only the user's reminder, and need not be unique.
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
	Revoked     bool   `json:"revoked"`
}

func (s Store) path(fingerprint, suffix string) string {
	return filepath.Join(s.Folder, fingerprint+suffix)
}

// open refuses a folder where others could plant a key, as they can if settings fall back to the temporary folder.
func (s Store) open() (*os.Root, error) {
	folder, err := os.OpenRoot(s.Folder)
	if err != nil {
		return nil, err
	}
	if info, err := folder.Stat("."); err != nil || !isOwn(info) {
		_ = folder.Close()
		return nil, fault.New("", "other users can change the keys in %s, so none is trusted", s.Folder).
			WithCure("delete that folder, or set TMORPH_CONFIG to one of your own, and trust the key again")
	}
	return folder, nil
}

// Permit is nil if the key is trusted at this moment. It is cheap enough to ask before every call of a plugin.
func (s Store) Permit(fingerprint string) error {
	folder, err := s.open()
	if s.Folder == "" || errors.Is(err, fs.ErrNotExist) {
		return untrusted(fingerprint)
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	if _, err := folder.Stat(fingerprint + trustedSuffix); err == nil {
		return nil
	}
	if _, err := folder.Stat(fingerprint + revokedSuffix); err != nil {
		return untrusted(fingerprint)
	}
	return fault.New("", "it is signed by the key %s, which you have revoked", fingerprint).
		WithCure("get a copy that is signed by a key that you trust, or remove it")
}

func untrusted(fingerprint string) error {
	return fault.New("", "it is a native program signed by the key %s, which you do not trust", fingerprint).
		WithCure("if you trust its author with all of your files, get their public key from them and run `tmorph plugin trust KEY.pub`")
}

// Trust lets a key's plugins run, even if it was revoked before.
func (s Store) Trust(name string, key ed25519.PublicKey) error {
	if s.Folder == "" {
		return fault.New("", "there is no folder for settings").WithCure("set TMORPH_CONFIG")
	}
	if err := os.MkdirAll(s.Folder, 0o700); err != nil {
		return storage.Explain(s.Folder, err)
	}
	// PEM allows text before the key.
	content, fingerprint := append([]byte(text.Printable(name)+"\n"), publicPEM(key)...), Fingerprint(key)
	if err := storage.WriteAtomic(s.path(fingerprint, trustedSuffix), content); err != nil {
		return storage.Explain(s.Folder, err)
	}
	if err := os.Remove(s.path(fingerprint, revokedSuffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return storage.Explain(s.Folder, err)
	}
	return s.Permit(fingerprint) // which tells if the folder is not the user's own
}

// Keys lists the trusted keys and the revoked ones, by name.
func (s Store) Keys() ([]Key, error) {
	entries, err := os.ReadDir(s.Folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, storage.Explain(s.Folder, err)
	}
	keys := []Key{}
	for _, entry := range entries {
		suffix := filepath.Ext(entry.Name())
		key := Key{Fingerprint: strings.TrimSuffix(entry.Name(), suffix), Revoked: suffix == revokedSuffix}
		if suffix != trustedSuffix && (!key.Revoked || s.Permit(key.Fingerprint) == nil) {
			continue
		}
		content, _ := os.ReadFile(s.path(key.Fingerprint, suffix)) // Without its name, it can still be revoked.
		name, _, _ := strings.Cut(string(content), "\n")
		key.Name = text.Printable(name)
		keys = append(keys, key)
	}
	slices.SortStableFunc(keys, func(a, b Key) int { return strings.Compare(a.Name, b.Name) })
	return keys, nil
}

// Revoke withdraws the trust in the key with a given fingerprint, name or public file.
func (s Store) Revoke(which string) (Key, error) {
	key, err := s.find(which)
	if err != nil || key.Revoked {
		return key, err
	}
	if err := os.Rename(s.path(key.Fingerprint, trustedSuffix), s.path(key.Fingerprint, revokedSuffix)); err != nil {
		return Key{}, storage.Explain(s.Folder, err)
	}
	key.Revoked = true
	return key, nil
}

func (s Store) find(which string) (Key, error) {
	const cure = "give a fingerprint that `tmorph plugin trust` lists"
	keys, err := s.Keys()
	if err != nil {
		return Key{}, err
	}
	// A fingerprint comes first, since a key's name is that of a file which somebody else may have chosen.
	found := matching(keys, func(key Key) bool { return strings.EqualFold(key.Fingerprint, which) })
	if len(found) == 0 {
		found = matching(keys, func(key Key) bool { return key.Name == which })
	}
	if len(found) == 0 {
		public, err := ReadPublic(which)
		found = matching(keys, func(key Key) bool { return err == nil && key.Fingerprint == Fingerprint(public) })
	}
	switch len(found) {
	case 0:
		return Key{}, fault.New(which, "you trust no such key").WithCure(cure)
	case 1:
		return found[0], nil
	}
	return Key{}, fault.New(which, "%d keys have this name, so none was revoked", len(found)).WithCure(cure)
}

func matching(keys []Key, matches func(Key) bool) []Key {
	return slices.DeleteFunc(slices.Clone(keys), func(key Key) bool { return !matches(key) })
}
