package hub

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"tensormorph/internal/storage/vcs"
)

// DefaultBranch is the revision of a reference that names none.
const DefaultBranch = defaultBranch

var (
	pullRequest  = regexp.MustCompile(`^refs/pr/(\d+)$`)
	snapshotPath = regexp.MustCompile(`/models--([^/]+)/snapshots/([0-9a-f]{40})(?:/(.+))?$`)
)

// RefOfSnapshot reads the path of a file or folder in the cache of huggingface_hub.
func RefOfSnapshot(path string) (ref Ref, isSnapshot bool) {
	match := snapshotPath.FindStringSubmatch(filepath.ToSlash(path))
	if match == nil || !filepath.IsAbs(path) {
		return Ref{}, false
	}
	ref = Ref{Repo: strings.ReplaceAll(match[1], "--", "/"), Revision: match[2], Path: match[3]}
	return ref, ref.check() == nil
}

// BlobOf is the content's id if a path is a snapshot's link to a blob, and otherwise "".
func BlobOf(path string) string {
	target, _ := os.Readlink(path)
	_, isSnapshot := RefOfSnapshot(path)
	if id := filepath.Base(target); isSnapshot && isContentID(id) {
		return id
	}
	return ""
}

// Branch is the name that the commit was asked for under, or "" if that was its hash.
func (s *Snapshot) Branch() string {
	if strings.HasPrefix(s.commit, strings.ToLower(s.revision)) {
		return ""
	}
	return s.revision
}

// LastSeen is the commit that a branch stood for when this program or huggingface_hub last asked, or "". It makes
// no request.
func (c *Client) LastSeen(ref Ref) string {
	if ref.check() != nil {
		return ""
	}
	return cmp.Or(c.repository(ref.Repo).commitsOf(cmp.Or(ref.Revision, defaultBranch))...)
}

// Contents gives the identity of each file of a commit, or nil if its list is not cached. It makes no request.
func (c *Client) Contents(repo, commit string) map[string]string {
	if !validRepo(repo) || !isCommit(commit) {
		return nil
	}
	files := c.repository(repo).wholeListing(commit)
	if files == nil {
		return nil
	}
	contents := map[string]string{}
	for path, key := range files.files {
		contents[path] = key.ID
	}
	return contents
}

// askAbout does not wait for a failing Hub, since no history is needed to read a model.
func (c *Client) askAbout(ref Ref) (asker, error) {
	ref.Path = ""
	if c.settings.Offline {
		return asker{}, offline(ref)
	}
	return asker{client: c, ref: ref}, ref.check()
}

// Log lists a revision's commit and its ancestors. It asks for a page only when it gets there.
func (c *Client) Log(ctx context.Context, ref Ref) vcs.Log {
	return func(yield func(vcs.Commit, error) bool) {
		const mostLogPages = 100
		a, err := c.askAbout(ref)
		if err != nil {
			yield(vcs.Commit{}, err)
			return
		}
		address := a.address("commits/" + url.PathEscape(cmp.Or(ref.Revision, defaultBranch)))
		for pages := 0; address != "" && pages < mostLogPages; pages++ {
			var commits []vcs.Commit
			commits, address, err = a.logPage(ctx, address)
			for commit, err := range vcs.LogOf(commits, err) {
				if !yield(commit, err) || err != nil {
					return
				}
			}
		}
	}
}

func (a asker) logPage(ctx context.Context, address string) (commits []vcs.Commit, next string, err error) {
	var page []struct {
		ID, Title string
		Date      time.Time
		Authors   []struct{ User string }
	}
	if next, err = a.ask(ctx, address, &page); err != nil {
		return nil, "", err
	}
	for _, listed := range page {
		if !isCommit(listed.ID) {
			return nil, "", notTheHub(a.ref.String(), "lists a commit without a hash")
		}
		commit := vcs.Commit{ID: listed.ID, Title: listed.Title, Time: listed.Date}
		if len(listed.Authors) > 0 {
			commit.Author = listed.Authors[0].User
		}
		commits = append(commits, commit)
	}
	return commits, next, nil
}

// Branches lists a repository's branches, pull requests and tags.
func (c *Client) Branches(ctx context.Context, repo string) ([]vcs.Branch, error) {
	type listed struct{ Name, Ref, TargetCommit string }
	var answer struct{ Branches, PullRequests, Tags []listed }
	a, err := c.askAbout(Ref{Repo: repo})
	if err == nil {
		_, err = a.ask(ctx, a.address("refs?include_prs=1"), &answer)
	}
	var branches []vcs.Branch
	add := func(kind vcs.Kind, list []listed) {
		for _, one := range list {
			if kind == vcs.PullRequest {
				one.Name = one.Ref
			}
			if isCommit(one.TargetCommit) {
				branches = append(branches, vcs.Branch{Name: one.Name, Commit: one.TargetCommit, Kind: kind})
			}
		}
	}
	add(vcs.PlainBranch, answer.Branches)
	add(vcs.PullRequest, answer.PullRequests)
	add(vcs.Tag, answer.Tags)
	return branches, err
}

// Target is the branch that a revision would be merged into: the one that a pull request names, or else the default.
func (c *Client) Target(ctx context.Context, ref Ref) (string, error) {
	number := pullRequest.FindStringSubmatch(ref.Revision)
	if number == nil {
		return defaultBranch, nil
	}
	var answer struct{ Changes struct{ Base string } }
	a, err := c.askAbout(ref)
	if err == nil {
		_, err = a.ask(ctx, a.address("discussions/"+number[1]), &answer)
	}
	return cmp.Or(strings.TrimPrefix(answer.Changes.Base, "refs/heads/"), defaultBranch), err
}
