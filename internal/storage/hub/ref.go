package hub

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

const defaultBranch = "main"

var (
	repoPattern = regexp.MustCompile(`^(\w([\w.-]{0,94}\w)?/)?\w([\w.-]{0,94}\w)?$`)
	hubAddress  = regexp.MustCompile(`(?i)^(https?://)?(www\.)?(huggingface\.co|hf\.co)([/?#]|$)`)

	// In the address of these pages of a repository, a revision comes next.
	revisionPages = []string{"tree", "blob", "resolve", "raw", "blame", "commit", "commits"}
	// These parts of the site look like owners of models, but are not.
	otherSections = []string{"datasets", "spaces", "collections", "papers", "docs", "blog", "models", "api"}
)

// Ref names a model repository, and perhaps a revision of it and a place in it.
type Ref struct {
	Repo     string // owner/name, or a bare legacy name
	Revision string // a branch, a tag, a commit or refs/pr/N; "" is the default branch
	Path     string // a file or folder, or ""
}

// IsURL reports whether text is an address on the Hub's web site, with or without its scheme.
func IsURL(text string) bool { return hubAddress.MatchString(strings.TrimSpace(text)) }

// ParseRef reads org/model[@revision][:path], or an address copied from the Hub's web site.
func ParseRef(text string) (Ref, error) {
	parse := parseName
	if IsURL(text) {
		parse = parseURL
	}
	ref, err := parse(strings.TrimSpace(text))
	if err == nil {
		err = ref.check()
	}
	if err != nil {
		return Ref{}, err
	}
	return ref, nil
}

// String returns the text that ParseRef reads back as r.
func (r Ref) String() string {
	text := r.Repo
	if r.Revision != "" {
		text += "@" + r.Revision
	}
	if r.Path != "" {
		text += ":" + r.Path
	}
	return text
}

func parseName(text string) (Ref, error) {
	// These two name no subject, since an address may hold a secret.
	if address, err := url.Parse(text); err == nil && address.User != nil {
		return Ref{}, fault.New("", "the address holds a password or a user's name").
			WithCure("write org/model, and put the token in HF_TOKEN")
	}
	if strings.Contains(text, "://") {
		return Ref{}, fault.New("", "the address is not on huggingface.co").
			WithCure("write org/model or an s3:// or https:// address, and set HF_ENDPOINT to use a mirror")
	}
	name, path, _ := strings.Cut(text, ":")
	repo, revision, hasRevision := strings.Cut(strings.TrimRight(name, "/"), "@")
	if hasRevision && revision == "" {
		return Ref{}, fault.New(remote.Printable(text), "nothing follows the @").WithCure("add a branch, a tag or a commit")
	}
	if unescaped, err := url.PathUnescape(revision); err == nil {
		revision = unescaped
	}
	return Ref{Repo: repo, Revision: revision, Path: strings.Trim(path, "/")}, nil
}

func parseURL(text string) (Ref, error) {
	if end := strings.IndexAny(text, "?#"); end >= 0 {
		text = text[:end]
	}
	segments := strings.FieldsFunc(hubAddress.ReplaceAllString(text, ""), func(r rune) bool { return r == '/' })
	for i, segment := range segments {
		if unescaped, err := url.PathUnescape(segment); err == nil {
			segments[i] = unescaped
		}
	}
	notModel := fault.New(remote.Printable(text), "not the address of a model or of its files").
		WithCure("copy the address of the model's page, or write org/model")
	if len(segments) == 0 || slices.Contains(otherSections, segments[0]) {
		return Ref{}, notModel
	}

	isPage := func(i int) bool { return i < len(segments) && slices.Contains(revisionPages, segments[i]) }
	repoLength := min(2, len(segments))
	if len(segments) > 2 && isPage(1) && !isPage(2) {
		repoLength = 1 // a legacy name, as in gpt2/tree/main
	}
	ref := Ref{Repo: strings.TrimSuffix(strings.Join(segments[:repoLength], "/"), ".git")}
	if len(segments) == repoLength {
		return ref, nil
	}
	if !isPage(repoLength) {
		return Ref{}, notModel
	}

	rest := segments[repoLength+1:]
	revisionLength := min(1, len(rest))
	if len(rest) >= 3 && rest[0] == "refs" {
		revisionLength = 3 // refs/pr/4 or refs/convert/parquet, unescaped
	}
	ref.Revision = strings.Join(rest[:revisionLength], "/")
	ref.Path = strings.Join(rest[revisionLength:], "/")
	return ref, nil
}

// check also makes sure that the repository and the revision are safe as names in a cache folder.
func (r Ref) check() error {
	subject := remote.Printable(r.String())
	switch {
	case !validRepo(r.Repo):
		return fault.New(subject, "not the name of a Hub repository").
			WithCure("write org/model, org/model@revision or org/model:file")
	case r.Revision != "" && (!remote.IsPlainPath(r.Revision) || strings.ContainsAny(r.Revision, ` \:?*[~^`)):
		return fault.New(subject, "not the name of a revision").WithCure("write a branch, a tag or a commit after the @")
	case r.Path != "" && !remote.IsPlainPath(r.Path):
		return fault.New(subject, "not a path inside the repository").WithCure("write it from the top, without . or ..")
	case r.String() != strings.TrimSpace(r.String()):
		return fault.New(subject, "its last name ends in a space").WithCure("remove the space")
	}
	return nil
}

func validRepo(repo string) bool {
	return repoPattern.MatchString(repo) &&
		!strings.Contains(repo, "--") && !strings.Contains(repo, "..") && !strings.HasSuffix(repo, ".git")
}
