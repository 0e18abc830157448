package hub

import (
	"context"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"path/filepath"

	"tensormorph/internal/progress"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/remote"
)

// silencesOfPatience is how many download timeouts another process may let pass without a byte before we do without it.
const silencesOfPatience = 6

var (
	errWrongHash  = errors.New("wrong hash")
	errUnwritable = errors.New("the shared cache cannot take this file")
)

// Download brings the whole file onto this machine: into the shared cache, or failing that into the range cache.
func (f *file) Download(ctx context.Context, task *progress.Task) error {
	if f.client.settings.Offline && f.opened.Missing(storage.Span{Length: f.key.Size}) > 0 {
		return offline(f.ref())
	}
	err := f.downloadShared(ctx, task)
	if errors.Is(err, errUnwritable) {
		if f.opened.Whole() != nil {
			return nil
		}
		return f.assemble(ctx, nil, task)
	}
	return err
}

func (f *file) downloadShared(ctx context.Context, task *progress.Task) error {
	shared, commit := f.snapshot.repo.shared, f.snapshot.commit
	pointer := shared.snapshotPath(commit, f.path)
	if !hasSize(pointer, f.key.Size) {
		unlock, err := shared.lockBlob(ctx, f.key.ID, silencesOfPatience*f.client.settings.DownloadTimeout)
		if err != nil {
			return errUnwritable
		}
		defer unlock()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		f.opened.LookOnDisk() // whoever held the lock may have done the work
		if err := f.makeBlob(ctx, shared.blobPath(f.key.ID), task); err != nil {
			return err
		}
		pointer = shared.addToSnapshot(commit, f.path, f.key.ID)
	}
	if f.opened.Adopt(pointer) != nil {
		return errUnwritable
	}
	if exists(shared.snapshotPath(commit, f.path)) {
		f.snapshot.advanceRef()
	}
	f.opened.DiscardRanges()
	return nil
}

func (f *file) makeBlob(ctx context.Context, blob string, task *progress.Task) error {
	if hasSize(blob, f.key.Size) {
		return nil
	}
	if exists(blob) {
		// People edit files such as config.json through the snapshot's link. That work is not ours to overwrite.
		return errUnwritable
	}
	if whole := f.opened.Whole(); whole != nil {
		if original, err := filepath.EvalSymlinks(whole.Name()); err == nil && os.Link(original, blob) == nil {
			return nil
		}
	}
	partial, err := os.OpenFile(blob+".incomplete", os.O_RDWR|os.O_CREATE, sharedFileMode)
	if err != nil {
		return errUnwritable
	}
	if err := f.assemble(ctx, partial, task); err != nil {
		_ = partial.Close()
		if hasSize(partial.Name(), 0) {
			_ = os.Remove(partial.Name())
		}
		return err
	}
	if err = errors.Join(partial.Sync(), partial.Close()); err == nil {
		err = os.Rename(partial.Name(), blob)
	}
	if err != nil && !hasSize(blob, f.key.Size) {
		return remote.CannotWrite(filepath.Dir(blob), "HF_HUB_CACHE", err)
	}
	return nil
}

// assemble completes partial, or the range cache if partial is nil, and checks the hash.
func (f *file) assemble(ctx context.Context, partial *os.File, task *progress.Task) error {
	for mayRepeat := true; ; mayRepeat = false {
		whole := &assembly{file: f, partial: partial, hash: f.key.newHash(), task: task}
		err := whole.run(ctx)
		if !errors.Is(err, errWrongHash) {
			return err
		}
		f.opened.DiscardRanges()
		task.Add(-whole.done)
		if partial != nil {
			if err := partial.Truncate(0); err != nil {
				return remote.CannotWrite(filepath.Dir(partial.Name()), "HF_HUB_CACHE", err)
			}
		}
		// If old bytes went in, they may be the ones at fault.
		if !whole.reused || !mayRepeat {
			return wrongHash(f.opened.Name())
		}
	}
}

// assembly is one pass over a file from its first byte to its last.
type assembly struct {
	file    *file
	partial *os.File // always a prefix of the file; nil when the bytes go to the range cache
	hash    hash.Hash
	task    *progress.Task
	done    int64
	reused  bool
}

func (a *assembly) run(ctx context.Context) error {
	f := a.file
	if a.partial != nil {
		if err := a.resume(ctx); err != nil {
			return err
		}
	}
	into := remote.Receiver{
		Held: func(span storage.Span, from remote.Source) error {
			return a.reuse(ctx, from, span.End(), a.write)
		},
		Arrived: a.arrived,
		Task:    a.task,
	}
	err := f.opened.ReadOn(ctx, func() int64 { return a.done }, into)
	if err == nil && hex.EncodeToString(a.hash.Sum(nil)) != f.key.ID {
		return errWrongHash
	}
	return err
}

// resume takes in what an earlier download left.
func (a *assembly) resume(ctx context.Context) error {
	length, err := a.partial.Seek(0, io.SeekEnd)
	if err == nil && length <= a.file.key.Size {
		err = a.reuse(ctx, remote.Unfinished(a.partial.Name()), length, a.count)
		if !errors.Is(err, remote.ErrUnusable) {
			return err
		}
	}
	a.reused = true
	return errWrongHash
}

// reuse passes the bytes up to end from a source on this machine to take.
func (a *assembly) reuse(ctx context.Context, from remote.Source, end int64, take func([]byte) error) error {
	buffer := make([]byte, min(end-a.done, remote.LargestPiece))
	for a.done < end && ctx.Err() == nil {
		data := buffer[:min(end-a.done, remote.LargestPiece)]
		if err := from.ReadAt(ctx, data, a.done); err != nil {
			return err
		}
		if err := take(data); err != nil {
			return err
		}
		a.reused = true
		a.task.Add(int64(len(data)))
	}
	return ctx.Err()
}

func (a *assembly) arrived(offset int64, data []byte) error {
	if err := a.write(data); err != nil {
		return err
	}
	if a.partial == nil {
		return a.file.opened.Keep(offset, data)
	}
	a.file.opened.AdoptPart(a.partial.Name(), storage.Span{Offset: offset, Length: int64(len(data))})
	return nil
}

// write goes to a fixed offset, so that two processes that both got the lock write the same bytes to the same place.
func (a *assembly) write(data []byte) error {
	if a.partial != nil {
		if _, err := a.partial.WriteAt(data, a.done); err != nil {
			return remote.CannotWrite(filepath.Dir(a.partial.Name()), "HF_HUB_CACHE", err)
		}
	}
	return a.count(data)
}

func (a *assembly) count(data []byte) error {
	a.done += int64(len(data))
	_, err := a.hash.Write(data)
	return err
}
