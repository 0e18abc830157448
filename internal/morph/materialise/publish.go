package materialise

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const journalName = ".swap.json"

// move is one rename between the stage and the destination.
type move struct {
	// Staged is a name in the stage, and Name one in the destination.
	Staged, Name string
	// Retires says that an old file goes into the stage.
	Retires bool
}

// publish makes the staged files the checkpoint.
func (s *stage) publish() error {
	if !storage.Exists(s.real) {
		return explainWrite(s.named, s.renameWhole())
	}
	// Anything may have happened to the folder while the weights were written.
	displaced, err := s.displaced(s.names)
	if err != nil {
		return err
	}
	return explainWrite(s.named, s.swap(s.moves(displaced)))
}

func (s *stage) renameWhole() error {
	whole := filepath.Join(s.folder, ".whole")
	for _, name := range inOrderOfArrival(s.names) {
		if err := rename(s.part(name), filepath.Join(whole, name)); err != nil {
			return err
		}
	}
	syncFolders(whole, s.names)
	if err := os.Rename(whole, s.real); err != nil {
		return err
	}
	for folder := s.real; folder != s.above; folder = filepath.Dir(folder) {
		storage.SyncFolder(filepath.Dir(folder))
	}
	return nil
}

// inOrderOfArrival keeps a folder from loading until it is whole: the index tells of the shards that are still
// missing, and transformers begins with the config.
func inOrderOfArrival(names []string) []string {
	rank := func(name string) int {
		switch {
		case name == "config.json" || name == "adapter_config.json":
			return 3
		case !text.MatchesAny(weightFiles, name):
			return 0
		case filepath.Ext(name) == ".json":
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

// moves takes all the old files out before any new one comes in, so that the two are never mixed.
func (s *stage) moves(displaced []string) (moves []move) {
	for i, name := range slices.Backward(inOrderOfArrival(displaced)) {
		moves = append(moves, move{Staged: fmt.Sprintf(".%d.old", i), Name: name, Retires: true})
	}
	for _, name := range inOrderOfArrival(s.names) {
		moves = append(moves, move{Staged: filepath.Base(s.part(name)), Name: name})
	}
	return moves
}

func (s *stage) ends(m move) (from, to string) {
	from, to = filepath.Join(s.folder, m.Staged), filepath.Join(s.real, m.Name)
	if m.Retires {
		return to, from
	}
	return from, to
}

// swap cannot be atomic, so it first notes its moves in a journal. They count only once that is removed.
func (s *stage) swap(moves []move) error {
	if err := s.writeJournal(moves); err != nil {
		return err
	}
	for _, m := range moves {
		if err := rename(s.ends(m)); err != nil {
			return err
		}
	}
	syncFolders(s.real, s.names)
	if err := os.Remove(filepath.Join(s.folder, journalName)); err != nil {
		return err
	}
	storage.SyncFolder(s.folder)
	return nil
}

func (s *stage) writeJournal(moves []move) error {
	journal, _ := json.Marshal(moves) // texts always encode
	defer storage.SyncFolder(s.folder)
	return writeSynced(filepath.Join(s.folder, journalName), journal)
}

// undoSwap takes back those moves of the journal that were made. It can itself be cut short and run again.
func (s *stage) undoSwap() error {
	path := filepath.Join(s.folder, journalName)
	if !storage.Exists(path) {
		return nil
	}
	journal, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var moves []move
	_ = json.Unmarshal(journal, &moves) // no move follows a journal that is incomplete
	for _, m := range slices.Backward(moves) {
		from, to := s.ends(m)
		if !filepath.IsLocal(m.Name) || !filepath.IsLocal(m.Staged) || storage.Exists(from) || !storage.Exists(to) {
			continue
		}
		if err := rename(to, from); err != nil {
			return err
		}
		if !m.Retires && filepath.Dir(m.Name) != "." {
			_ = os.Remove(filepath.Dir(to)) // only if it is empty
		}
	}
	storage.SyncFolder(s.real)
	return os.Remove(path)
}

func (d destination) isMidSwap() bool {
	beside, inside := d.stagingFolders()
	return storage.Exists(filepath.Join(beside, journalName)) || storage.Exists(filepath.Join(inside, journalName))
}

// CheckSettled refuses a folder, or a file in one, that is between an old checkpoint and a new. It may lack shards or
// its config, and would be misread.
func CheckSettled(path string) error {
	folder := path
	if !storage.IsFolder(path) {
		folder = filepath.Dir(path)
	}
	if !storage.Exists(filepath.Join(folder, stagingSuffix, journalName)) || !storage.Exists(path) {
		return nil
	}
	return fault.New(folder, "a morph has not finished replacing this checkpoint, whose other files lie in %s", stagingSuffix).
		WithCure("if it was interrupted, run it again: with --force to finish, or without to get the old checkpoint back")
}

func rename(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// syncFolders syncs root, and the folders in it that hold any of the files.
func syncFolders(root string, names []string) {
	for _, name := range names {
		if folder := filepath.Dir(name); folder != "." {
			storage.SyncFolder(filepath.Join(root, folder))
		}
	}
	storage.SyncFolder(root)
}
