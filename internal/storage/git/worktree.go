package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// indexRecord is a file as `ls-files --stage --debug -z` prints it: its blob, path, time of change and size.
var indexRecord = regexp.MustCompile(`(?s)\d+ ([0-9a-f]+) 0\t([^\x00]+)\x00.*?mtime: (\d+:\d+)\n.*?size: (\d+)\s`)

// Tracked is a file of the work tree that a commit has too.
type Tracked struct {
	// Identity and Size are those of the commit's file.
	Identity string
	Size     int64
	// Untouched says that the work tree has that very content, by git's own record of the file's time and size.
	// Without it, only the bytes can tell.
	Untouched bool
}

// Track sets files of the work tree against a commit, and leaves out those that it lacks. Unlike `git status`, it
// passes none of them through a filter.
func (r *Repository) Track(ctx context.Context, commit string, paths []string) (map[string]Tracked, error) {
	entries, err := r.list(ctx, commit, paths...)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	tracked := map[string]Tracked{}
	for path, listed := range entries {
		tracked[path] = Tracked{Identity: listed.identity(), Size: listed.size}
	}
	out, err := r.call(append([]string{"ls-files", "--stage", "--debug", "-z", "--"}, paths...)...).Output(ctx)
	for _, record := range indexRecord.FindAllStringSubmatch(string(out), -1) {
		blob, path, changed, size := record[1], record[2], record[3], record[4]
		info, err := os.Lstat(filepath.Join(r.Root, filepath.FromSlash(path)))
		if file := tracked[path]; err == nil && blob == entries[path].blob && info.Size() == file.Size {
			now := info.ModTime()
			// The index keeps only 32 bits of a size.
			file.Untouched = changed == fmt.Sprintf("%d:%d", now.Unix(), now.Nanosecond()) && size == fmt.Sprint(uint32(info.Size()))
			tracked[path] = file
		}
	}
	return tracked, err
}
