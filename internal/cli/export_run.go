package cli

import (
	"context"
	"io"
	"os"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/workspace"
)

// runFormat is that of a whole run, where the others are of values.
const runFormat = "tmrun"

func (e *exporter) exportRun(ctx context.Context, m *workspace.Model, reference string) error {
	if m.Run() == nil || reference != "/" {
		return fault.New(e.output, "a .tmrun file holds a whole run").WithCure("write `tmorph export RUN / -o FILE.tmrun`")
	}
	if err := e.checkOutput(m); err != nil {
		return err
	}
	if e.output == standardOutput {
		e.console.hideBars()
		return m.WriteRun(ctx, os.Stdout)
	}
	return e.save(english.Plural(len(m.Run().Probe.Steps()), "step", ""), func(out io.Writer) error { return m.WriteRun(ctx, out) })
}
