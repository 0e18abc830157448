package hub

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

const (
	largestAnswer = 64 << 20
	mostFiles     = 1_000_000
	mostPages     = 20_000
)

var nextLink = regexp.MustCompile(`<([^>]*)>[^,<]*;\s*rel="?next\b`)

// asker puts the questions of one Resolve to the Hub's API.
type asker struct {
	client  *Client
	ref     Ref
	patient bool // whether to try again after a failure that may pass
}

// treeEntry is a file or a folder as the API lists it.
type treeEntry struct {
	Type, Path, OID string
	Size            int64
	LFS             *struct{ OID string }
}

// resolve asks only for what can have changed, or was never seen.
func (a asker) resolve(ctx context.Context, repo repository, revision string) (*listing, error) {
	commit := revision
	if !isCommit(revision) {
		var answer struct{ SHA string }
		if _, err := a.ask(ctx, a.address("revision/"+url.PathEscape(revision)), &answer); err != nil {
			return nil, err
		}
		if commit = answer.SHA; !isCommit(commit) {
			return nil, notTheHub(a.ref.String(), "names no commit")
		}
	}
	files := repo.wholeListing(commit)
	if files == nil {
		var err error
		if files, err = a.list(ctx, commit); err != nil {
			return nil, err
		}
		repo.rememberListing(files)
	}
	repo.rememberRevision(revision, commit)
	return files, nil
}

func (a asker) address(tail string) string {
	return a.client.settings.Endpoint + "/api/models/" + a.ref.Repo + "/" + tail
}

func (a asker) list(ctx context.Context, commit string) (*listing, error) {
	files := map[string]contentKey{}
	seen := map[string]bool{}
	for address := a.address("tree/" + commit + "?recursive=true"); address != ""; {
		if seen[address] || len(seen) == mostPages {
			return nil, notTheHub(a.ref.String(), "is a list of files that never ends")
		}
		seen[address] = true
		var page []treeEntry
		var err error
		if address, err = a.ask(ctx, address, &page); err != nil {
			return nil, err
		}
		if err := a.collect(page, files); err != nil {
			return nil, err
		}
	}
	if checked := checkedListing(commit, files); checked != nil {
		return checked, nil
	}
	return nil, notTheHub(a.ref.String(), "lists a file with an impossible size or hash")
}

func (a asker) collect(page []treeEntry, files map[string]contentKey) error {
	for _, entry := range page {
		// One odd name, such as the "Icon\r" that macOS leaves behind, must not cost the whole repository.
		if entry.Type != "file" || !remote.IsPlainPath(entry.Path) {
			continue
		}
		key := contentKey{ID: entry.OID, Size: entry.Size}
		if entry.LFS != nil {
			key.ID = entry.LFS.OID
		}
		// Anyone may list a gated repository, but sees stars in place of its hashes.
		if strings.HasPrefix(key.ID, "*") {
			return a.client.gated(a.ref)
		}
		files[entry.Path] = key
	}
	if len(files) > mostFiles {
		return fault.New(a.ref.String(), "the repository has more than %d files", mostFiles).
			WithCure("download the model with another tool and open its folder")
	}
	return nil
}

// ask decodes the JSON at address, and returns the address of its next page, if it has one.
func (a asker) ask(ctx context.Context, address string, answer any) (next string, err error) {
	call := request{about: a.ref, address: address, timeout: a.client.settings.APITimeout}
	if !a.patient {
		return a.askOnce(ctx, call, answer)
	}
	err = a.client.remote.Retry(ctx, func() error {
		next, err = a.askOnce(ctx, call, answer)
		return err
	})
	return next, err
}

func (a asker) askOnce(ctx context.Context, call request, answer any) (next string, err error) {
	reply, err := a.client.get(ctx, call)
	if err != nil {
		return "", err
	}
	defer reply.Close()
	if reply.Status != http.StatusOK {
		return "", a.client.refusal(a.ref, reply)
	}
	body, err := io.ReadAll(io.LimitReader(reply, largestAnswer))
	if err != nil {
		return "", err
	}
	if json.Unmarshal(body, answer) != nil {
		return "", notTheHub(a.ref.String(), "is not the Hub's JSON")
	}
	return a.nextPage(reply)
}

func (a asker) nextPage(reply *remote.Reply) (string, error) {
	match := nextLink.FindStringSubmatch(strings.Join(reply.Header.Values("Link"), ","))
	if match == nil {
		return "", nil
	}
	next, err := reply.From.Parse(match[1])
	if err != nil {
		return "", notTheHub(a.ref.String(), "has a broken link to its next page")
	}
	if origin(next) != origin(reply.From) {
		// A mirror may pass on the links of its upstream. The query holds the position; ask the mirror for that.
		here := *reply.From
		here.RawQuery = next.RawQuery
		next = &here
	}
	return next.String(), nil
}
