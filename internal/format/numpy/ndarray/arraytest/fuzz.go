package arraytest

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

// Fuzz reads whatever the fuzzer makes of the seeds. So that a change gets past an archive's checksums and offsets,
// an input is a file, and perhaps new content for the first member of that file.
func Fuzz(f *testing.F, container format.Container, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed, []byte{})
		if members := membersOf(seed); len(members) > 0 {
			f.Add(seed, members[0].content)
		}
	}
	f.Fuzz(func(t *testing.T, data, firstMember []byte) {
		if len(firstMember) > 0 {
			data = withFirstMember(t, data, firstMember)
		}
		fuzzkit.LimitMemory(t, len(data))
		container.Recognise(data[:min(len(data), format.HeadSize)])
		contents, err := Read(t, container, storage.NewMemoryFile("fuzzed", data))
		if fuzzkit.Refused(t, err) {
			return
		}
		seen := map[string]bool{}
		for _, named := range contents.Tensors {
			if seen[named.Name] || named.Name == "" {
				t.Fatalf("%q is listed twice, or unnamed", named.Name)
			}
			seen[named.Name] = true
			fuzzkit.ReadEnds(t, named.Tensor)
		}
	})
}

type member struct {
	name    string
	content []byte
}

// membersOf gives as much as the standard library can read.
func membersOf(archive []byte) (members []member) {
	const largest = 64 << 10
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil
	}
	for _, file := range reader.File {
		if opened, err := file.Open(); err == nil {
			content, _ := io.ReadAll(io.LimitReader(opened, largest))
			members = append(members, member{file.Name, content})
		}
	}
	return members
}

// withFirstMember leaves a file that is no archive as it is.
func withFirstMember(t *testing.T, archive, content []byte) []byte {
	members := membersOf(archive)
	if len(members) == 0 {
		return archive
	}
	members[0].content = content
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, one := range members {
		if out, err := writer.CreateHeader(&zip.FileHeader{Name: one.name}); err == nil {
			_, _ = out.Write(one.content) // a folder takes none
		}
	}
	testkit.Check(t, writer.Close())
	return packed.Bytes()
}
