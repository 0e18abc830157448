package numpy

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/format/numpy/ndarray/arraytest"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func fixture(t *testing.T, name string) storage.File {
	return storage.NewMemoryFile("folder/"+name, arraytest.Fixture(t, name))
}

func npy(text string, data []byte) []byte {
	file := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	return append(append(file, text...), data...)
}

func TestArraysAreThoseThatNumPyLoads(t *testing.T) {
	for name, want := range arraytest.Expected(t) {
		t.Run(name, func(t *testing.T) {
			data := arraytest.Fixture(t, name)
			if !Container.Recognise(data[:min(len(data), format.HeadSize)]) {
				t.Error("not recognised")
			}
			contents := arraytest.Open(t, Container, fixture(t, name))
			arraytest.Compare(t, contents, want)
			if len(contents.Findings) > 0 {
				t.Error(contents.Findings[0].Fault)
			}
		})
	}
}

func TestRegionsEqualTheWhole(t *testing.T) {
	arraytest.CheckRegions(t, arraytest.Open(t, Container, fixture(t, "stored.npz")))
	arraytest.CheckRegions(t, arraytest.Open(t, Container, fixture(t, "deflated.npz")))
}

func TestMembersShareAnIndexAndNoIdentity(t *testing.T) {
	sources, keys := map[string]bool{}, map[string]string{}
	for _, named := range arraytest.Open(t, Container, fixture(t, "deflated.npz")).Tensors {
		if identity := named.Tensor.Identity(); tensor.WhyUnreadable(named.Tensor) == nil {
			if other, taken := keys[identity.Key]; taken {
				t.Errorf("%s has the identity of %s", named.Name, other)
			}
			sources[identity.Source], keys[identity.Key] = true, named.Name
		}
	}
	if len(sources) != 1 {
		t.Errorf("%d sources", len(sources))
	}
}

func TestWhatIsNotDecodedSaysWhy(t *testing.T) {
	contents := arraytest.Open(t, Container, fixture(t, "stored.npz"))
	for name, reason := range map[string]string{"objects": "Python objects", "records": "structured", "text": "text", "dates": "dates"} {
		testkit.WantError(t, tensor.WhyUnreadable(arraytest.Find(t, contents, name).Tensor), reason)
	}
}

func TestOlderWritersHeaders(t *testing.T) {
	file := storage.NewMemoryFile("old.npy", npy(`{"shape":(2L,),"fortran_order":False,"descr":"|u1"}`, []byte{7, 9}))
	arraytest.Compare(t, arraytest.Open(t, Container, file), map[string]arraytest.Array{"old": {Shape: tensor.Shape{2}, Values: []float64{7, 9}}})
}

func TestBadFilesAreExplained(t *testing.T) {
	withShape := func(shape string) string {
		return string(npy("{'descr': '<f4', 'fortran_order': False, 'shape': "+shape+"}", nil))
	}
	for data, phrase := range map[string]string{
		"":                                      "empty",
		"some text":                             "not a NumPy file",
		magic + "\x01":                          "cut off inside its header",
		magic + "\x01\x00\xff\x00{'descr'":      "cut off inside its header",
		magic + "\x04\x00\x00\x00\x00\x00":      "version 4",
		magic + "\x02\x00\xff\xff\xff\xff":      "limit of 1.0 MiB",
		withShape("(-1,)"):                      "impossible shape",
		withShape("(99999999999, 99999999999)"): "impossible shape",
		string(arraytest.Zip(t, zip.Store, map[string][]byte{"a.txt": nil})): "without any .npy",
		string(arraytest.Fixture(t, "stored.npz")[:100]):                     "cut off before its zip directory",
	} {
		_, err := arraytest.Read(t, Container, storage.NewMemoryFile("bad.npy", []byte(data)))
		testkit.WantError(t, err, "bad.npy", phrase)
	}
}

func TestDamageCostsOneArray(t *testing.T) {
	whole := arraytest.Fixture(t, "version1.npy")
	files := map[string][]byte{"a.npy": whole[:len(whole)-1], "b.npy": []byte("no array at all"), "c.npy": whole, "._c.npy": nil}
	contents := arraytest.Open(t, Container, storage.NewMemoryFile("a.npz", arraytest.Zip(t, zip.Deflate, files)))
	arraytest.CompareOne(t, arraytest.Find(t, contents, "c"), arraytest.Expected(t)["version1.npy"]["version1"])
	if len(contents.Tensors) != 3 || len(contents.Findings) != 1 || contents.Findings[0].Severity != format.Damage {
		t.Fatalf("%+v", contents)
	}
	testkit.WantError(t, contents.Findings[0].Fault, `"a" is cut off after 95 of its 96 bytes`, "2 tensors")
}

func TestACutOffArchiveKeepsItsWholeArrays(t *testing.T) {
	for _, name := range []string{"stored.npz", "deflated.npz"} {
		data := arraytest.Fixture(t, name)
		contents := arraytest.Open(t, Container, storage.NewMemoryFile(name, data[:len(data)/3]))
		testkit.WantError(t, contents.Findings[0].Fault, "cut off", fmt.Sprint("first ", len(contents.Tensors)))
		for _, named := range contents.Tensors {
			arraytest.CompareOne(t, named, arraytest.Expected(t)[name][named.Name])
		}
	}
}

func largeArchive(t *testing.T, method uint16, arrays int) *arraytest.Remote {
	files := map[string][]byte{}
	for i := range arrays {
		files[fmt.Sprint(i, extension)] = npy("{'descr': '<f4', 'fortran_order': False, 'shape': (25000,)}", arraytest.Noise(1, 100_000))
	}
	return arraytest.NewRemote("remote.npz", arraytest.Zip(t, method, files))
}

func TestARemoteArchiveCostsOneSmallRequestForEachArray(t *testing.T) {
	const arrays = 20
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		remote := largeArchive(t, method, arrays)
		contents := arraytest.Open(t, Container, remote)
		if requests, bytes := remote.Traffic(); requests > arrays+2 || bytes > 65<<10+arrays*4<<10 {
			t.Errorf("method %d: %d requests for %d bytes", method, requests, bytes)
		}
		values := contents.Tensors[3].Tensor
		before := values.Cost().Remote
		testkit.Check(t, values.Fetch(t.Context()))
		if before == 0 || values.Cost().Remote != 0 {
			t.Errorf("method %d: %d bytes are remote before a fetch, and %d after", method, before, values.Cost().Remote)
		}
	}
}

func TestAnOutageIsNoDamage(t *testing.T) {
	remote := largeArchive(t, zip.Store, 5)
	remote.Outage, remote.Allowed = errors.New("no network"), 4
	if _, err := arraytest.Read(t, Container, remote); err == nil || !strings.Contains(err.Error(), "no network") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	var seeds [][]byte
	for _, name := range []string{"version1.npy", "version2.npy", "unicode_fields.npy"} {
		seeds = append(seeds, arraytest.Fixture(f, name))
	}
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		archive := arraytest.Zip(f, method, map[string][]byte{"a.npy": seeds[0], "b.npy": seeds[1]})
		seeds = append(seeds, archive, archive[:len(archive)-1])
	}
	arraytest.Fuzz(f, Container, seeds...)
}
