// Package history pins models to the commits of the systems that version them, and tells when those have moved on.
// It stores no history of its own.
package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/progress"
	"tensormorph/internal/storage/git"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/lob"
	"tensormorph/internal/storage/vcs"
)

var (
	// ErrUnasked is the answer of a Provider that would need the network, which the user has not asked for.
	ErrUnasked = errors.New("the Hub has not been asked")
	// errUnversioned says that no Provider knows a model.
	errUnversioned = errors.New("the model has no history")
)

// Provider is the history of one model in one repository.
type Provider interface {
	// System names the provider: "Hub", "git" or "Lob".
	System() string
	// Ref opens the model at a revision.
	Ref(revision string) string
	// Resolve returns a revision's commit, and the name that it goes by, if that can move. "" is the default revision.
	Resolve(ctx context.Context, revision string) (commit, branch string, err error)
	Log(ctx context.Context, commit string) vcs.Log
	Branches(ctx context.Context) ([]vcs.Branch, error)
	// Fork returns the trunk that a commit of a branch would be merged into, and the last commit that the two share,
	// or "" for that. The branch may be unknown.
	Fork(ctx context.Context, commit, branch string) (fork, trunk string, err error)
	// Contents gives the identity of each file of a commit by its path, or nil if that would be costly.
	Contents(ctx context.Context, commit string) (map[string]string, error)
}

// Service finds providers, and remembers hashes and branches. Its methods may be called from many goroutines.
type Service struct {
	// AllowDownload, unless it is nil, is asked before weights at an address are downloaded to be hashed.
	AllowDownload func(name string, bytes int64) error

	hub    *hub.Client
	board  *progress.Board
	memory *memory
}

// New returns a service that remembers under folder. Any file in it may be deleted at any time.
func New(client *hub.Client, folder string, board *progress.Board) *Service {
	return &Service{hub: client, board: board, memory: &memory{folder: folder}}
}

// RememberBranch records that a resolved reference was the head of a branch.
func (s *Service) RememberBranch(ref, branch string) { s.memory.put(branchOfRef, ref, branch) }

// locate returns the provider of a reference, and the revision that it names. A plain path in a git work tree has
// one too. Unless mayAsk is set, the provider makes no request.
func (s *Service) locate(ctx context.Context, ref string, mayAsk bool) (provider Provider, revision string, err error) {
	if isPlainPath(ref) {
		repo, within, err := git.Find(ctx, ref)
		if err != nil {
			return nil, "", errors.Join(errUnversioned, ctx.Err())
		}
		return gitProvider{repo, within}, "", nil
	}
	if !vcs.IsRef(ref) {
		parsed, err := hub.ParseRef(ref)
		if err != nil || checkpoint.IsDemo(ref) {
			return nil, "", errUnversioned
		}
		return hubProvider{client: s.hub, ref: parsed, mayAsk: mayAsk}, parsed.Revision, nil
	}
	parsed, err := checkpoint.ParseVersioned(ref)
	if err != nil {
		return nil, "", err
	}
	if parsed.System == vcs.Lob {
		repo, within, err := lob.Find(parsed.Path)
		return lobProvider{repo, within}, parsed.Revision, err
	}
	repo, within, err := git.Find(ctx, parsed.Path)
	return gitProvider{repo, within}, parsed.Revision, err
}

func isPlainPath(ref string) bool {
	_, err := os.Lstat(ref)
	return err == nil || filepath.IsAbs(ref)
}
