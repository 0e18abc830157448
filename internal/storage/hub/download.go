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
)

var (
	errWrongHash  = errors.New("wrong hash")
	errUnwritable = errors.New("the shared cache cannot take this file")
)

// download brings the whole file onto this machine: into the shared cache, or failing that into the range cache.
// If less than the whole is wanted, the server has refused to send just that.
func (f *file) download(ctx context.Context, wanted storage.Span) error {
	select {
	case f.content.downloading <- struct{}{}:
		defer func() { <-f.content.downloading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	f.content.forgetDeleted(f.content.all())
	f.lookOnDisk()
	if wanted != f.content.all() {
		if f.Missing(wanted) == 0 {
			return nil
		}
		if allow := f.client.settings.AllowDownload; allow != nil {
			if err := allow(f.Name(), f.Size()); err != nil {
				return err
			}
		}
		f.rangesIgnored.Store(true)
	}
	defer f.rangesIgnored.Store(false)
	if f.client.settings.Offline && f.Missing(wanted) > 0 {
		return offline(f.ref())
	}

	task := f.client.board.Begin("Downloading "+f.path, f.Size())
	defer task.End()
	err := f.downloadShared(ctx, task)
	if errors.Is(err, errUnwritable) {
		if f.content.wholeFile() != nil {
			return nil
		}
		return f.assemble(ctx, nil, task)
	}
	return err
}

func (f *file) downloadShared(ctx context.Context, task *progress.Task) error {
	shared, commit := f.snapshot.repo.shared, f.snapshot.commit
	pointer := shared.snapshotPath(commit, f.path)
	if !hasSize(pointer, f.Size()) {
		unlock, err := shared.lockBlob(ctx, f.content.ID)
		if err != nil {
			return errUnwritable
		}
		defer unlock()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		f.lookOnDisk() // whoever held the lock may have done the work
		if err := f.makeBlob(ctx, shared.blobPath(f.content.ID), task); err != nil {
			return err
		}
		pointer = shared.addToSnapshot(commit, f.path, f.content.ID)
	}
	if f.content.adopt(pointer) != nil {
		return errUnwritable
	}
	if exists(shared.snapshotPath(commit, f.path)) {
		f.snapshot.advanceRef()
	}
	f.content.discardAll()
	return nil
}

func (f *file) makeBlob(ctx context.Context, blob string, task *progress.Task) error {
	if hasSize(blob, f.Size()) {
		return nil
	}
	if exists(blob) {
		// People edit files such as config.json through the snapshot's link. That work is not ours to overwrite.
		return errUnwritable
	}
	if whole := f.content.wholeFile(); whole != nil {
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
	if err != nil && !hasSize(blob, f.Size()) {
		return cannotWrite(filepath.Dir(blob), "HF_HUB_CACHE", err)
	}
	return nil
}

// assemble completes partial, or the range cache if partial is nil, and checks the hash.
func (f *file) assemble(ctx context.Context, partial *os.File, task *progress.Task) error {
	for mayRepeat := true; ; mayRepeat = false {
		whole := &assembly{file: f, partial: partial, hash: f.content.newHash(), task: task}
		err := whole.run(ctx)
		if !errors.Is(err, errWrongHash) {
			return err
		}
		f.content.discardAll()
		task.Add(-whole.done)
		if partial != nil {
			if err := partial.Truncate(0); err != nil {
				return cannotWrite(filepath.Dir(partial.Name()), "HF_HUB_CACHE", err)
			}
		}
		// If old bytes went in, they may be the ones at fault.
		if !whole.reused || !mayRepeat {
			return wrongHash(f.Name())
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
	into := receiver{
		held: func(span storage.Span, from source) error {
			return a.reuse(ctx, from, span.End(), a.write)
		},
		arrived: a.arrived,
		task:    a.task,
	}
	err := f.walk(ctx, between(a.done, f.Size()), into)
	if errors.Is(err, errRangesIgnored) {
		plain := transfer{file: f, left: between(a.done, f.Size()), to: into, plain: true}
		plain.attempts = &retrier{client: f.client}
		err = plain.run(ctx)
	}
	if err == nil && hex.EncodeToString(a.hash.Sum(nil)) != f.content.ID {
		return errWrongHash
	}
	return err
}

// resume takes in what an earlier download left.
func (a *assembly) resume(ctx context.Context) error {
	length, err := a.partial.Seek(0, io.SeekEnd)
	if err == nil && length <= a.file.Size() {
		err = a.reuse(ctx, piece{path: a.partial.Name(), inDownload: true}, length, a.count)
		if !errors.Is(err, errUnusable) {
			return err
		}
	}
	a.reused = true
	return errWrongHash
}

// reuse passes the bytes up to end from a source on this machine to take.
func (a *assembly) reuse(ctx context.Context, from source, end int64, take func([]byte) error) error {
	buffer := make([]byte, min(end-a.done, largestPiece))
	for a.done < end && ctx.Err() == nil {
		data := buffer[:min(end-a.done, largestPiece)]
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
		return a.file.keep(offset, data)
	}
	a.file.content.add(piece{Span: between(offset, a.done), path: a.partial.Name(), inDownload: true})
	return nil
}

// write goes to a fixed offset, so that two processes that both got the lock write the same bytes to the same place.
func (a *assembly) write(data []byte) error {
	if a.partial != nil {
		if _, err := a.partial.WriteAt(data, a.done); err != nil {
			return cannotWrite(filepath.Dir(a.partial.Name()), "HF_HUB_CACHE", err)
		}
	}
	return a.count(data)
}

func (a *assembly) count(data []byte) error {
	a.done += int64(len(data))
	_, err := a.hash.Write(data)
	return err
}
