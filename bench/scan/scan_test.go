//go:build unix

package main

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func randomBytes(count int) []byte {
	data := make([]byte, count)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // cannot fail
	return data
}

func xorByteByByte(data []byte) (sum uint64) {
	for at, value := range data {
		sum ^= uint64(value) << (at % 8 * 8)
	}
	return sum
}

func TestEveryByteOfAFileCountsOnce(t *testing.T) {
	const largest = 2*chunkBytes + 3*blockBytes + 13
	data := randomBytes(largest)
	for _, size := range []int{0, 1, blockBytes - 1, blockBytes, chunkBytes, largest} {
		path := filepath.Join(t.TempDir(), "weights")
		if err := os.WriteFile(path, data[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := scanFile(path)
		if want := xorByteByByte(data[:size]); err != nil || got != want {
			t.Errorf("%d bytes give %016x and %v, want %016x", size, got, err, want)
		}
	}
}

func TestPortableLoopAgrees(t *testing.T) {
	data := randomBytes(5 * blockBytes)
	if got, want := xorBlocksPortable(data), xorByteByByte(data); got != want {
		t.Errorf("got %016x, want %016x", got, want)
	}
}

func TestMissingFileIsAnError(t *testing.T) {
	if _, err := scanFile(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
