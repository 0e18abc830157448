// Package checkpoint turns what a user typed into a model graph: it finds the files, chooses among checkpoints and
// reads their headers.
package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/object"
)

// Opener opens checkpoints from wherever a reference points.
type Opener struct {
	Hub       *hub.Client
	Objects   *object.Client
	Scheduler *schedule.Scheduler
	// SpoolFolder takes temporary files, or for "" the system's folder does.
	SpoolFolder string
	// ExportFolder keeps the commits that Lob has written out.
	ExportFolder string
	// Board shows work that opening has to wait for. It may be nil.
	Board *progress.Board
	// OnBranch, unless it is nil, learns of each checkpoint that was named by a branch, which its Ref does not tell.
	OnBranch func(ref, branch string)
	// Adapters are asked about each model before the built-in families are.
	Adapters []adapter.ModelAdapter
}

// Checkpoint is an open model. It holds its files open until Close.
type Checkpoint struct {
	// Ref opens exactly this checkpoint again, from any folder.
	Ref    string
	Label  string
	Commit string // empty unless it was read from a commit: on the Hub, in git or in Lob
	// Fingerprint changes with Ref, with the content of any of the files, and with a plugin's account of them.
	Fingerprint string

	// Choices is all the checkpoints of the folder or repository, and Chosen the label of this one among them.
	Choices []Choice
	Chosen  string
	// Guessed says that the user named a place with several checkpoints, and got the default.
	Guessed bool
	// Incomplete says that a shard is lost, and with it the sizes of its tensors.
	Incomplete bool

	Graph  *model.Graph
	Format string // of the container: "safetensors", "GGUF"…
	// Config is config.json, or the container's own account of the same.
	Config   map[string]any
	Metadata map[string]string
	// Card is the front matter of the model card.
	Card      map[string][]string
	Operators *format.Operators
	Tokenizer *Tokenizer // nil if there is none
	Findings  []format.Finding
	// Weights are the files that hold tensors, and Companions the index and the configs.
	Weights, Companions []storage.File
	// Parts is the base, and then the adapters that are applied to it.
	Parts []Part

	inventory     model.Inventory
	adapterConfig []byte
	// adapterConfigProblem is only a warning until the adapter is applied.
	adapterConfigProblem error
	closers              []io.Closer
}

// Part is a checkpoint as it is stored in one place.
type Part struct {
	Ref, Label, Commit string
	Weights            []storage.File
	// Beside is every file in the weights' folder and under it, by its path from there.
	Beside  map[string]SmallFile
	Sidecar Sidecar
}

// Open reads headers, and no values but the few that describe packed weights. It fails if no tensor can be listed,
// with a Ruin if damage is the reason; lesser damage is in the Findings.
func (o Opener) Open(ctx context.Context, ref string) (*Checkpoint, error) {
	adapter.Prepare()
	c, err := o.load(ctx, ref)
	if err != nil {
		return nil, err
	}
	c.buildGraph()
	c.Fingerprint = c.fingerprint()
	return c, nil
}

func (c *Checkpoint) fingerprint() string {
	identities := []string{c.Ref}
	for _, file := range slices.Concat(c.Weights, c.Companions) {
		identities = append(identities, file.Identity())
	}
	if family := c.inventory.Family; family != nil {
		identities = append(identities, fmt.Sprintf("%#v", *family))
	}
	return fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%q", identities)))
}

// WouldRepeat reports whether opening a checkpoint's Ref would give the same again. It builds no graph, which is most of
// the time and memory that opening takes.
func (o Opener) WouldRepeat(ctx context.Context, open *Checkpoint) bool {
	c, err := o.load(ctx, open.Ref)
	if err != nil {
		return false
	}
	defer c.Close()
	return c.fingerprint() == open.Fingerprint && len(c.Choices) <= len(open.Choices)
}

// Close releases the files. Reads that come later fail.
func (c *Checkpoint) Close() (err error) {
	for _, closer := range c.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// Stale reports whether any local file has been rewritten, replaced or deleted since it was opened.
func (c *Checkpoint) Stale() bool {
	return slices.ContainsFunc(slices.Concat(c.Weights, c.Companions), func(file storage.File) bool {
		local, isLocal := file.(interface{ Stale() bool })
		return isLocal && local.Stale()
	})
}

// Damage is the first finding that has cost a tensor, or nil.
func (c *Checkpoint) Damage() error {
	for _, finding := range c.Findings {
		if finding.Severity == format.Damage {
			return finding.Fault
		}
	}
	return nil
}
