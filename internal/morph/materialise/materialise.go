// Package materialise streams a model to a sharded safetensors checkpoint, which appears whole or not at all.
package materialise

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/progress"
)

// Job says what to write, and where.
type Job struct {
	// Model has the values before they are rounded. Those that are remote must have been fetched.
	Model  *form.Model
	Folder string
	// ShardSize bounds the bytes of values in a file. 0 stands for DefaultShardSize.
	ShardSize int64
	// Files go beside the weights. A name may hold folders, with forward slashes.
	Files map[string][]byte
	// Replace allows a checkpoint that is in the folder to be replaced. The folder's other files stay.
	Replace bool
	// Protected are the paths of the inputs' files and folders, which the output may not touch. The local files that
	// the model's values come from are protected in any case.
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

// output is a job with its files planned and its folder found.
type output struct {
	destination
	layout Layout
	// small are the files that are not shards.
	small map[string][]byte
	names []string
	bytes int64
}

// Check refuses a job as Write would, for its folder or for lack of space, and changes nothing.
func Check(job Job) error {
	out, err := newOutput(job)
	if err != nil {
		return err
	}
	return out.check()
}

// Write runs the job as one entry in the list of jobs. After an error the folder is as it was.
func Write(ctx context.Context, env *analysis.Env, job Job) (Report, error) {
	out, err := newOutput(job)
	if err != nil {
		return Report{}, err
	}
	report := Report{Folder: out.named, Files: out.names, Bytes: out.bytes}
	err = env.Job(ctx, "Writing "+filepath.Base(out.named), out.bytes, func(ctx context.Context, task *progress.Task) error {
		report.NonFinite, err = out.write(ctx, env, task)
		return err
	})
	if errors.Is(err, analysis.ErrCancelled) {
		err = fault.New(out.named, "writing was cancelled, and nothing was kept").WithCure("run it again").Wrapping(err)
	}
	if err != nil {
		return Report{}, err
	}
	return report, nil
}

func newOutput(job Job) (*output, error) {
	place, err := findDestination(job)
	if err != nil {
		return nil, err
	}
	out := &output{destination: place, layout: Plan(job.Model, job.ShardSize), small: map[string][]byte{}}
	if out.layout.Tensors == 0 {
		return nil, fault.New(job.Model.Label, "there are no tensors to write").WithCure("check the recipe's inputs")
	}
	maps.Copy(out.small, job.Files)
	if out.layout.index != nil {
		out.small[indexName] = out.layout.index
	}
	for name, content := range out.small {
		if !filepath.IsLocal(name) {
			return nil, fault.New(name, "this file would lie outside the output").WithCure("remove it from the input")
		}
		out.names, out.bytes = append(out.names, name), out.bytes+int64(len(content))
	}
	for _, shard := range out.layout.Shards {
		if _, taken := out.small[shard.Name]; taken {
			return nil, fault.New(shard.Name, "this file has the name of a shard").WithCure("remove it from the input")
		}
		out.names, out.bytes = append(out.names, shard.Name), out.bytes+shard.Bytes
		for _, t := range shard.tensors {
			if _, err := encoderOf(t.Tensor, &tally{}); err != nil {
				return nil, err
			}
		}
	}
	slices.Sort(out.names)
	return out, nil
}

func (o *output) check() error {
	if err := o.checkInputsAreSafe(); err != nil {
		return err
	}
	// The files of a swap that was cut short say nothing until Write has put them back.
	if !o.isMidSwap() {
		if _, err := o.displaced(o.names); err != nil {
			return err
		}
	}
	return o.checkSpace(o.bytes)
}

func (o *output) write(ctx context.Context, env *analysis.Env, task *progress.Task) ([]NonFinite, error) {
	if err := o.checkInputsAreSafe(); err != nil {
		return nil, err
	}
	if err := o.sweep(); err != nil {
		return nil, err
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	stage, err := o.newStage(o.names)
	if err != nil {
		return nil, err
	}
	defer stage.discard()
	writer := stream{env: env, task: task, folder: o.named}
	if err := writer.writeSmall(ctx, o.small, stage.part); err != nil {
		return nil, err
	}
	found, err := writer.writeShards(ctx, o.layout.Shards, stage.part)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return found, stage.publish()
}
