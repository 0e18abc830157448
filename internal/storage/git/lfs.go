package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/vcs"
	"tensormorph/internal/text"
)

const (
	smallestPointer = 120
	largestPointer  = 1024
)

var pointer = regexp.MustCompile(
	`\Aversion https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*\z`)

// followPointers gives each entry that is an LFS pointer the id and the size of what it stands for.
func (r *Repository) followPointers(ctx context.Context, entries map[string]entry) error {
	var paths []string
	var ids bytes.Buffer
	for path, listed := range entries {
		if listed.size >= smallestPointer && listed.size <= largestPointer {
			paths = append(paths, path)
			fmt.Fprintln(&ids, listed.blob)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	call := r.call("cat-file", "--batch")
	call.Input = &ids
	out, err := call.Output(ctx)
	if err != nil {
		return err
	}
	blobs := bufio.NewReader(bytes.NewReader(out))
	for _, path := range paths {
		listed := entries[path]
		content := make([]byte, listed.size+1) // with the line break after it
		_, headerErr := blobs.ReadString('\n')
		if _, err := io.ReadFull(blobs, content); err != nil || headerErr != nil {
			return fault.New(r.Root, "git cannot read %q", path).WithCure("run `git fsck` there")
		}
		entries[path] = listed.following(content)
	}
	return nil
}

// following leaves an entry as it is unless its content is a pointer.
func (e entry) following(content []byte) entry {
	if match := pointer.FindSubmatch(content); match != nil {
		e.lfsID = string(match[1])
		e.size, _ = strconv.ParseInt(string(match[2]), 10, 64)
	}
	return e
}

func (r *Repository) objectPath(ctx context.Context, id string) string {
	moved, _ := r.answer(ctx, "config", "--get", "lfs.storage")
	return filepath.Join(absolute(r.gitDir, cmp.Or(moved, "lfs")), "objects", id[:2], id[2:4], id)
}

func (s *Snapshot) openObject(ctx context.Context, path string, found entry) (storage.File, error) {
	name, place := s.nameOf(path), s.repo.objectPath(ctx, found.lfsID)
	object, err := storage.OpenLocal(place)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(name, "its Git LFS object (%s) is not on this machine", humanize.IBytes(uint64(found.size))).
			WithCure("run `%s`", s.fetchCommand(ctx, path))
	}
	if err != nil {
		return nil, err
	}
	if object.Size() != found.size {
		_ = object.Close()
		return nil, fault.New(name, "its Git LFS object has %d bytes, and should have %d", object.Size(), found.size).
			WithCure("delete %s, and run `%s`", place, s.fetchCommand(ctx, path))
	}
	s.objects = append(s.objects, object)
	return &file{File: object, name: name, identity: found.lfsID}, nil
}

// fetchCommand fetches a file with its neighbours, since a model is often several.
func (s *Snapshot) fetchCommand(ctx context.Context, path string) string {
	remote := "origin"
	if out, _ := s.repo.answer(ctx, "remote"); out != "" && !strings.Contains("\n"+out+"\n", "\norigin\n") {
		remote, _, _ = strings.Cut(out, "\n")
	}
	pattern := "/" + path[:strings.LastIndexByte(path, '/')+1] + "*" + filepath.Ext(path)
	return fmt.Sprintf("git -C %s lfs fetch %s %s --include=%s",
		text.ShellWord(s.repo.Root), text.ShellWord(remote), vcs.Short(s.commit), text.ShellWord(pattern))
}
