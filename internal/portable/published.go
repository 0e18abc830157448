package portable

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"tensormorph/internal/index"
	"tensormorph/internal/ledger"
	"tensormorph/internal/tensor"
)

// Names gives matrices keys that are the same on every machine. A tensor's identity already spells out its header, its
// place in the file and how it is decoded, so only the identities of the files are exchanged, for their names.
type Names struct{ files *strings.Replacer }

// NamesOf leaves the tensors of any other file without a key.
func NamesOf(files []Weights) Names {
	var exchanges []string
	for _, one := range files {
		exchanges = append(exchanges, one.File.Identity(), "file "+Digest(one.Name))
	}
	return Names{strings.NewReplacer(exchanges...)}
}

// Key is false for a matrix that comes from none of the files.
func (n Names) Key(matrix tensor.Matrix) (ledger.Key, bool) {
	local := matrix.Tensor.Identity()
	source := n.files.Replace(local.Source)
	if source == local.Source {
		return ledger.Key{}, false
	}
	return index.KeyUnder(tensor.Identity{Source: source, Key: n.files.Replace(local.Key)}, matrix), true
}

// Published answers for the matrices of those files that an index was found to belong to.
type Published struct {
	reader *Reader
	names  Names
	// lifetime serves the reads of records, whose callers expect no wait and so have no context.
	lifetime context.Context
	problem  atomic.Pointer[error]
}

// For trusts the reader for these files, and for no others.
func (r *Reader) For(lifetime context.Context, files []Weights) *Published {
	return &Published{reader: r, names: NamesOf(files), lifetime: lifetime}
}

// Record is nil if there is none to be had. After a failure of the network none is tried, since thousands may be asked
// for in a row.
func (p *Published) Record(matrix tensor.Matrix) []byte {
	k, isCovered := p.names.Key(matrix)
	if problem := p.Problem(); !isCovered || problem != nil && !errors.Is(problem, ErrDamaged) {
		return nil
	}
	record, err := p.reader.Record(p.lifetime, k)
	if err == nil {
		return record
	}
	if !errors.Is(err, ErrAbsent) {
		p.problem.Store(&err)
	}
	return nil
}

// Frame fails with ErrAbsent for a matrix that is not covered.
func (p *Published) Frame(ctx context.Context, matrix tensor.Matrix, number int) ([]byte, error) {
	k, isCovered := p.names.Key(matrix)
	if !isCovered {
		return nil, ErrAbsent
	}
	return p.reader.Frame(ctx, k, number, Room(matrix.Layout))
}

// Problem is the last failure to read a record, or nil.
func (p *Published) Problem() error {
	if err := p.problem.Load(); err != nil {
		return *err
	}
	return nil
}
