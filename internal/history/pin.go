package history

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
)

// Whatever is a budget for Tracker.Pin that always yields the content hash.
const Whatever = math.MaxInt64

// Pin says exactly which weights a checkpoint has.
type Pin struct {
	// Commit is empty if no commit is known to hold them.
	Commit string
	// Branch is the one that the commit was the head of, or empty.
	Branch string
	// Content is the SHA-256 of the weight files. It is empty while Unhashed bytes remain to be read for it.
	Content  string
	Unhashed int64
}

// Tracker follows one stored checkpoint. Its methods may be called from many goroutines.
type Tracker struct {
	checkpoint.Part
	service *Service

	// hashing keeps two callers from reading the same files.
	hashing sync.Mutex

	mu       sync.Mutex
	located  bool
	provider Provider  // nil if there is none; it makes no request
	workTree *workTree // nil unless git tracks these very files
	move     *Move     // the last one found
}

// Track reads nothing. A snapshot in the Hub's cache gets the commit that its path names.
func (s *Service) Track(part checkpoint.Part) *Tracker {
	t := &Tracker{Part: part, service: s}
	isNoBlob := func(file storage.File) bool { return hub.BlobOf(file.Name()) == "" }
	if ref, isSnapshot := hub.RefOfSnapshot(part.Ref); isSnapshot && !slices.ContainsFunc(part.Weights, isNoBlob) {
		t.Commit, t.provider, t.located = ref.Revision, hubProvider{client: s.hub, ref: ref}, true
	}
	return t
}

// locate is done once, so that a work tree's commit is the one from before its files changed.
func (t *Tracker) locate(ctx context.Context) (Provider, *workTree, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.located {
		return t.provider, t.workTree, nil
	}
	provider, _, err := t.service.locate(ctx, t.Ref, false)
	if err != nil && !errors.Is(err, errUnversioned) {
		return nil, nil, err
	}
	if repo, isGit := provider.(gitProvider); isGit && t.Commit == "" {
		if t.workTree = t.service.findWorkTree(ctx, repo, t.Weights); t.workTree == nil {
			provider = nil
		}
	}
	t.provider, t.located = provider, ctx.Err() == nil
	return t.provider, t.workTree, ctx.Err()
}

// System names what versions the checkpoint, or is "".
func (t *Tracker) System(ctx context.Context) string {
	if provider, _, _ := t.locate(ctx); provider != nil {
		return provider.System()
	}
	return ""
}

// RefAt opens the checkpoint as a commit has it. It is "" if there is no such history.
func (t *Tracker) RefAt(ctx context.Context, commit string) string {
	if provider, _, _ := t.locate(ctx); provider != nil && commit != "" {
		return provider.Ref(commit)
	}
	return ""
}

// Changed reports whether a file of the weights has been rewritten, replaced or deleted since it was opened.
func (t *Tracker) Changed() bool { return anyChanged(t.Weights) }

// Pin hashes the weights if that takes reading no more than budget bytes. Hashes from the Hub, from LFS pointers and
// from earlier runs are free. Only the budget Whatever downloads.
func (t *Tracker) Pin(ctx context.Context, budget int64) (Pin, error) {
	_, tree, err := t.locate(ctx)
	if err != nil {
		return Pin{}, err
	}
	pin := Pin{Commit: t.Commit}
	if t.Commit != "" {
		pin.Branch = t.service.memory.get(branchOfRef, t.Ref)
	}
	hashes := make([]string, len(t.Weights))
	for i, file := range t.Weights {
		if hashes[i] = t.service.knownHash(file); hashes[i] == "" {
			pin.Unhashed += file.Size()
		}
	}
	if budget != Whatever && t.remoteBytes() > 0 {
		budget = 0
	}
	if pin.Unhashed > 0 && pin.Unhashed <= budget {
		if hashes, err = t.hashAll(ctx, t.Weights); err != nil {
			return Pin{}, err
		}
		pin.Unhashed = 0
	}
	if pin.Unhashed == 0 {
		pin.Content = contentOf(hashes)
	}
	if tree != nil && tree.holds(ctx, t, hashes) {
		pin.Commit, pin.Branch = tree.commit, tree.branch
	}
	return pin, nil
}

// remoteBytes is what hashing weights at an address would download. A repository tells its hashes.
func (t *Tracker) remoteBytes() (bytes int64) {
	if !checkpoint.IsAddress(t.Ref) {
		return 0
	}
	for _, file := range t.Weights {
		if t.service.knownHash(file) == "" {
			bytes += file.Missing(storage.Span{Length: file.Size()})
		}
	}
	return bytes
}

// download is quicker than the hash's own small reads.
func (t *Tracker) download(ctx context.Context) error {
	bytes := t.remoteBytes()
	if bytes == 0 {
		return nil
	}
	if allow := t.service.AllowDownload; allow != nil {
		if err := allow(t.Label, bytes); err != nil {
			return err
		}
	}
	for _, file := range t.Weights {
		if t.service.knownHash(file) != "" {
			continue
		}
		if err := file.Fetch(ctx, storage.Span{Length: file.Size()}); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tracker) hashAll(ctx context.Context, files []storage.File) (hashes []string, err error) {
	t.hashing.Lock()
	defer t.hashing.Unlock()
	if err := t.download(ctx); err != nil {
		return nil, err
	}
	hashes = make([]string, len(files))
	for i, file := range files {
		if hashes[i], err = t.service.hash(ctx, file); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}
