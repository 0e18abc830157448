package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"tensormorph/internal/progress"
	"tensormorph/internal/text"
)

// barInterval also keeps work that ends at once from flashing a bar.
const barInterval = 150 * time.Millisecond

// widestLabel leaves room for the bar and its figures on a terminal of 80 columns.
const widestLabel = 32

// bars draws one bar for each task on a board.
type bars struct {
	board  *progress.Board
	out    io.Writer
	drawer *mpb.Progress
	byTask map[int]*mpb.Bar

	stopping, stopped chan struct{}
}

func drawBars(board *progress.Board, out io.Writer) *bars {
	b := &bars{
		board:    board,
		out:      out,
		drawer:   mpb.New(mpb.WithOutput(out), mpb.WithWidth(30), mpb.WithRefreshRate(barInterval)),
		byTask:   map[int]*mpb.Bar{},
		stopping: make(chan struct{}),
		stopped:  make(chan struct{}),
	}
	go b.follow()
	return b
}

// stop returns once the bars are off the screen.
func (b *bars) stop() {
	close(b.stopping)
	<-b.stopped
}

func (b *bars) follow() {
	defer close(b.stopped)
	ticker := time.NewTicker(barInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			b.show(b.board.Snapshot())
		case <-b.stopping:
			fmt.Fprint(b.out, "\r") // the terminal has echoed ^C where the next redraw begins
			b.show(nil)
			b.drawer.Wait()
			return
		}
	}
}

func (b *bars) show(tasks []progress.State) {
	shown := map[int]*mpb.Bar{}
	for _, task := range tasks {
		bar := b.byTask[task.ID]
		if bar == nil {
			bar = b.add(task)
		}
		bar.SetCurrent(task.Done)
		shown[task.ID] = bar
	}
	for id, bar := range b.byTask {
		if shown[id] == nil {
			bar.Abort(true)
		}
	}
	b.byTask = shown
}

func (b *bars) add(task progress.State) *mpb.Bar {
	amount := decor.CountersKibiByte("% .0f of % .0f", decor.WCSyncSpace)
	if task.IsJob {
		amount = decor.Percentage(decor.WCSyncSpace)
	}
	return b.drawer.AddBar(task.Total,
		mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(runewidth.Truncate(text.Printable(task.Label), widestLabel, "…"), decor.WCSyncSpaceR)),
		mpb.AppendDecorators(amount),
	)
}
