package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
)

// shipped are the checkout's files that go into every archive, under the same paths, so that the docs' links hold.
var shipped = []string{
	"LICENSE", "README.md",
	"docs/*.md", "docs/openapi.json", "docs/*/*.*",
	"sdk/python/README.md", "sdk/python/pyproject.toml", "sdk/python/tensormorph/*.py", "sdk/python/tensormorph/py.typed",
	"sdk/cluster/*.py", "sdk/cluster/*.sh",
	"sdk/plugin/examples/*/*.go", "sdk/plugin/examples/*/*.[ch]",
}

// completionFiles are named as each shell looks for them.
var completionFiles = map[string]string{"bash": "tmorph.bash", "zsh": "_tmorph", "fish": "tmorph.fish", "powershell": "tmorph.ps1"}

// commonMembers are those that do not depend on the target.
func commonMembers(tools *toolchain) ([]member, error) {
	members, err := readMembers(os.DirFS(tools.checkout), shipped)
	if err != nil {
		return nil, err
	}
	tmorph, err := tools.build(host)
	if err != nil {
		return nil, err
	}
	for shell, file := range completionFiles {
		script, err := output(exec.Command(tmorph.path, "completion", shell))
		if err != nil {
			return nil, err
		}
		members = append(members, member{path: "completions/" + file, content: script})
	}
	return members, nil
}

func readMembers(checkout fs.FS, patterns []string) (members []member, err error) {
	for _, pattern := range patterns {
		paths, _ := fs.Glob(checkout, pattern)
		if len(paths) == 0 {
			return nil, fmt.Errorf("no file matches %s; restore it, or change the list in scripts/release/members.go", pattern)
		}
		for _, path := range paths {
			content, err := fs.ReadFile(checkout, path)
			if err != nil {
				return nil, err
			}
			// The file's own mode would depend on the system and on the user's umask.
			members = append(members, member{path: path, content: content, isExecutable: bytes.HasPrefix(content, []byte("#!"))})
		}
	}
	return members, nil
}
