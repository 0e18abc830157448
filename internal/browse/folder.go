// Package browse looks through the folders of this machine for what can be opened.
package browse

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/morph/recipefile"
	"tensormorph/internal/project"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const (
	mostFolderEntries = 2000
	// mostPeeked bounds the look into each subfolder, which may be a data set on a slow disk.
	mostPeeked = 500
)

// Folder lists the folders, model files and projects in a folder of this machine.
func Folder(path string) (api.Folder, error) {
	path, err := storage.Absolute(checkpoint.Unwrap(path))
	if err != nil {
		return api.Folder{}, storage.Explain(path, err)
	}
	children, err := readFolder(path, -1)
	if err != nil {
		return api.Folder{}, storage.Explain(path, err)
	}
	folder := api.Folder{Path: path, IsModel: holdsModel(path, children), Entries: []api.FolderEntry{}}
	if parent := filepath.Dir(path); parent != path {
		folder.Parent = parent
	}
	peeked := 0
	for _, child := range children {
		isRecipe := peeked < mostPeeked && recipefile.HasExtension(child.Name())
		if isRecipe {
			isRecipe, peeked = recipefile.IsListed(filepath.Join(path, child.Name())), peeked+1
		}
		if entry, shown := folderEntry(path, child, isRecipe); shown {
			folder.Entries = append(folder.Entries, entry)
		}
	}
	slices.SortFunc(folder.Entries, foldersFirst)
	folder.Omitted = max(0, len(folder.Entries)-mostFolderEntries)
	folder.Entries = folder.Entries[:len(folder.Entries)-folder.Omitted]
	for i, entry := range folder.Entries {
		if entry.IsFolder {
			folder.Entries[i].IsModel = HoldsModel(entry.Path)
		}
	}
	return folder, nil
}

// HoldsModel goes by the names of a folder's first entries.
func HoldsModel(path string) bool {
	children, _ := readFolder(path, mostPeeked)
	return holdsModel(path, children)
}

// HoldsAnything is false of a folder that is empty or cannot be read.
func HoldsAnything(path string) bool {
	children, _ := readFolder(path, 1)
	return len(children) > 0
}

func readFolder(path string, most int) ([]os.DirEntry, error) {
	// The trailing dot fails at once for a named pipe, which would otherwise block.
	folder, err := os.Open(path + string(filepath.Separator) + ".")
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.ReadDir(most)
}

func holdsModel(path string, children []os.DirEntry) bool {
	if strings.HasPrefix(filepath.Base(path), "models--") {
		found, _ := fs.Glob(os.DirFS(path), "snapshots/*/*.safetensors")
		return len(found) > 0
	}
	return slices.ContainsFunc(children, func(child os.DirEntry) bool {
		return checkpoint.IsModelFile(child.Name()) || child.Name() == "model_index.json"
	})
}

func folderEntry(folder string, child os.DirEntry, isRecipe bool) (entry api.FolderEntry, shown bool) {
	entry = api.FolderEntry{Name: child.Name(), Path: filepath.Join(folder, child.Name())}
	entry.IsModel = isRecipe || checkpoint.IsModelFile(entry.Name) || checkpoint.IsRunFile(entry.Name)
	opens := entry.IsModel || project.IsFile(entry.Name)
	if strings.HasPrefix(entry.Name, ".") || (child.Type().IsRegular() && !opens) {
		return entry, false
	}
	if info, err := os.Stat(entry.Path); err == nil {
		if entry.IsFolder = info.IsDir(); !entry.IsFolder {
			entry.Bytes = info.Size()
		}
	}
	return entry, entry.IsFolder || opens
}

func foldersFirst(a, b api.FolderEntry) int {
	switch {
	case a.IsFolder == b.IsFolder:
		return cmp.Or(text.CompareNaturally(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
	case a.IsFolder:
		return -1
	}
	return 1
}
