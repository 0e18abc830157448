package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/testkit"
)

func TestAnArchiveDependsOnNeitherOrderNorTimeZone(t *testing.T) {
	made := time.Date(2026, time.March, 4, 5, 6, 8, 0, time.UTC)
	members := []member{{path: "tmorph", content: []byte("program"), isExecutable: true}, {path: "sdk/a.md", content: []byte("text")}}
	first := archive{"top", made, members}
	second := archive{"top", made.In(time.FixedZone("", 9*3600)), []member{members[1], members[0]}}
	for format, pack := range map[string]func(archive) ([]byte, error){"tar.gz": archive.tarGzip, "zip": archive.zip} {
		a, err := pack(first)
		testkit.Check(t, err)
		if b, _ := pack(second); !bytes.Equal(a, b) {
			t.Errorf("the %s files differ", format)
		}
	}

	packed, _ := first.zip()
	unpacked, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	testkit.Check(t, err)
	info, err := fs.Stat(unpacked, "top/tmorph")
	testkit.Check(t, err)
	if text, _ := fs.ReadFile(unpacked, "top/sdk/a.md"); string(text) != "text" || info.Mode() != 0o755 || !info.ModTime().Equal(made) {
		t.Errorf("the zip file holds %q, and a program of mode %v and time %v", text, info.Mode(), info.ModTime())
	}
}

func TestTargetsAreChosenByName(t *testing.T) {
	chosen, err := chooseTargets("windows/arm64,linux-amd64-static")
	testkit.Check(t, err)
	if !slices.Equal(chosen, []target{{"linux", "amd64", true}, {"windows", "arm64", false}}) {
		t.Errorf("chose %v", chosen)
	}
	if _, err := chooseTargets("linux-amd64,plan9-386"); err == nil || !strings.Contains(err.Error(), "plan9-386") {
		t.Errorf("an unknown target gives %v", err)
	}
}

func TestAModuleGivesTheTermsAboveItsLinkedPackages(t *testing.T) {
	folder := testkit.Folder(t, map[string][]byte{
		"LICENSE.txt": []byte("own terms"), "NOTICE": []byte("own notice"), "license.go": []byte("package code"),
		"copied/LICENSE": []byte("terms of the copy"), "copied/linked/a.go": nil, "unlinked/LICENSE": []byte("other terms"),
	})
	found, err := termsOf(nil, linkedPackage{Dir: filepath.Join(folder, "copied", "linked"), Module: &module{Path: "m", Version: "v1", Dir: folder}})
	testkit.Check(t, err)
	if !slices.Equal(found, []terms{{"m v1", "own terms"}, {"m v1", "own notice"}, {"m v1, in copied", "terms of the copy"}}) {
		t.Errorf("found %q", found)
	}
}

func TestAMissingLicenceStopsTheRelease(t *testing.T) {
	folder := testkit.Folder(t, map[string][]byte{
		"bare/NOTICE":   []byte("no licence"),
		bundledLicences: []byte("== preact 1.0.0 ==\n\nterms\n\n== three 1.0.0 ==\n\nterms\n"),
		"package-lock.json": []byte(`{"packages": {"": {}, "node_modules/preact": {"version": "1.0.0"},
			"node_modules/three": {"version": "2.0.0"}, "node_modules/vitest": {"version": "1.0.0", "dev": true}}}`),
	})
	bare, ours := filepath.Join(folder, "bare"), &module{Path: "ours", Main: true}
	for want, linked := range map[string]linkedPackage{
		"m v1 has no licence":        {Dir: bare, Module: &module{Path: "m", Version: "v1", Dir: bare}},
		"holds no licence":           {ImportPath: "runtime"},
		"no licence for three 2.0.0": {ImportPath: "ours/web", Dir: folder, Module: ours},
		"licences are not found":     {ImportPath: "ours/web", Dir: bare, Module: ours},
	} {
		if _, err := termsOf(&toolchain{goRoot: bare}, linked); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATextIsGivenOnceForAllThatItCovers(t *testing.T) {
	written := sections([]terms{{"b", "shared\r\n"}, {"c", "alone"}, {"a", "shared\n"}, {"b", "shared\n"}})
	if strings.Count(written, "shared") != 1 || !strings.Contains(written, "=\na\nb\n=") || !strings.Contains(written, "alone") {
		t.Error(written)
	}
}
