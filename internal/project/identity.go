package project

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/storage"
)

// These define the identities in saved projects. Another way to sample needs another scheme.
const (
	identityScheme = "sampled-sha256:"
	samples        = 64
	sampleBytes    = 16 << 10
)

// Identify names the content of a checkpoint's weight files, whatever their names, times and order, and adds up their
// sizes. It reads at most 1 MiB of each.
func Identify(ctx context.Context, weights []storage.File) (identity string, bytes int64, err error) {
	digests := make([]string, len(weights))
	for i, file := range weights {
		if digests[i], err = digest(ctx, file); err != nil {
			return "", 0, err
		}
		bytes += file.Size()
	}
	slices.Sort(digests)
	sum := sha256.Sum256([]byte(strings.Join(digests, "")))
	return identityScheme + hex.EncodeToString(sum[:16]), bytes, nil
}

func digest(ctx context.Context, file storage.File) (string, error) {
	size, count, length := file.Size(), int64(samples), int64(sampleBytes)
	if size <= samples*sampleBytes {
		count, length = 1, size
	}
	hash, sample := sha256.New(), make([]byte, length)
	fmt.Fprintf(hash, "%d\n", size)
	for i := range count {
		if err := file.ReadAt(ctx, sample, i*(size-length)/(samples-1)); err != nil {
			return "", err
		}
		hash.Write(sample)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// Checkable reports whether a recorded identity is of the kind that Identify gives.
func Checkable(identity string) bool { return strings.HasPrefix(identity, identityScheme) }
