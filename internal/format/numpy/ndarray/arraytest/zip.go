package arraytest

import (
	"archive/zip"
	"bytes"
	"maps"
	"slices"
	"testing"

	"tensormorph/internal/testkit"
)

// Zip packs files, in the order of their names, with the standard library's writer.
func Zip(t testing.TB, method uint16, files map[string][]byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := writer.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		testkit.Check(t, err)
		_, err = member.Write(files[name])
		testkit.Check(t, err)
	}
	testkit.Check(t, writer.Close())
	return packed.Bytes()
}

// Noise returns bytes that do not compress.
func Noise(seed uint64, count int) []byte {
	return testkit.F32("", nil, testkit.Normal(seed, int64(count/4+1))...).Data[:count]
}
