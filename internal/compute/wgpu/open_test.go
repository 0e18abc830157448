//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/fault"
)

func TestAChosenLibraryThatWillNotDoIsExplained(t *testing.T) {
	folder := t.TempDir()
	text := filepath.Join(folder, "notes.txt")
	if err := os.WriteFile(text, []byte("no library"), 0o600); err != nil {
		t.Fatal(err)
	}
	for chosen, want := range map[string]string{
		folder: "there is no " + filepath.Join(folder, libraryFile()),
		text:   text + " cannot be loaded",
	} {
		t.Setenv(LibraryVariable, chosen)
		_, err := Open()
		explained, ok := errors.AsType[*fault.Error](err)
		if !ok || !strings.HasPrefix(explained.Cause, want) || !strings.Contains(explained.Cure, LibraryVariable) {
			t.Errorf("got %v, want %q and a cure", err, want)
		}
	}
}

func TestTheWorkingFolderIsNeverSearched(t *testing.T) {
	for _, prefix := range []string{"", ".", "env"} {
		t.Setenv("CONDA_PREFIX", prefix)
		if folders := usualFolders(); slices.ContainsFunc(folders, func(f string) bool { return !filepath.IsAbs(f) }) {
			t.Errorf("with CONDA_PREFIX=%s: %v", prefix, folders)
		}
	}
	prefix := t.TempDir()
	t.Setenv("CONDA_PREFIX", prefix)
	if folders := usualFolders(); !slices.ContainsFunc(folders, func(f string) bool { return strings.HasPrefix(f, prefix) }) {
		t.Errorf("%v leaves out %s", folders, prefix)
	}
}

func TestOnlyOneMajorVersionIsTaken(t *testing.T) {
	if version, err := checkVersion("lib", 0x1b000400); version != "27.0.4" || err != nil {
		t.Errorf("got %q, %v", version, err)
	}
	for packed, want := range map[uint32]string{0: "without its version", 0x19000202: "25.0.2", 0x1d000000: "29.0.0"} {
		if _, err := checkVersion("lib", packed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%#x: got %v, want %q", packed, err, want)
		}
	}
}

func TestTheBestAdapterComesFirst(t *testing.T) {
	want := []adapter{
		{kind: adapterDiscrete, backend: backendVulkan},
		{kind: adapterDiscrete, backend: backendDirect3D12},
		{kind: adapterIntegrated, backend: backendVulkan},
		{kind: adapterUnknown, backend: backendVulkan},
		{kind: adapterSoftware, backend: backendVulkan},
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, betterFirst); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAMacIsListedAsMetal(t *testing.T) {
	offered := limits{bufferSize: 8 << 30, storageBindingSize: 1<<32 - 1}
	info := adapter{name: "Apple M3", kind: adapterIntegrated, backend: backendMetal, limits: offered}.describe("27.0.4")
	if info.Driver != "Metal, wgpu-native 27.0.4" || info.Software || info.Memory != 4<<30 || info.LargestBuffer != 1<<32-16 {
		t.Errorf("got %+v", info)
	}
}
