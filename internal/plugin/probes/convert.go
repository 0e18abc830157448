package probes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
)

const (
	// chunkSize is the most that one feed holds.
	chunkSize = 64 << 10
	// A plugin may answer with freeOutput, and mostGrowth times what it was fed. Deflate itself gains no more.
	freeOutput = 64 << 20
	mostGrowth = 1024
)

// conversion is one source's way through one instance of a plugin.
type conversion struct {
	plugin *plugin.Plugin
	// identity tells the source from others.
	identity string
	// onStep, unless nil, is told each time that there are new steps to read.
	onStep func()

	session       *plugin.Session
	recorder      recorder
	fed, answered int64
}

// outcome is how a conversion ended. Whatever it says, the file is a whole run.
type outcome struct {
	steps int
	// broken says why the source was not read to its end, or is empty.
	broken string
	// isLasting says that converting the same bytes again would end in the same way.
	isLasting bool
}

// run feeds the plugin each read of source as it comes. Its error is that of ctx, or of writing the run.
func (c *conversion) run(ctx context.Context, source io.Reader, to *os.File) (outcome, error) {
	file, err := newRunFile(to)
	if err != nil {
		return outcome{}, err
	}
	defer file.close()
	manifest := &c.plugin.Manifest
	c.recorder = recorder{file: file, head: head{Source: c.identity}}
	c.recorder.head.Probe = manifest.Name + " " + manifest.Version
	c.session = c.plugin.Session()
	defer c.session.Close()

	result := outcome{isLasting: true}
	err = c.feedAll(ctx, source)
	bad, isBad := errors.AsType[badSource](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		// The steps of a stream cannot be had again, so its run is closed in order.
		return outcome{}, errors.Join(ctx.Err(), c.recorder.finish("tmorph ended before the source did"))
	case isBad:
		result.broken = fmt.Sprintf("the plugin %s cannot read the source: %s", manifest.Name, bad)
	case errors.Is(err, plugin.ErrStopped), errors.As(err, new(unreadable)):
		result.broken, result.isLasting = causeOf(err), false
	default:
		return outcome{}, err
	}
	err = c.recorder.finish(result.broken)
	result.steps = c.recorder.steps
	return result, err
}

// unreadable is a failure of the source itself, such as a disk's.
type unreadable struct{ error }

func causeOf(err error) string {
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Subject != "" {
		return failure.Subject + ": " + failure.Cause
	}
	return err.Error()
}

func (c *conversion) feedAll(ctx context.Context, source io.Reader) error {
	chunk := make([]byte, chunkSize)
	for {
		length, readErr := source.Read(chunk)
		if length > 0 {
			c.fed += int64(length)
			if err := c.call(ctx, plugin.Feed, chunk[:length]); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			break
		}
		if readErr != nil {
			return unreadable{fmt.Errorf("reading the source failed after %d bytes: %w", c.fed, readErr)}
		}
	}
	if err := c.call(ctx, plugin.End, nil); err != nil {
		return err
	}
	if c.recorder.array != nil {
		return badSource(fmt.Sprintf("it ends in the middle of %s", c.recorder.array))
	}
	return nil
}

func (c *conversion) call(ctx context.Context, method plugin.Method, chunk []byte) error {
	before := c.recorder.steps
	err := c.session.Call(ctx, method, plugin.Request{chunk}, func(reply []byte) error { return c.take(ctx, reply) })
	if c.recorder.steps > before && c.onStep != nil {
		c.onStep()
	}
	wrong, isWrong := errors.AsType[nonsense](err)
	switch {
	case isWrong:
		return c.plugin.Stop("it %s", wrong)
	case errors.Is(err, plugin.ErrNoMethod):
		return c.plugin.Stop("it says that it is a probe, and does not know the method %s", method)
	case errors.Is(err, plugin.ErrFailed):
		return badSource(fault.From(err).Cause)
	}
	return err
}

func (c *conversion) take(ctx context.Context, reply []byte) error {
	if c.answered += int64(len(reply)); c.answered > freeOutput+mostGrowth*c.fed {
		return nonsensef("made %s of events from %s of source", humanize.IBytes(uint64(c.answered)), humanize.IBytes(uint64(c.fed)))
	}
	return eachEvent(reply, func(kind eventKind, body []byte) error {
		if c.recorder.file.size > mostRunBytes {
			return badSource(fmt.Sprintf("its run is over %d GiB", mostRunBytes>>30))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return c.recorder.take(kind, body)
	})
}
