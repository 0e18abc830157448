package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
)

// Ruin is the error for a checkpoint that is there, and so damaged that no tensor can be listed.
type Ruin struct {
	Ref     string
	Commit  string // empty unless it was read from a commit
	Finding format.Finding
}

func (r *Ruin) Error() string { return r.Finding.Fault.Error() }

func (r *Ruin) Unwrap() error { return r.Finding.Fault }

func (c *catalogue) ruin(of *candidate, code format.Code, err error) error {
	finding := format.Finding{Severity: format.Damage, Code: code, Fault: fault.From(err)}
	return &Ruin{Ref: c.ref(of.path), Commit: c.commit, Finding: finding}
}

// judgeIndex tells a damaged index from one that could not be fetched, and from JSON that was never meant as one.
func (c *catalogue) judgeIndex(ctx context.Context, of *candidate, err error) error {
	if ctx.Err() != nil || !strings.Contains(strings.ToLower(of.path), ".index.") {
		return err
	}
	if file, _ := c.tree.Open(ctx, of.path); file == nil || file.Missing(storage.Span{Length: file.Size()}) > 0 {
		return err
	}
	return c.ruin(of, format.FileDamaged, err)
}

// judgeShard tells damaged weights from a file that may not be read, and from one that never claimed to be weights.
func (c *catalogue) judgeShard(of *candidate, lost shard) error {
	switch {
	case of.isIndex && errors.Is(lost.err, fs.ErrNotExist):
		return c.ruin(of, format.ShardMissing, lost.err)
	case lost.file != nil && (of.isIndex || lost.format != "" || isWeightFile(lost.path)):
		return c.ruin(of, format.FileDamaged, lost.err)
	}
	return lost.err
}

func (c *Checkpoint) report(severity format.Severity, code format.Code, problem error) {
	c.Findings = append(c.Findings, format.Finding{Severity: severity, Code: code, Fault: fault.From(problem)})
}

// coded gives one code to all the findings of a step of opening.
func coded(code format.Code, findings []format.Finding) []format.Finding {
	for i := range findings {
		findings[i].Code = code
	}
	return findings
}
