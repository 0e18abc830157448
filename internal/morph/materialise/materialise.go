// Package materialise streams a model to a sharded safetensors checkpoint, which appears whole or not at all.
package materialise

import (
	"context"
	"errors"

	"tensormorph/internal/analysis"
	"tensormorph/internal/morph/form"
)

// ErrExists is wrapped by the refusal of a folder that Job.Replace would allow.
var ErrExists = errors.New("the output exists")

// Job says what to write, and where.
type Job struct {
	// Model has the values before they are rounded. Those that are remote must have been fetched.
	Model  *form.Model
	Folder string
	// ShardSize bounds the bytes of values in a file. 0 stands for DefaultShardSize.
	ShardSize int64
	// Files go beside the weights. A name may hold folders, with forward slashes.
	Files map[string][]byte
	// Replace allows a checkpoint that is in the folder to be replaced.
	Replace bool
	// Protected are the paths of the inputs' files and folders, which the output may not touch.
	Protected []string
}

// Report is the outcome of a Job.
type Report struct {
	// Folder is absolute.
	Folder string
	// Files are the names of all that were written, sorted, and Bytes their size.
	Files []string
	Bytes int64
	// NonFinite lists the tensors that have NaN or Inf where no input has.
	NonFinite []NonFinite
}

// Check refuses a job as Write would, for its folder or for lack of space, and writes nothing.
func Check(job Job) error { return errors.ErrUnsupported }

// Write runs the job as one entry in the list of jobs. After an error the folder is as it was.
func Write(ctx context.Context, env *analysis.Env, job Job) (Report, error) {
	return Report{}, errors.ErrUnsupported
}

// NonFinite counts one tensor's values that are new NaNs or infinities, or that overflowed.
type NonFinite struct{}

// Notices has a message for each tensor in NonFinite.
func (r Report) Notices() []error { return nil }
