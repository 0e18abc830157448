package archive_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/format/archive"
	"tensormorph/internal/format/numpy/ndarray/arraytest"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

func open(t *testing.T, file storage.File) *archive.Archive {
	t.Helper()
	opened, err := archive.Open(t.Context(), file)
	testkit.Check(t, err)
	testkit.Check(t, opened.SalvageAll(t.Context(), nil))
	return opened
}

func contentOf(t *testing.T, member *archive.Member) ([]byte, error) {
	spool := storage.NewSpool("")
	defer spool.Close()
	file, span, err := member.Data(t.Context(), spool)
	if err != nil {
		return nil, err
	}
	content := make([]byte, span.Length)
	return content, file.ReadAt(t.Context(), content, span.Offset)
}

func TestMembersAreWhatWasPacked(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		files := map[string][]byte{}
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 40_000), 1, 5).Draw(r, "sizes") {
			files[fmt.Sprint("folder/", i)] = arraytest.Noise(uint64(i), size)
		}
		data := arraytest.Zip(t, rapid.SampledFrom([]uint16{zip.Store, zip.Deflate}).Draw(r, "method"), files)
		if rapid.Bool().Draw(r, "cut") {
			data = data[:len(data)-1]
		}
		file := storage.NewMemoryFile("a.zip", data)
		if rapid.Bool().Draw(r, "remote") {
			file = arraytest.NewRemote("a.zip", data)
		}
		members := open(t, file).Members
		if len(members) != len(files) {
			r.Fatalf("%d members, want %d", len(members), len(files))
		}
		for _, member := range members {
			want := files[member.Name]
			if content, err := contentOf(t, member); err != nil || !bytes.Equal(content, want) {
				r.Fatalf("%s differs (%v)", member.Name, err)
			}
			if head, err := member.Head(t.Context(), 100); err != nil || !bytes.Equal(head, want[:min(len(want), 100)]) {
				r.Fatalf("the head of %s differs (%v)", member.Name, err)
			}
		}
	})
}

const (
	entryMagic                    = "PK\x01\x02"
	flagsAt, methodAt, checksumAt = 8, 10, 16
	packedAt, sizeAt, headerAt    = 20, 24, 42
)

func TestAWrongGuessStillReadsTheRightBytes(t *testing.T) {
	files := map[string][]byte{"a": arraytest.Noise(1, 200_000), "b": arraytest.Noise(2, 100_000)}
	data := arraytest.Zip(t, zip.Store, files)
	sound := open(t, arraytest.NewRemote("a.zip", data))
	if local := open(t, storage.NewMemoryFile("a.zip", data)); local.Identity() != sound.Identity() {
		t.Error("a download changes the identity, though the guesses were right")
	}
	// Without its flag, the descriptor is a gap that the directory does not tell of.
	data = slices.Clone(data)
	data[bytes.Index(data, []byte(entryMagic))+flagsAt] = 0
	remote := open(t, arraytest.NewRemote("a.zip", data))
	file, span, err := remote.Members[0].Data(t.Context(), nil)
	testkit.Check(t, err)
	testkit.Check(t, file.Fetch(t.Context(), span))
	if missing := file.Missing(span); missing != 0 {
		t.Errorf("%d bytes are missing after a fetch", missing)
	}
	testkit.Check(t, storage.Borrow(t.Context(), file, span, func(content []byte) error {
		if !bytes.Equal(content, files["a"]) {
			t.Error("the content differs")
		}
		return nil
	}))
	if local := open(t, storage.NewMemoryFile("a.zip", data)); local.Identity() == remote.Identity() {
		t.Error("offsets that mean different bytes share an identity")
	}
}

func TestADamagedMemberIsExplained(t *testing.T) {
	for phrase, change := range map[string]struct {
		at    int
		value uint16
	}{
		"encrypted":       {flagsAt, 1},
		"zip method 14":   {methodAt, 14},
		"checksum":        {checksumAt, 0},
		"overlaps":        {packedAt, 5000},
		"cannot hold":     {sizeAt + 2, 5000},
		"longer than its": {sizeAt, 10},
		"is unreadable":   {headerAt, 1},
	} {
		data := arraytest.Zip(t, zip.Deflate, map[string][]byte{"a": make([]byte, 1000), "b": []byte("whole")})
		binary.LittleEndian.PutUint16(data[bytes.Index(data, []byte(entryMagic))+change.at:], change.value)
		members := open(t, storage.NewMemoryFile("a.zip", data)).Members
		_, err := contentOf(t, members[0])
		testkit.WantError(t, err, "a.zip", phrase)
		if content, err := contentOf(t, members[1]); err != nil || string(content) != "whole" {
			t.Errorf("%s: the next member reads %q, %v", phrase, content, err)
		}
	}
}

func TestALongDirectoryTakesOneMoreRequest(t *testing.T) {
	files := map[string][]byte{}
	for i := range 70_000 { // more than the plain end record can count
		files[fmt.Sprint(i)] = nil
	}
	remote := arraytest.NewRemote("a.zip", arraytest.Zip(t, zip.Store, files))
	members := open(t, remote).Members
	if requests, _ := remote.Traffic(); len(members) != len(files) || requests != 2 {
		t.Errorf("%d members in %d requests", len(members), requests)
	}
}

func TestAnArchiveInsideIsNotTakenForTheDirectory(t *testing.T) {
	inner := arraytest.Zip(t, zip.Store, map[string][]byte{"inner": []byte("x")})
	data := arraytest.Zip(t, zip.Store, map[string][]byte{"outer": inner})
	opened := open(t, storage.NewMemoryFile("a.zip", data[:len(data)-30]))
	if !opened.CutOff || len(opened.Members) != 1 || opened.Members[0].Size() != int64(len(inner)) {
		t.Errorf("cut off: %v, with the members %v", opened.CutOff, opened.Members)
	}
}
