package tmrun

import (
	"bytes"
	"compress/flate"
	"context"
	"io"
	"slices"
	"strconv"

	"tensormorph/internal/storage"
)

const (
	windowSize = 2 << 10
	// peekSize covers zlib's header, a table of codes and a few words.
	peekSize   = 160
	zlibHeader = 2
)

// Refresh finds the steps that were added since the last look. It reads the start of each new frame.
func (f *File) Refresh(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.checkSame(ctx); err != nil {
		return err
	}
	w := walker{File: f}
	f.size, f.blocked = f.file.Size(), false
	for f.walked+HeaderSize <= f.size {
		start, err := w.bytesAt(ctx, f.walked, HeaderSize+peekSize)
		if err != nil {
			return err
		}
		next := frame{at: f.walked, header: [HeaderSize]byte(start)}
		if f.blocked = !next.isPlausible(); f.blocked || next.payload().End() > f.size {
			break
		}
		if err := w.take(ctx, next, start[HeaderSize:]); err != nil {
			return err
		}
		f.walked = next.next()
	}
	return w.dropTornSteps(ctx)
}

// walker is one pass over new frames.
type walker struct {
	*File
	window   storage.Span
	buffer   [windowSize]byte
	inflater io.ReadCloser
	// unchecked says that the last step was taken on the strength of its first bytes.
	unchecked bool
}

// bytesAt returns fewer bytes at the end of the file.
func (w *walker) bytesAt(ctx context.Context, offset, length int64) ([]byte, error) {
	length = min(length, w.size-offset)
	if offset+length > w.window.End() {
		w.window = storage.Span{Offset: offset, Length: min(windowSize, w.size-offset)}
		if err := w.file.ReadAt(ctx, w.buffer[:w.window.Length], offset); err != nil {
			return nil, err
		}
	}
	return w.buffer[offset-w.window.Offset:][:length], nil
}

func (w *walker) take(ctx context.Context, next frame, start []byte) (err error) {
	switch {
	case next.is(StepFrame):
		err = w.takeStep(ctx, next, start)
	case next.is(DoneFrame):
		var done Done
		if _, err = next.decode(ctx, w.file, &done); err == nil {
			w.done = &done
		}
	default:
		return nil
	}
	w.closed = next.next()
	if isFlaw(err) {
		w.damage = append(w.damage, w.damaged("a "+string(next.header[:4])+" frame", next, err))
		return nil
	}
	return err
}

// takeStep believes a frame's first bytes if they give the number that was to be expected. Otherwise it checks them.
func (w *walker) takeStep(ctx context.Context, next frame, start []byte) error {
	number, found := w.peekNumber(start)
	switch {
	case !found:
		var record struct{ Step int64 }
		if _, err := next.decode(ctx, w.file, &record); err != nil {
			return err
		}
		number = record.Step
	case number != w.expected():
		if _, err := next.read(ctx, w.file); err != nil {
			return err
		}
	}
	if number < 0 {
		return flaw("its number is negative")
	}
	w.unchecked = true
	if place, replaces := w.find(number); replaces {
		w.steps[place].frame = next
	} else {
		w.steps = slices.Insert(w.steps, place, stepFrame{next, number})
	}
	return nil
}

// expected goes on at the pace of the last two steps.
func (w *walker) expected() int64 {
	count := len(w.steps)
	if count < 2 {
		return -1
	}
	return 2*w.steps[count-1].number - w.steps[count-2].number
}

// peekNumber inflates the first bytes of a STEP, which give its number if that is the first key.
func (w *walker) peekNumber(start []byte) (number int64, found bool) {
	compressed := bytes.NewReader(start[min(len(start), zlibHeader):])
	if resetter, ok := w.inflater.(flate.Resetter); !ok || resetter.Reset(compressed, nil) != nil {
		w.inflater = flate.NewReader(compressed)
	}
	var text [32]byte
	length, _ := io.ReadFull(w.inflater, text[:]) // the stream is cut short, and gives what it can
	rest, isFirst := bytes.CutPrefix(text[:length], []byte(`{"step":`))
	digits, _, isWhole := bytes.Cut(rest, []byte(","))
	number, err := strconv.ParseInt(string(bytes.TrimSpace(digits)), 10, 64)
	return number, isFirst && isWhole && err == nil
}

// dropTornSteps makes sure of the last step: after a loss of power, a file may have its length and not its bytes.
func (w *walker) dropTornSteps(ctx context.Context) error {
	for w.unchecked && len(w.steps) > 0 {
		last := w.steps[len(w.steps)-1]
		_, err := last.read(ctx, w.file)
		if !isFlaw(err) {
			return err
		}
		w.damage = append(w.damage, w.damaged("step "+strconv.FormatInt(last.number, 10), last.frame, err))
		w.steps = w.steps[:len(w.steps)-1]
	}
	return nil
}
