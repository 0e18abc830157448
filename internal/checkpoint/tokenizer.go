package checkpoint

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/gguf"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tokens"
)

// largestTokenizer is several times the largest in use.
const largestTokenizer = 256 << 20

// Tokenizer is where a checkpoint keeps its vocabulary, which is read only when it is wanted. It is no part of the
// checkpoint's identity.
type Tokenizer struct {
	file storage.File
	// parse is nil for a GGUF file, whose header holds the tokens.
	parse func([]byte) (*tokens.Vocabulary, error)

	reading schedule.Shared[struct{}, *tokens.Vocabulary]
	read    atomic.Pointer[tokens.Vocabulary]
}

// tokenizer is nil if there is none. It reads nothing.
func (c companions) tokenizer(ctx context.Context) *Tokenizer {
	if _, holdsTokens := c.Metadata[gguf.TokensKey]; holdsTokens && c.Format == gguf.Container.Name {
		return &Tokenizer{file: c.Weights[0]}
	}
	for _, kind := range tokens.Files {
		if file, _ := c.place.openCompanion(ctx, c.folder, kind.Name); file != nil && file.Size() <= largestTokenizer {
			return &Tokenizer{file: file, parse: kind.Parse}
		}
	}
	return nil
}

// RemoteBytes is what Fetch would download. A GGUF file's header came when the file was opened.
func (t *Tokenizer) RemoteBytes() int64 {
	if t.parse == nil {
		return 0
	}
	return t.file.Missing(storage.Span{Length: t.file.Size()})
}

// Fetch brings the vocabulary onto this machine.
func (t *Tokenizer) Fetch(ctx context.Context) error {
	if t.RemoteBytes() == 0 {
		return nil
	}
	return t.file.Fetch(ctx, storage.Span{Length: t.file.Size()})
}

// Vocabulary reads the tokens once. It refuses to read them from the network.
func (t *Tokenizer) Vocabulary(ctx context.Context) (*tokens.Vocabulary, error) {
	if known := t.read.Load(); known != nil {
		return known, nil
	}
	if remote := t.RemoteBytes(); remote > 0 {
		return nil, fault.New(t.file.Name(), "%s of it are not on this machine yet", humanize.IBytes(uint64(remote))).
			WithCure("fetch the tokens first")
	}
	return t.reading.Do(ctx, struct{}{}, func(ctx context.Context) (*tokens.Vocabulary, error) {
		vocabulary, err := t.load(ctx)
		var known *fault.Error
		if err != nil && ctx.Err() == nil && !errors.As(err, &known) {
			err = fault.New(t.file.Name(), "the tokens cannot be read, since %v", err).WithCure(format.DownloadAgain)
		}
		t.read.Store(vocabulary)
		return vocabulary, err
	})
}

func (t *Tokenizer) load(ctx context.Context) (*tokens.Vocabulary, error) {
	if t.parse == nil {
		found, err := gguf.ReadVocabulary(ctx, t.file)
		if err != nil {
			return nil, err
		}
		return tokens.FromGGUF(found.Model, found.Tokens, found.Types)
	}
	data := make([]byte, t.file.Size())
	if err := t.file.ReadAt(ctx, data, 0); err != nil {
		return nil, err
	}
	vocabulary, err := t.parse(data)
	if impostor := format.Impostor(t.file.Name(), data); err != nil && impostor != nil {
		return nil, impostor
	}
	return vocabulary, err
}
