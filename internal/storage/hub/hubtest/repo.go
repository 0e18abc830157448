package hubtest

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

var lfsExtensions = []string{".safetensors", ".bin", ".pt", ".pth", ".gguf", ".onnx", ".npy", ".npz"}

// Files are contents by path. Those with the extension of a checkpoint go to Git LFS, and come from the CDN.
type Files map[string][]byte

// Repo is a model repository.
type Repo struct {
	server    *Server
	name      string
	commits   map[string]map[string]file
	revisions map[string]string
	parents   map[string]string
	targets   map[string]string // the branch that each pull request is to be merged into
	token     string            // the one that opens it, if it is gated or private
	gated     bool
}

type file struct {
	path    string
	data    []byte
	gitID   string // for an LFS file, that of its pointer
	lfsID   string // "" for a file in git
	pointer string
}

// Repo returns the repository of that name, which is made on first use.
func (s *Server) Repo(name string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repos[name] == nil {
		s.repos[name] = &Repo{
			server:    s,
			name:      name,
			commits:   map[string]map[string]file{},
			revisions: map[string]string{},
			parents:   map[string]string{},
			targets:   map[string]string{},
		}
	}
	return s.repos[name]
}

// Commit is CommitTo the main branch.
func (r *Repo) Commit(files Files) string { return r.CommitTo("main", files) }

// CommitTo adds or replaces files on a branch, such as dev or refs/pr/4, and returns the new commit's hash.
// A new branch starts from main. Nil content deletes a file.
func (r *Repo) CommitTo(branch string, files Files) string {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	parent, exists := r.revisions[branch]
	if !exists {
		parent = r.revisions["main"]
	}
	tree := map[string]file{}
	maps.Copy(tree, r.commits[parent])
	for name, data := range files {
		if data == nil {
			delete(tree, name)
		} else {
			tree[name] = newFile(name, data)
		}
	}
	commit := gitID(fmt.Appendf(nil, "commit %d of %s", len(r.commits), r.name))
	r.commits[commit], r.revisions[branch], r.parents[commit] = tree, commit, parent
	return commit
}

// Tag gives a commit a name.
func (r *Repo) Tag(name, commit string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.revisions[name] = commit
}

// Gate lets anyone list the files, and only the holder of token read them.
func (r *Repo) Gate(token string) { r.restrict(token, true) }

// MakePrivate hides the repository from all but the holder of token.
func (r *Repo) MakePrivate(token string) { r.restrict(token, false) }

func (r *Repo) restrict(token string, gated bool) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.token, r.gated = token, gated
}

// Rename moves the repository, and leaves a redirect at its old name.
func (r *Repo) Rename(name string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.name = name
	r.server.repos[name] = r
}

// find returns the commit that a name, a hash or the start of a hash stands for, or "".
func (r *Repo) find(revision string) string {
	if commit, named := r.revisions[revision]; named {
		return commit
	}
	for commit := range r.commits {
		if len(revision) >= 5 && strings.HasPrefix(commit, revision) {
			return commit
		}
	}
	return ""
}

func newFile(name string, data []byte) file {
	if !slices.Contains(lfsExtensions, path.Ext(name)) {
		return file{path: name, data: data, gitID: gitID(data)}
	}
	id := fmt.Sprintf("%x", sha256.Sum256(data))
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", id, len(data))
	return file{path: name, data: data, gitID: gitID([]byte(pointer)), lfsID: id, pointer: pointer}
}

func gitID(data []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))
}
