// Package lobtest stands in for the lob program. It shows only that tmorph keeps to its own assumptions about Lob.
package lobtest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

const program = `#!/bin/sh
echo "$*" >>.lob/calls
case $1 in
status) cat .lob/status ;;
log) cat ".lob/logs/${2:-main}" 2>/dev/null || { echo "error: unknown revision $2" >&2; exit 1; } ;;
export) [ "$3 $4 $5" = "--format safetensors -o" ] && cp -R ".lob/trees/$2" "$6" ;;
*) exit 2 ;;
esac
`

// Repo is a folder in which the stand-in answers. Its present branch is main.
type Repo struct {
	t    testing.TB
	Root string
	logs map[string]string
}

// New puts the stand-in on PATH.
func New(t testing.TB) *Repo {
	t.Helper()
	bin := t.TempDir()
	testkit.Check(t, os.WriteFile(filepath.Join(bin, "lob"), []byte(program), 0o755))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Check(t, err)
	r := &Repo{t: t, Root: root, logs: map[string]string{}}
	r.Set("status", "On branch main\nnothing to commit\n")
	return r
}

// Set replaces one of the stand-in's files, such as logs/main.
func (r *Repo) Set(name, content string) {
	testkit.Write(r.t, filepath.Join(r.Root, ".lob", name), []byte(content))
}

// Commit adds a commit that exports as these files, and returns its id. A new branch starts from main.
func (r *Repo) Commit(branch, title string, files map[string][]byte) string {
	if r.logs[branch] == "" {
		r.logs[branch] = r.logs["main"]
	}
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(title+r.logs[branch])))
	r.logs[branch] = fmt.Sprintf("commit %s\nAuthor: Ada\n\n    %s\n\n%s", id, title, r.logs[branch])
	for _, name := range []string{branch, id, id[:7]} {
		r.Set("logs/"+name, r.logs[branch])
	}
	for name, content := range files {
		r.Set("trees/"+id+"/"+name, string(content))
	}
	return id
}

// Calls counts the runs of one command so far.
func (r *Repo) Calls(command string) int {
	calls, _ := os.ReadFile(filepath.Join(r.Root, ".lob", "calls"))
	return strings.Count("\n"+string(calls), "\n"+command)
}
