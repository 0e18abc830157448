package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// Add installs a copy of a file for the sets that are opened later, in place of any plugin of the same name, which it
// also returns.
func (s *Set) Add(ctx context.Context, path string) (added, replaced *Plugin, err error) {
	content, err := readPlugin(path)
	if err != nil {
		return nil, nil, err
	}
	quiet := s.options
	quiet.Notify = nil // what goes wrong is returned
	if added, err = quiet.load(ctx, path, content); err != nil {
		return nil, nil, err
	}
	defer added.Close()
	if err := s.refuseClash(path, added); err != nil {
		return nil, nil, err
	}
	if err := s.write(added, content); err != nil {
		return nil, nil, storage.Explain(s.folder, err)
	}
	return added, s.Named(added.Manifest.Name), nil
}

func (s *Set) refuseClash(path string, added *Plugin) error {
	for _, other := range s.plugins {
		name := other.Manifest.Name
		if name == added.Manifest.Name {
			if why := whyNotReplace(other, added); why != "" {
				return fault.New(path, "a plugin called %s is installed, and %s", name, why).
					WithCure("to exchange them, first run `tmorph plugin remove %s`", name)
			}
			continue
		}
		for _, id := range added.Manifest.IDs() {
			if slices.Contains(other.Manifest.IDs(), id) {
				return fault.New(path, "the id %s is taken by the plugin %s", id, name).
					WithCure("give it another, or first run `tmorph plugin remove %s`", name)
			}
		}
	}
	return nil
}

// whyNotReplace is empty if added is a later build of the same plugin, as far as one can tell.
func whyNotReplace(installed, added *Plugin) string {
	older, newer := &installed.Manifest, &added.Manifest
	sharesTrait := slices.ContainsFunc(older.Traits(), func(trait string) bool { return slices.Contains(newer.Traits(), trait) })
	switch {
	case older.Version == "": // its record is damaged
		return ""
	case added.Native && !installed.Native:
		return "it is sandboxed, which this one is not"
	case added.Native && added.Signer != installed.Signer:
		return "it was signed by " + installed.Signer
	case !sharesTrait:
		return "it is of another kind (" + strings.Join(older.Traits(), ", ") + ")"
	case isLater(older.Version, newer.Version):
		return "its version " + older.Version + " is later than " + newer.Version
	}
	return ""
}

// isLater compares the numbers of two versions, and leaves out what follows them, such as -rc1.
func isLater(a, b string) bool {
	numbers := func(version string) string {
		version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "-")
		return version
	}
	return text.CompareNaturally(numbers(a), numbers(b)) > 0
}

func (s *Set) write(p *Plugin, content []byte) error {
	manifest, err := json.Marshal(p.Manifest)
	if err != nil {
		return err
	}
	kept := record{Hash: p.Hash, Native: p.Native, Signer: p.Signer, Manifest: manifest}
	data, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	name := p.Manifest.Name
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return err
	}
	if err := storage.WritePrivate(s.filePath(name, kept), content); err != nil {
		return err
	}
	if err := storage.WritePrivate(s.recordPath(name), append(data, '\n')); err != nil {
		return err
	}
	return s.removeFiles(name, s.recordPath(name), s.filePath(name, kept))
}

// Remove uninstalls a plugin for the sets that are opened later.
func (s *Set) Remove(name string) (*Plugin, error) {
	p := s.Named(name)
	if p == nil {
		return nil, fault.New(name, "no plugin of this name is installed").WithCure("see `tmorph plugin list`")
	}
	// The record goes first, since files without one are no plugin.
	if err := errors.Join(os.Remove(s.recordPath(name)), s.removeFiles(name)); err != nil {
		return nil, storage.Explain(s.folder, err)
	}
	return p, nil
}

func (s *Set) removeFiles(name string, except ...string) error {
	entries, err := os.ReadDir(s.folder)
	for _, entry := range entries {
		path := filepath.Join(s.folder, entry.Name())
		isOurs, _ := filepath.Match(name+".????????????.*", entry.Name())
		if isOurs && !slices.Contains(except, path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
