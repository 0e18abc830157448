package checkpoint

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"tensormorph/internal/demo"
	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/vcs"
)

// DemoRun is the built-in trace.
const DemoRun = demoScheme + "run"

// RunRef is [WEIGHTS+]FILE[@STEP]. Weights and Step may be empty.
type RunRef struct {
	Weights, File, Step string
}

func (r RunRef) String() string {
	ref := r.File
	if r.Weights != "" {
		ref = r.Weights + "+" + ref
	}
	if r.Step != "" {
		ref += "@" + r.Step
	}
	return ref
}

// At is the reference of one step.
func (r RunRef) At(step int64) RunRef {
	r.Step = strconv.FormatInt(step, 10)
	return r
}

// IsRunFile reports whether a file's name is that of a trace.
func IsRunFile(name string) bool { return strings.EqualFold(filepath.Ext(name), tmrun.Extension) }

// CutRun divides the reference of a run. A + or an @ may also be part of a name, so a path that exists is never divided.
func CutRun(ref string) (run RunRef, found bool) {
	if storage.Exists(ref) {
		return RunRef{File: ref}, isRun(ref)
	}
	if run, found = cutProbeRun(ref); found {
		return run, true
	}
	if at := strings.LastIndexByte(ref, '@'); at > 0 && !strings.ContainsAny(ref[at:], `/\+:`) {
		ref, run.Step = ref[:at], ref[at+1:]
	}
	if strings.Count(ref, "+") > mostAdapters {
		return RunRef{}, false
	}
	// The longest end that is a run on the disk wins, and otherwise the shortest is worth an error of its own.
	for start := 0; ; {
		run.Weights, run.File = unwrapPasted(ref[:max(0, start-1)]), Unwrap(ref[start:])
		next := strings.IndexByte(ref[start:], '+')
		if next < 0 || storage.Exists(run.File) {
			return run, isRun(run.File)
		}
		start += next + 1
	}
}

// isRun goes by the name, or else by a local file's first bytes.
func isRun(ref string) bool {
	info, err := storage.Stat(ref)
	switch {
	case err != nil:
		isElsewhere := vcs.IsRef(ref) || hub.IsURL(ref) || strings.Contains(ref, ":") && !filepath.IsAbs(ref)
		return ref == DemoRun || IsRunFile(ref) && !isElsewhere
	case IsRunFile(ref) || !info.Mode().IsRegular():
		return IsRunFile(ref) && !info.IsDir()
	}
	file, err := os.Open(ref)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(tmrun.Magic))
	_, err = io.ReadFull(file, start)
	return err == nil && tmrun.Recognise(start)
}

// OpenRunFile opens the File of a RunRef. The file's name opens it again from any folder.
func OpenRunFile(ctx context.Context, ref string) (file storage.File, release func() error, err error) {
	if ref == DemoRun {
		tree := storage.Builtin{Label: "demo", Files: demo.Files()}
		file, err = tree.Open(ctx, "run"+tmrun.Extension)
		return renamedFile{file, DemoRun}, tree.Close, err
	}
	path, err := storage.Absolute(ref)
	if err != nil {
		return nil, nil, storage.Explain(ref, err)
	}
	local, err := storage.OpenGrowing(path)
	if err != nil {
		return nil, nil, err
	}
	return local, local.Close, nil
}

type renamedFile struct {
	storage.File
	name string
}

func (f renamedFile) Name() string { return f.name }

// misplacedRun is the error for a trace that is met where weights are read.
func misplacedRun(name string) error {
	return fault.New(name, "this is a runtime trace, which opens only from a local file, and only after any weights").
		WithCure("write FILE.tmrun, or MODEL+FILE.tmrun")
}

// IsAtHand reports whether a reference opens from this machine's files as they lie, with no need of the network.
func IsAtHand(ref string) bool {
	for _, part := range SplitAdapters(ref) {
		if !IsDemo(part) && !storage.Exists(part) {
			return false
		}
	}
	return true
}
