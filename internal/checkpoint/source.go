package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/demo"
	"tensormorph/internal/fault"
	"tensormorph/internal/lora"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/vcs"
)

const (
	demoScheme = "demo:"
	// draftScheme begins an unsaved recipe, which the workspace opens.
	draftScheme = "morph:"
	// searchDepth reaches a snapshot's subfolders from the top of a repository in the Hub's cache.
	searchDepth = 4
)

// Demos lists the built-in models.
var Demos = []Choice{
	{Ref: demoScheme + "base", Label: "demo:base", Detail: "A tiny mixture of experts, built in"},
	{Ref: demoScheme + "tuned", Label: "demo:tuned", Detail: "Its fine-tune"},
	{Ref: demoScheme + "q4", Label: "demo:q4", Detail: "The base, quantised to 4 bits"},
	{Ref: DemoRun, Label: DemoRun, Detail: "A trace of the fine-tune: activations, attention, routing and gradients"},
}

// IsDemo reports whether a reference names a built-in model.
func IsDemo(ref string) bool { return strings.HasPrefix(ref, demoScheme) }

// source is a set of files, and the part of it that the user named.
type source struct {
	tree   storage.Tree
	within string // a file or folder of the tree, or "" for all of it
	title  string // of the whole tree
	commit string
	branch string // the name that the commit was asked for under, if it is one that can move
	stale  error
	// ref returns the reference that leads to a path of the tree, or to the whole for "".
	ref func(path string) string
}

func (o Opener) locate(ctx context.Context, ref string) (*source, error) {
	_, statErr := os.Lstat(ref)
	switch {
	case ref == "":
		return nil, fault.New("", "no model is named").WithCure("give a path, org/model or demo:base")
	case statErr == nil:
		return localSource(ref)
	case strings.HasPrefix(ref, demoScheme):
		return demoSource(ref)
	case vcs.IsRef(ref):
		return o.versionedSource(ctx, ref)
	case IsAddress(ref):
		return o.addressSource(ctx, ref)
	case hub.IsURL(ref) || strings.Contains(ref, "://"):
		return o.hubSource(ctx, ref)
	case isShardGroup(ref):
		return folderSource(filepath.Split(ref))
	case looksLikePath(ref) || errors.Is(statErr, fs.ErrPermission):
		return nil, storage.Explain(ref, statErr)
	}
	return o.hubSource(ctx, ref)
}

// Unwrap takes quotes and spaces off a reference and expands its ~, unless it is a path as it stands.
func Unwrap(ref string) string {
	if storage.Exists(ref) {
		return ref
	}
	return unwrapPasted(ref)
}

// unwrapPasted does what a shell would have done, for a path that was pasted into a field. It also takes a slash off
// the name of a file.
func unwrapPasted(ref string) string {
	ref = strings.TrimSpace(ref)
	if last := len(ref) - 1; last > 0 && ref[0] == ref[last] && strings.ContainsAny(ref[:1], `"'`) {
		ref = ref[1:last]
	}
	ref = ExpandHome(ref)
	if file := strings.TrimRight(ref, "/"); file != ref && storage.Exists(file) && !storage.IsFolder(file) {
		return file
	}
	return ref
}

// ExpandHome replaces a leading ~ with the user's home folder.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		return home + path[1:]
	}
	return path
}

// IsPath reports whether a reference can only be a local path, whether or not anything is there.
func IsPath(ref string) bool {
	isElsewhere := IsDemo(ref) || vcs.IsRef(ref) || hub.IsURL(ref) || strings.Contains(ref, "://")
	return !isElsewhere && looksLikePath(ref)
}

// looksLikePath keeps a mistyped path from being sent to the Hub as the name of a repository.
func looksLikePath(ref string) bool {
	if filepath.IsAbs(ref) || strings.HasPrefix(ref, ".") || strings.Contains(ref, `\`) {
		return true
	}
	name := ref
	if end := strings.IndexAny(ref, "@:"); end >= 0 {
		name = ref[:end]
	}
	name = strings.TrimRight(name, "/")
	return strings.Count(name, "/") > 1 || isWeightFile(name) || strings.EqualFold(path.Ext(name), ".json")
}

func isShardGroup(ref string) bool {
	folder, _ := filepath.Split(ref)
	return shardGroup.MatchString(ref) && storage.IsFolder(folder+".")
}

func localSource(ref string) (*source, error) {
	if storage.IsFolder(ref) {
		return folderSource(ref, "")
	}
	if target := storage.FollowLink(ref); hasLeftBehind(ref, target) {
		ref = target
	}
	return folderSource(filepath.Split(ref))
}

// hasLeftBehind reports whether a link, such as latest.safetensors, lies apart from files that its target needs: the
// config, or the other shards.
func hasLeftBehind(link, target string) bool {
	if info, err := os.Lstat(link); err != nil || info.Mode()&fs.ModeSymlink == 0 || !IsModelFile(filepath.Base(target)) {
		return false
	}
	linkFolder, _ := filepath.Split(link)
	here, _ := os.ReadDir(linkFolder + ".")
	there, _ := os.ReadDir(filepath.Dir(target))
	isConfig := func(file fs.DirEntry) bool { return file.Name() == configFile || file.Name() == lora.ConfigFile }
	isShard := func(file fs.DirEntry) bool { return shardName.MatchString(file.Name()) }
	isNeeded := func(file fs.DirEntry) bool { return isConfig(file) || isShard(file) }
	return slices.ContainsFunc(there, isNeeded) && !slices.ContainsFunc(here, isNeeded)
}

func folderSource(folder, file string) (*source, error) {
	root, err := storage.Absolute(folder)
	if err != nil {
		return nil, storage.Explain(folder, err)
	}
	depth := searchDepth
	if file != "" {
		depth = 0
	}
	if filepath.Base(root) == onnxFolder && storage.Exists(filepath.Join(root, "..", configFile)) {
		root, file, depth = filepath.Dir(root), path.Join(onnxFolder, file), 1
	}
	tree := storage.NewFolder(root, depth)
	return &source{tree: tree, within: file, title: titleOfFolder(root), ref: tree.Path}, nil
}

// titleOfFolder names a snapshot in the Hub's cache after its repository, since its own name is a hash.
func titleOfFolder(folder string) string {
	repository := folder
	if parent := filepath.Dir(folder); filepath.Base(parent) == "snapshots" {
		repository = filepath.Dir(parent)
	}
	if name, ok := strings.CutPrefix(filepath.Base(repository), "models--"); ok {
		return strings.ReplaceAll(name, "--", "/")
	}
	return filepath.Base(folder)
}

func demoSource(ref string) (*source, error) {
	var known []string
	for _, choice := range Demos {
		known = append(known, choice.Ref)
		if choice.Ref != ref {
			continue
		}
		if ref == DemoRun {
			return nil, misplacedRun(ref)
		}
		files, err := fs.Sub(demo.Files(), strings.TrimPrefix(ref, demoScheme))
		tree := storage.Builtin{Label: ref, Files: files}
		return &source{tree: tree, title: ref, ref: func(string) string { return ref }}, err
	}
	return nil, fault.New(ref, "no such demo").WithCure("open one of %s", strings.Join(known, ", "))
}

func (o Opener) hubSource(ctx context.Context, text string) (*source, error) {
	ref, err := hub.ParseRef(text)
	if err == nil {
		var snapshot *hub.Snapshot
		if snapshot, err = o.Hub.Resolve(ctx, ref); err == nil {
			return snapshotSource(snapshot, ref.Path), nil
		}
	}
	// What the Hub does not have may well have been meant as a path.
	if parent := filepath.Dir(text); ctx.Err() == nil && !strings.ContainsAny(text, "@:") && storage.IsFolder(parent) {
		both := *fault.From(err)
		both.Subject, both.Cause = text, "no such file or folder here, and on the Hub: "+both.Cause
		return nil, &both
	}
	return nil, err
}

func snapshotSource(snapshot *hub.Snapshot, within string) *source {
	return &source{
		tree:   snapshot,
		within: within,
		title:  snapshot.Repo(),
		commit: snapshot.Commit(),
		branch: snapshot.Branch(),
		stale:  snapshot.Stale(),
		ref: func(path string) string {
			return hub.Ref{Repo: snapshot.Repo(), Revision: snapshot.Commit(), Path: path}.String()
		},
	}
}

// name says which file of the tree a message is about.
func (s *source) name(path string) string {
	if s.commit != "" {
		return strings.Replace(s.ref(path), "@"+s.commit, "@"+vcs.Short(s.commit), 1)
	}
	return s.ref(path)
}
