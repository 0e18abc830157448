package live

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/storage"
)

// arrival is what a request has added to a run.
type arrival struct {
	bytes int64
	head  *tmrun.Head
	// step is the last that became whole.
	step    *tmrun.Step
	failure string
}

// frameChecker follows a run's bytes however they are cut. It holds a frame of records back until that is whole and
// sound, so the file never has a damaged one. Other frames go straight through.
type frameChecker struct {
	taken, written int64
	// held is a header, or a frame of records, that is not whole yet. It will be when it has wanted bytes more than a header.
	held   []byte
	wanted int64
	// passing counts the bytes that go through unseen.
	passing int64
	// dataStart is where the HEAD ends, or 0 before it.
	dataStart int64
	lastStep  int64
	news      arrival
}

// collect returns what has arrived since it was last called.
func (c *frameChecker) collect() arrival {
	news := c.news
	news.bytes, c.news = c.written, arrival{}
	return news
}

func (c *frameChecker) pass(data []byte, to io.Writer) error {
	c.taken += int64(len(data))
	for len(data) > 0 {
		var err error
		if c.passing > 0 {
			length := min(c.passing, int64(len(data)))
			err = c.write(data[:length], to)
			c.passing, data = c.passing-length, data[length:]
		} else {
			length := min(c.lacking(), int64(len(data)))
			c.held, data = append(c.held, data[:length]...), data[length:]
			if c.lacking() == 0 {
				err = c.settle(to)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *frameChecker) lacking() int64 { return tmrun.HeaderSize + c.wanted - int64(len(c.held)) }

func (c *frameChecker) write(data []byte, to io.Writer) error {
	length, err := to.Write(data)
	c.written += int64(length)
	return err
}

// settle deals with what is held, once that is whole.
func (c *frameChecker) settle(to io.Writer) error {
	news := c.news
	var err error
	switch {
	case c.written == 0:
		err = checkStart(c.held)
	case c.wanted == 0:
		if err = c.readHeader(); err == nil && c.wanted > 0 {
			return nil
		}
	default:
		err = c.readRecords(&news)
	}
	if err != nil {
		return fault.New("", "the stream is damaged at byte %d: %v", c.written, err).
			WithCure("send the frames of a .tmrun file of version %d", tmrun.Version)
	}
	if err := c.write(c.held, to); err != nil {
		return err
	}
	c.held, c.wanted, c.news = nil, 0, news
	return nil
}

func checkStart(header []byte) error {
	if !tmrun.Recognise(header) {
		return errors.New("it does not begin as a run does")
	}
	if version := binary.LittleEndian.Uint32(header[len(tmrun.Magic):]); version != tmrun.Version {
		return fmt.Errorf("its format has the version %d", version)
	}
	return nil
}

func (c *frameChecker) frame() (kind string, checksum uint32, length uint64) {
	return string(c.held[:4]), binary.LittleEndian.Uint32(c.held[4:]), binary.LittleEndian.Uint64(c.held[8:])
}

func (c *frameChecker) readHeader() error {
	kind, _, length := c.frame()
	padded := int64((length + tmrun.HeaderSize - 1) / tmrun.HeaderSize * tmrun.HeaderSize)
	switch {
	case slices.ContainsFunc(c.held[:4], func(letter byte) bool { return letter < ' ' || letter > '~' }), length >= 1<<56:
		return errors.New("no frame begins there")
	case (kind == tmrun.HeadFrame) != (c.dataStart == 0):
		return errors.New("the first frame, and no other, must be a HEAD")
	case kind != tmrun.HeadFrame && kind != tmrun.StepFrame && kind != tmrun.DoneFrame:
		c.passing = padded
	case length == 0 || length > tmrun.LargestRecord:
		return fmt.Errorf("a %s cannot have %d bytes", kind, length)
	default:
		c.wanted = padded
	}
	return nil
}

func (c *frameChecker) readRecords(news *arrival) error {
	kind, checksum, length := c.frame()
	payload := c.held[tmrun.HeaderSize:][:length]
	if crc32.ChecksumIEEE(payload) != checksum {
		return fmt.Errorf("the checksum of a %s is wrong", kind)
	}
	switch kind {
	case tmrun.HeadFrame:
		news.head, c.dataStart = &tmrun.Head{}, c.written+int64(len(c.held))
		if err := tmrun.Decode(payload, news.head); err != nil {
			return err
		}
		return news.head.Check()
	case tmrun.StepFrame:
		news.step = &tmrun.Step{}
		return c.readStep(payload, news.step)
	}
	var done tmrun.Done
	err := tmrun.Decode(payload, &done)
	news.failure = done.Error
	return err
}

func (c *frameChecker) readStep(payload []byte, step *tmrun.Step) error {
	if err := tmrun.Decode(payload, step); err != nil {
		return err
	}
	if step.Number < c.lastStep {
		return fmt.Errorf("step %d cannot follow step %d", step.Number, c.lastStep)
	}
	c.lastStep = step.Number
	return step.Check(storage.Span{Offset: c.dataStart, Length: c.written - c.dataStart})
}
