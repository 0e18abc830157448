package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

// Set is the plugins that were installed when it was opened. A nil Set has none.
type Set struct {
	folder  string
	options Options
	plugins []*Plugin
	checks  []func() (Source, error)
}

// record lies beside an installed file, so that a start need neither run that nor read it.
type record struct {
	Hash     string          `json:"sha256"`
	Native   bool            `json:"native,omitempty"`
	Signer   string          `json:"signer,omitempty"`
	Manifest json.RawMessage `json:"manifest"`
}

const recordSuffix = ".json"

// OpenSet reads the records in a folder. A plugin whose record is damaged is in the set, stopped and without traits.
func OpenSet(folder string, options Options) *Set {
	s := &Set{folder: folder, options: options}
	entries, _ := os.ReadDir(folder) // without the folder, none is installed
	for _, entry := range entries {
		if name, isRecord := strings.CutSuffix(entry.Name(), recordSuffix); isRecord && namePattern().MatchString(name) {
			s.plugins = append(s.plugins, s.open(name))
		}
	}
	slices.SortFunc(s.plugins, func(a, b *Plugin) int { return strings.Compare(a.Manifest.Name, b.Manifest.Name) })
	return s
}

// SetOf holds plugins that are not installed anywhere.
func SetOf(plugins ...*Plugin) *Set { return &Set{plugins: plugins} }

func (s *Set) open(name string) *Plugin {
	kept, manifest, err := s.readRecord(name)
	p := newPlugin(subjectOf(name), Source{Hash: kept.Hash, Native: kept.Native, Signer: kept.Signer}, s.options)
	if err != nil {
		p.Manifest.Name = name
		_ = p.stop(fault.New("", "its record cannot be used: %s", fault.From(err).Cause).WithCure(reinstall, name))
		return p
	}
	p.Manifest = manifest
	check := sync.OnceValues(func() (Source, error) {
		source, err := s.readInstalled(name, kept)
		if err != nil {
			return source, p.stop(err)
		}
		return source, nil
	})
	p.Start = func(ctx context.Context) (Instance, error) {
		source, err := check()
		if err != nil {
			return nil, err
		}
		return source.Start(ctx)
	}
	p.Program = func() (Program, error) {
		source, err := check()
		switch {
		case err != nil:
			return nil, err
		case source.Program == nil:
			return nil, p.Stop("its record has a trait that only a signed native plugin can have")
		}
		return source.Program()
	}
	s.checks = append(s.checks, check)
	return p
}

const reinstall = "add it again from a copy that you trust, or run `tmorph plugin remove %s`"

func (s *Set) readRecord(name string) (kept record, manifest Manifest, err error) {
	data, err := storage.Limit{Of: "a plugin's record", Bytes: MostFile}.ReadPath(s.recordPath(name))
	if err != nil {
		return record{}, manifest, err
	}
	if json.Unmarshal(data, &kept) != nil || len(kept.Hash) != len(hashOf(nil)) || strings.Trim(kept.Hash, "0123456789abcdef") != "" {
		return record{}, manifest, errors.New("it is damaged")
	}
	if manifest, err = parseManifest(kept.Manifest); err == nil && manifest.Name != name {
		err = errors.New("it is that of " + manifest.Name)
	}
	return kept, manifest, err
}

// readInstalled gives the source the very bytes that it has checked.
func (s *Set) readInstalled(name string, kept record) (Source, error) {
	path := s.filePath(name, kept)
	content, err := readPlugin(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Source{}, fault.New("", "its file is gone").WithCure("restart tmorph if you have replaced or removed it, or else add it again")
	case err != nil:
		return Source{}, fault.New("", "its file cannot be read: %s", fault.From(err).Cause).WithCure(reinstall, name)
	case hashOf(content) != kept.Hash:
		return Source{}, fault.New("", "its file was altered after it was added").WithCure(reinstall, name)
	}
	return s.options.sourceOf(path, content)
}

func (s *Set) recordPath(name string) string { return filepath.Join(s.folder, name+recordSuffix) }

// filePath has the hash in it, so that writing the record alone replaces one version by another.
func (s *Set) filePath(name string, kept record) string {
	suffix := ".wasm"
	if kept.Native {
		suffix = ".native"
	}
	return filepath.Join(s.folder, name+"."+kept.Hash[:12]+suffix)
}

// Plugins are in the order of their names, and include those that are stopped.
func (s *Set) Plugins() []*Plugin {
	if s == nil {
		return nil
	}
	return s.plugins
}

// Named returns nil if there is none.
func (s *Set) Named(name string) *Plugin {
	for _, p := range s.Plugins() {
		if p.Manifest.Name == name {
			return p
		}
	}
	return nil
}

// Verify stops now what a first call would: plugins that were altered, or whose signer is not trusted. It runs none.
func (s *Set) Verify() {
	for _, check := range s.checks {
		_, _ = check() // it is the plugin's Problem
	}
	for _, p := range s.plugins {
		p.stopIfRevoked()
	}
}

// Close ends all instances.
func (s *Set) Close() {
	for _, p := range s.Plugins() {
		p.Close()
	}
}
