package child

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/fault"
	"tensormorph/internal/stats"
)

// Serve answers the parent that started this process, with the backend that open returns. If open fails, the parent is
// told why. The process must exit once Serve returns: it does so when the parent ends, even while a call hangs.
func Serve(open func() (accelerator.Backend, error)) error {
	files, err := channels()
	if err != nil {
		return err
	}
	done := make(chan error, 2)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		done <- nil
	}()
	go func() {
		s := server{link: link{in: bufio.NewReader(files[0]), out: files[1]}}
		done <- s.serve(open, files[2:])
	}()
	return <-done
}

func channels() (files []*os.File, err error) {
	for field := range strings.SplitSeq(os.Getenv(ChannelsVariable), ",") {
		if number, err := strconv.ParseUint(field, 10, 32); err == nil {
			files = append(files, inherit(uintptr(number)))
		}
	}
	if len(files) < 2 {
		return nil, fault.New("", "only tmorph itself runs this command").WithCure("see `tmorph backends --help`")
	}
	return files, nil
}

type server struct {
	link    link
	backend accelerator.Backend
}

func (s *server) serve(open func() (accelerator.Backend, error), shared []*os.File) error {
	var hello request
	if _, err := s.link.receive(&hello, 0); err != nil {
		return err
	}
	if hello.Version != Version {
		return s.answer(reply{}, nil, versionsDiffer(Version, hello.Version))
	}
	var err error
	if s.backend, err = open(); err != nil {
		return s.answer(reply{}, nil, err)
	}
	if len(shared) > 0 {
		s.link.shared, _ = mapMemory(shared[0], hello.SharedBytes) // Without it, bodies go through the pipes.
	}
	err = s.answer(reply{Version: Version, Shares: s.link.shared != nil, Description: descriptionOf(s.backend.Describe())}, nil, nil)
	for closed := false; err == nil && !closed; {
		closed, err = s.next()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s *server) answer(head reply, results []byte, failed error) error {
	if failed != nil {
		return s.link.send(reply{Error: failureOf(failed)}, nil)
	}
	return s.link.send(head, results)
}

// next answers one call.
func (s *server) next() (closed bool, err error) {
	var asked request
	carried, err := s.link.receive(&asked, math.MaxInt)
	if err != nil {
		return false, err
	}
	// This may be the very memory of carried, so that a sum grows in place.
	results := s.link.room(total(asked.Results))
	var head reply
	if asked.Call == callUpload {
		pitch := asked.Cols * asked.DType.Bits() / 8
		head.Block, err = s.backend.Upload(compute.Block{DType: asked.DType, Data: carried, Rows: asked.Rows, Cols: asked.Cols, Pitch: pitch})
	} else {
		err = s.run(asked, carried, split(results, asked.Results))
	}
	return asked.Call == callClose, s.answer(head, results, err)
}

func split(memory []byte, sizes []int) (arrays [][]byte) {
	for _, size := range sizes {
		arrays, memory = append(arrays, memory[:size]), memory[size:]
	}
	return arrays
}

func (s *server) run(asked request, carried []byte, results [][]byte) error {
	switch asked.Call {
	case callFree:
		return s.backend.Free(asked.Blocks[0])
	case callCopy:
		if copier, can := s.backend.(accelerator.Copier); can {
			return copier.Copy(asked.Blocks[0], asked.Blocks[1])
		}
	case callSummarise:
		return s.backend.Summarise(asked.Views[0].plain(), asked.Levels[0], compute.BlockStats{
			Tiles: recordsIn[stats.Summary](results[0]), RowSquares: recordsIn[float64](results[1]), ColSquares: recordsIn[float64](results[2]),
		})
	case callCompare:
		return s.backend.Compare(asked.Views[0].plain(), asked.Views[1].plain(), recordsIn[stats.Pair](results[0]))
	case callCoarsen:
		return s.backend.Coarsen(asked.Views[0].plain(), asked.Levels[0], asked.Levels[1], compute.Level{
			Mean: recordsIn[float32](results[0]), RMS: recordsIn[float32](results[1]),
			Min: recordsIn[float32](results[2]), Max: recordsIn[float32](results[3]), NonFinite: recordsIn[uint32](results[4]),
		})
	case callRound:
		return s.round(asked.Views[0].plain(), carried, &recordsIn[accelerator.Loss](results[0])[0])
	case callMultiplyAdd:
		copy(results[0], carried)
		sum := compute.MatrixOf(recordsIn[float32](results[0]), asked.Rows, asked.Cols)
		return s.backend.MultiplyAdd(sum, asked.Views[0].operand(), asked.Views[1].operand())
	case callClose:
		return s.backend.Close()
	}
	return fmt.Errorf("%s: %w", asked.Call, accelerator.ErrNoKernel)
}

func (s *server) round(of accelerator.View, carried []byte, loss *accelerator.Loss) error {
	var record rounding
	_, err := binary.Decode(carried, binary.LittleEndian, &record)
	if err == nil {
		*loss, err = s.backend.Round(of, accelerator.Rounding{Code: record.Code, Group: int(record.Group), Grid: record.Grid, Down: record.Down != 0})
	}
	return err
}
