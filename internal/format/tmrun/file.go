package tmrun

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const traceAgain = "copy the file again, or trace the model again"

// File is an open run, which may still grow. Its methods may be called from many goroutines.
type File struct {
	file      storage.File
	head      Head
	headFrame frame
	identity  string

	mu sync.Mutex
	// walked is where the first frame begins that is not yet known to be whole, and size the file's at that time.
	walked, size int64
	steps        []stepFrame // by number
	// closed is where the last STEP or DONE ends. Frames after it belong to a step that does not exist yet.
	closed  int64
	done    *Done
	damage  []*fault.Error // of the frames that were passed over
	blocked bool           // the walk has met bytes that are no frame
}

type stepFrame struct {
	frame
	number int64
}

// Open reads a run's HEAD and finds its whole steps, of which there may be none yet. The file's Size may grow.
func Open(ctx context.Context, file storage.File) (*File, error) {
	start := make([]byte, min(file.Size(), format.HeadSize))
	if err := file.ReadAt(ctx, start, 0); err != nil {
		return nil, err
	}
	if err := checkStart(file.Name(), start); err != nil {
		return nil, err
	}
	f := &File{file: file, headFrame: frame{at: HeaderSize, header: [HeaderSize]byte(start[HeaderSize:])}}
	if err := f.readHead(ctx); err != nil {
		return nil, err
	}
	f.walked, f.closed = f.headFrame.next(), f.headFrame.next()
	if err := f.Refresh(ctx); err != nil {
		return nil, err
	}
	return f, nil
}

func checkStart(name string, start []byte) error {
	if len(start) < 2*HeaderSize && (Recognise(start) || bytes.HasPrefix([]byte(Magic), start)) {
		return cutInHead(name)
	}
	if !Recognise(start) {
		if impostor := format.Impostor(name, start); impostor != nil {
			return impostor
		}
		return fault.New(name, "not a runtime trace, since it does not begin with TMRUN").
			WithCure("name a file that tensormorph.trace wrote")
	}
	switch version := binary.LittleEndian.Uint32(start[len(Magic):]); {
	case version > Version:
		return fault.New(name, "the trace has version %d of the format, and this tmorph reads up to %d", version, Version).
			WithCure("update tmorph")
	case version == 0:
		return fault.New(name, "the trace's version is 0, which no probe writes").WithCure(traceAgain)
	}
	return nil
}

func cutInHead(name string) error {
	return fault.New(name, "the trace ends before it has described its model, so it has no whole step").
		WithCure("wait if it is still being written, or else trace the model again")
}

func (f *File) readHead(ctx context.Context) error {
	switch {
	case !f.headFrame.is(HeadFrame) || !f.headFrame.isPlausible():
		return fault.New(f.Name(), "the trace does not begin with a HEAD frame").WithCure(traceAgain)
	case f.headFrame.payload().End() > f.file.Size():
		return cutInHead(f.Name())
	}
	payload, err := f.headFrame.decode(ctx, f.file, &f.head)
	if err == nil {
		err = f.head.Check()
	}
	if isFlaw(err) {
		return f.damaged("the HEAD frame", f.headFrame, err)
	}
	f.identity = fmt.Sprintf("run:%x", xxh3.Hash128(payload).Bytes())
	return err
}

func (f *File) damaged(what string, which frame, why error) *fault.Error {
	return fault.New(f.Name(), "%s, at byte %d, is damaged: %v", what, which.at, why).WithCure(traceAgain)
}

// Name says which file this is.
func (f *File) Name() string { return f.file.Name() }

// Identity tells this run from others, and stays the same as it grows.
func (f *File) Identity() string { return f.identity }

// Head describes the model that ran. The caller must not change it.
func (f *File) Head() *Head { return &f.head }

// Steps lists the numbers of the whole steps, rising.
func (f *File) Steps() []int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	numbers := make([]int64, len(f.steps))
	for i, step := range f.steps {
		numbers[i] = step.number
	}
	return numbers
}

// Done is nil for a run that was killed, or still goes on.
func (f *File) Done() *Done {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.done
}

// Findings tell of damaged frames, and of an end that is missing, came early or came by an exception.
func (f *File) Findings() []format.Finding {
	const mostTold = 3
	f.mu.Lock()
	defer f.mu.Unlock()
	var findings []format.Finding
	for _, damage := range f.damage[:min(len(f.damage), mostTold)] {
		findings = append(findings, format.Finding{Severity: format.Warning, Code: format.FileDamaged, Fault: damage})
	}
	if f.done != nil && f.done.Stopped != "" {
		stop := fault.New(f.Name(), "the trace stopped while the model ran on: %.300q", f.done.Stopped).
			WithCure("for the later steps, trace it again with a larger budget or with less captured")
		findings = append(findings, format.Finding{Severity: format.Warning, Code: format.RunUnfinished, Fault: stop})
	}
	if end := f.irregularEnd(); end != nil {
		findings = append(findings, format.Finding{Severity: format.Warning, Code: format.RunUnfinished, Fault: end})
	}
	return findings
}

func (f *File) irregularEnd() *fault.Error {
	const ifLive = "if it still goes on, open it again for its later steps"
	switch {
	case f.done != nil && f.done.Broken != "":
		return fault.New(f.Name(), "the run ends early: %.700s", text.Printable(f.done.Broken)).WithCure("the steps up to there are kept")
	case f.done != nil && f.done.Error != "":
		return fault.New(f.Name(), "an exception ended the run: %.300q", f.done.Error)
	case f.done != nil || len(f.steps) == 0:
		return nil
	}
	last := f.steps[len(f.steps)-1].number
	switch {
	case f.blocked:
		return fault.New(f.Name(), "no frame begins at byte %d, so the run opens up to step %d, its last whole one", f.walked, last).
			WithCure(traceAgain)
	case f.size > f.closed:
		return fault.New(f.Name(), "the trace is cut off, so it opens up to step %d, its last whole one", last).WithCure(ifLive)
	}
	return fault.New(f.Name(), "the run has not ended, or was killed after step %d", last).WithCure(ifLive)
}

// find returns the place of a step in the list, or where it would be.
func (f *File) find(number int64) (int, bool) {
	return slices.BinarySearchFunc(f.steps, number, func(s stepFrame, number int64) int { return cmp.Compare(s.number, number) })
}

// holds checks that a frame is still in its place. A new run under the same name begins by emptying the file.
func (f *File) holds(ctx context.Context, which frame) error {
	var now [HeaderSize]byte
	if f.file.Size() >= which.payload().End() {
		if err := f.file.ReadAt(ctx, now[:], which.at); err != nil {
			return err
		}
	}
	if now != which.header {
		return fault.New(f.Name(), "another run has overwritten the trace since it was opened").WithCure("open it again")
	}
	return ctx.Err()
}

// Stale reports whether another run has taken this one's place. One that has only grown is not stale.
func (f *File) Stale() bool {
	if local, ok := f.file.(interface{ Replaced() bool }); ok && local.Replaced() {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.checkSame(context.Background()) != nil
}

func (f *File) checkSame(ctx context.Context) error {
	err := f.holds(ctx, f.headFrame)
	if err == nil && len(f.steps) > 0 {
		return f.holds(ctx, f.steps[len(f.steps)-1].frame)
	}
	return err
}
