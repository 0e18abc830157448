package history

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
)

const (
	// ContentScheme begins a content hash.
	ContentScheme = "sha256:"
	hashStep      = 4 << 20
)

// knownHash is a file's SHA-256 if it costs nothing, and otherwise "".
func (s *Service) knownHash(file storage.File) string {
	if id := contentID(file); storage.IsSHA256(id) {
		return id
	}
	return s.memory.get(hashOfFile, hashKey(file))
}

// SHA256 is a file's hash if that costs nothing or if mayRead, and otherwise "".
func (s *Service) SHA256(ctx context.Context, file storage.File, mayRead bool) (string, error) {
	if mayRead {
		return s.hash(ctx, file)
	}
	return s.knownHash(file), nil
}

// contentID is what a repository calls a file, if one does.
func contentID(file storage.File) string {
	if _, isLocal := file.(*storage.LocalFile); isLocal {
		return hub.BlobOf(file.Name())
	}
	return file.Identity()
}

// hashKey holds the name too, since an inode is unique only on its own disk.
func hashKey(file storage.File) string {
	if _, isLocal := file.(*storage.LocalFile); isLocal {
		return file.Identity() + " " + file.Name()
	}
	return file.Identity()
}

// hash reads a file once in its life.
func (s *Service) hash(ctx context.Context, file storage.File) (string, error) {
	if known := s.knownHash(file); known != "" {
		return known, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	task := s.board.BeginJob("Hashing "+file.Name(), file.Size(), cancel)
	defer task.End()
	sum := sha256.New()
	for offset := int64(0); offset < file.Size(); offset += hashStep {
		span := storage.Span{Offset: offset, Length: min(hashStep, file.Size()-offset)}
		err := storage.Borrow(ctx, file, span, func(data []byte) error {
			_, err := sum.Write(data)
			return err
		})
		if err != nil {
			return "", err
		}
		task.Add(span.Length)
	}
	hash := hex.EncodeToString(sum.Sum(nil))
	s.memory.put(hashOfFile, hashKey(file), hash)
	return hash, nil
}

// contentOf is the hash of one file, or that of several files' sorted hashes, one to a line.
func contentOf(hashes []string) string {
	if len(hashes) == 1 {
		return ContentScheme + hashes[0]
	}
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(hashes)), "\n") + "\n"))
	return ContentScheme + hex.EncodeToString(sum[:])
}
