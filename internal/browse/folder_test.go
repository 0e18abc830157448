package browse

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/testkit"
)

func TestFolderListsFoldersThenModelFiles(t *testing.T) {
	root := testkit.Folder(t, map[string][]byte{
		"a.safetensors": {1, 2}, "notes.txt": {}, ".hidden/x": {}, "run-10/model.safetensors": {}, "run-9/log": {},
	})
	folder, err := Folder(root)
	testkit.Check(t, err)
	var got []string
	for _, entry := range folder.Entries {
		got = append(got, fmt.Sprint(entry.Name, " ", entry.IsModel, entry.Bytes))
	}
	want := []string{"run-9 false 0", "run-10 true 0", "a.safetensors true 2"}
	if !slices.Equal(got, want) || !folder.IsModel || folder.Parent != filepath.Dir(root) {
		t.Errorf("listed %q in %+v", got, folder)
	}
	_, err = Folder(filepath.Join(root, "absent"))
	testkit.WantError(t, err, "no such file or folder")
}
