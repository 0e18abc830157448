package child

import (
	"context"
	"encoding/binary"
	"errors"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/fault"
	"tensormorph/internal/stats"
)

// closingTime is how long a child may take to release its device.
const closingTime = 2 * time.Second

var errClosed = errors.New("the backend has been closed")

// Client is an accelerator.Backend and an accelerator.Copier whose work a child does. Its errors have no subject, and
// once the child is gone each call returns the reason.
type Client struct {
	description accelerator.Description
	deadline    time.Duration
	process     *process
	closed      atomic.Bool
	governor    Governor

	// calling is held for a whole call, so that Close does not unmap the memory under it.
	calling sync.Mutex
	link    link
	gone    error
}

// Start runs a command that serves a backend, and waits until it has opened its device. The child is killed if that, or
// any call, outlasts the deadline, and when ctx ends.
func Start(ctx context.Context, command *exec.Cmd, deadline time.Duration) (*Client, error) {
	return start(ctx, command, deadline, sharedBytes)
}

func start(ctx context.Context, command *exec.Cmd, deadline time.Duration, shared int) (*Client, error) {
	started, err := startProcess(ctx, command, shared)
	if err != nil {
		return nil, err
	}
	c := &Client{deadline: deadline, process: started, link: started.link()}
	if err := c.greet(); err != nil {
		started.release()
		return nil, err
	}
	return c, nil
}

func (c *Client) greet() error {
	answer, err := c.call(request{Call: callHello, Version: Version, SharedBytes: len(c.link.shared)})
	switch {
	case err != nil:
		return err
	case answer.Version != Version:
		return versionsDiffer(answer.Version, Version)
	case answer.Description == nil || answer.Description.Memory < 0 || answer.Description.LargestBlock < 0:
		return c.process.explain(violated("no valid description"))
	}
	if !answer.Shares {
		c.link.shared = nil
	}
	c.process.output.forget() // What drivers say as they start would only obscure a later crash.
	c.description = answer.Description.plain()
	return nil
}

func versionsDiffer(child, parent int) error {
	return fault.New("", "it speaks version %d of the protocol, and tmorph version %d", child, parent).
		WithCure("update the older of them, and start tmorph again")
}

// body is what a request carries.
type body struct {
	bytes int
	fill  func(room []byte)
}

func (c *Client) call(head request, results ...[]byte) (reply, error) {
	return c.callWith(head, body{}, results...)
}

// callWith writes the results only if the call succeeds.
func (c *Client) callWith(head request, carried body, results ...[]byte) (reply, error) {
	c.calling.Lock()
	defer c.calling.Unlock()
	if c.gone == nil && c.governor.Permit != nil {
		if c.gone = c.governor.Permit(); c.gone != nil {
			c.process.kill(c.gone)
		}
	}
	if c.gone != nil {
		return reply{}, c.gone
	}
	room := c.link.room(carried.bytes)
	if carried.fill != nil {
		carried.fill(room)
	}
	for _, result := range results {
		head.Results = append(head.Results, len(result))
	}
	answer, arrays, err := c.exchange(head, room, c.deadline)
	if err != nil {
		c.gone = c.process.explain(err)
		if c.governor.Failed != nil && !c.closed.Load() && c.process.caller.Err() == nil {
			c.governor.Failed(c.gone)
		}
		return reply{}, c.gone
	}
	if answer.Error != nil {
		return reply{}, answer.Error.plain()
	}
	for _, result := range results {
		arrays = arrays[copy(result, arrays):]
	}
	return answer, nil
}

func (c *Client) exchange(head request, carried []byte, deadline time.Duration) (answer reply, arrays []byte, err error) {
	watchdog := time.AfterFunc(deadline, func() { c.process.kill(unanswered(deadline)) })
	defer watchdog.Stop()
	if err := c.link.send(head, carried); err != nil {
		return answer, nil, err
	}
	due := total(head.Results)
	arrays, err = c.link.receive(&answer, due)
	if err == nil && answer.Error == nil && len(arrays) != due {
		err = violated("%d bytes where %d were due", len(arrays), due)
	}
	return answer, arrays, err
}

func total(sizes []int) (sum int) {
	for _, size := range sizes {
		sum += size
	}
	return sum
}

// Describe is what the child declared, with any costs that have been set.
func (c *Client) Describe() accelerator.Description { return c.description }

// SetCosts completes the description. It must come before the client is shared.
func (c *Client) SetCosts(costs accelerator.Costs) { c.description.Costs = costs }

// Upload sends a block without the gaps between its rows.
func (c *Client) Upload(block compute.Block) (accelerator.Handle, error) {
	rowBytes := block.Cols * block.DType.Bits() / 8
	pack := func(room []byte) {
		for row := range block.Rows {
			copy(room[row*rowBytes:], block.Data[row*block.Pitch:][:rowBytes])
		}
	}
	head := request{Call: callUpload, DType: block.DType, Rows: block.Rows, Cols: block.Cols}
	answer, err := c.callWith(head, body{block.Rows * rowBytes, pack})
	return answer.Block, err
}

// Free releases a block.
func (c *Client) Free(block accelerator.Handle) error {
	_, err := c.call(request{Call: callFree, Blocks: []accelerator.Handle{block}})
	return err
}

// Copy returns ErrNoKernel if the child's backend cannot copy.
func (c *Client) Copy(to, from accelerator.Handle) error {
	_, err := c.call(request{Call: callCopy, Blocks: []accelerator.Handle{to, from}})
	return err
}

// Summarise is done by the child.
func (c *Client) Summarise(of accelerator.View, level int, out compute.BlockStats) error {
	head := request{Call: callSummarise, Views: []view{viewOf(of, false)}, Levels: []int{level}}
	_, err := c.call(head, compute.BytesOf(out.Tiles), compute.BytesOf(out.RowSquares), compute.BytesOf(out.ColSquares))
	return err
}

// Compare is done by the child.
func (c *Client) Compare(a, b accelerator.View, tiles []stats.Pair) error {
	_, err := c.call(request{Call: callCompare, Views: []view{viewOf(a, false), viewOf(b, false)}}, compute.BytesOf(tiles))
	return err
}

// Coarsen is done by the child.
func (c *Client) Coarsen(of accelerator.View, rowLevel, colLevel int, out compute.Level) error {
	head := request{Call: callCoarsen, Views: []view{viewOf(of, false)}, Levels: []int{rowLevel, colLevel}}
	_, err := c.call(head, compute.BytesOf(out.Mean), compute.BytesOf(out.RMS), compute.BytesOf(out.Min), compute.BytesOf(out.Max), compute.BytesOf(out.NonFinite))
	return err
}

// Round is done by the child.
func (c *Client) Round(of accelerator.View, scheme accelerator.Rounding) (accelerator.Loss, error) {
	record := rounding{Group: uint32(scheme.Group), Code: scheme.Code, Grid: scheme.Grid}
	if scheme.Down {
		record.Down = 1
	}
	encoded, err := binary.Append(nil, binary.LittleEndian, record)
	if err != nil {
		return accelerator.Loss{}, err
	}
	var loss [1]accelerator.Loss
	head := request{Call: callRound, Views: []view{viewOf(of, false)}}
	_, err = c.callWith(head, body{len(encoded), func(room []byte) { copy(room, encoded) }}, compute.BytesOf(loss[:]))
	return loss[0], err
}

// MultiplyAdd sends the sum, and takes it back.
func (c *Client) MultiplyAdd(sum compute.Matrix[float32], left, right accelerator.Operand) error {
	head := request{
		Call: callMultiplyAdd, Rows: sum.Rows, Cols: sum.Cols,
		Views: []view{viewOf(left.View, left.Transposed), viewOf(right.View, right.Transposed)},
	}
	result := compute.NewMatrix[float32](sum.Rows, sum.Cols)
	pack := func(room []byte) { copyMatrix(compute.MatrixOf(recordsIn[float32](room), sum.Rows, sum.Cols), sum) }
	if _, err := c.callWith(head, body{len(compute.BytesOf(result.Data)), pack}, compute.BytesOf(result.Data)); err != nil {
		return err
	}
	copyMatrix(sum, result)
	return nil
}

func copyMatrix(to, from compute.Matrix[float32]) {
	for row := range to.Rows {
		if to.ColStride == 1 && from.ColStride == 1 {
			copy(to.Row(row), from.Row(row))
			continue
		}
		for col := range to.Cols {
			to.Data[row*to.RowStride+col*to.ColStride] = from.At(row, col)
		}
	}
}

// Close ends the child. Unlike the other methods it may be called during a call, which then fails.
func (c *Client) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	if !c.calling.TryLock() {
		c.process.kill(errClosed)
		c.calling.Lock()
	} else if c.gone == nil {
		// If this fails, ending the process frees the device as well.
		_, _, _ = c.exchange(request{Call: callClose}, nil, closingTime)
	}
	defer c.calling.Unlock()
	c.gone, c.link = errClosed, link{}
	c.process.release()
	if c.governor.Ended != nil {
		c.governor.Ended() // This process may be about to exit.
	}
	return nil
}
