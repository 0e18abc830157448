package pytorch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/archive"
	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/storage"
)

const (
	mainPickle = "data.pkl"
	// largestDeflatedPickle bounds what a listing unpacks.
	largestDeflatedPickle = 1 << 30
	// largestPrefetch is the longest pickle that is fetched in one request. A longer one holds arrays, to be skipped.
	largestPrefetch = 4 << 20
)

// zipped is the form that torch has written since 1.6: one folder that holds data.pkl and data/KEY for each storage.
type zipped struct {
	*saved
	archive *archive.Archive
	folder  string
	members map[string]*archive.Member
}

func (s *saved) readZip(ctx context.Context) (err error) {
	z := &zipped{saved: s, members: map[string]*archive.Member{}}
	if z.archive, err = archive.Open(ctx, s.File); err != nil {
		return err
	}
	main, err := z.findMain(ctx)
	if err != nil {
		return err
	}
	s.form, z.folder = "zip", strings.TrimSuffix(main.Name, mainPickle)
	data, err := z.readDocument(ctx, main, "data/")
	if err != nil {
		return err
	}
	if err := z.salvage(ctx, data); err != nil {
		return err
	}
	for _, member := range z.archive.Members {
		z.members[member.Name] = member
	}
	if constants := z.members[z.folder+"constants.pkl"]; constants != nil {
		// A frozen or traced model keeps weights here, which its code knows by their numbers.
		frozen, err := z.readDocument(ctx, constants, "constants/")
		if err != nil {
			return err
		}
		s.form, frozen.prefix = "TorchScript", "constants"
	}
	if order := z.members[z.folder+"byteorder"]; order != nil {
		text, err := order.Head(ctx, int64(len("little")))
		s.bigEndian = string(text) == "big"
		return err
	}
	return nil
}

// findMain returns the data.pkl that lies nearest the top.
func (z *zipped) findMain(ctx context.Context) (main *archive.Member, err error) {
	for z.archive.CutOff {
		member, err := z.archive.Salvage(ctx, nil)
		if errors.Is(err, io.EOF) {
			return nil, z.archive.Loss("and its list of tensors is lost")
		}
		if err != nil || path.Base(member.Name) == mainPickle {
			return member, err
		}
	}
	for _, member := range z.archive.Members {
		if path.Base(member.Name) == mainPickle && (main == nil || len(member.Name) < len(main.Name)) {
			main = member
		}
	}
	if main == nil {
		return nil, z.explainOther()
	}
	return main, nil
}

func (z *zipped) explainOther() error {
	const shown = 3
	members := z.archive.Members
	if len(members) == 0 {
		return fault.New(z.Name(), "an empty zip archive").WithCure(nameCheckpoint)
	}
	var names []string
	for _, member := range members[:min(len(members), shown)] {
		names = append(names, fmt.Sprintf("%.80q", member.Name))
	}
	return fault.New(z.Name(), "a zip archive that is no PyTorch checkpoint: it has no %s, and holds %s", mainPickle,
		someOf(names, len(members))).WithCure("unpack it, and open the model inside")
}

func (z *zipped) readDocument(ctx context.Context, member *archive.Member, storages string) (*document, error) {
	if member.Deflated() && member.Size() > largestDeflatedPickle {
		return nil, fault.New(z.Name(), "the deflated pickle is over the limit of %s", humanize.IBytes(largestDeflatedPickle)).
			WithCure("zip it again without compression")
	}
	own, err := z.bufferOf(ctx, member)
	if err != nil {
		return nil, err
	}
	if own.Span.Length <= largestPrefetch {
		_ = own.File.Fetch(ctx, own.Span) // it only saves requests, and the reads below fail if they must
	}
	loaded, err := z.load(storage.NewReader(ctx, own.File, own.Span))
	if err != nil {
		return nil, err
	}
	find := func(key string) (ndarray.Buffer, error) { return z.storage(ctx, storages+key) }
	read := &document{Pickle: loaded, own: own, storage: find}
	z.documents = append(z.documents, read)
	return read, nil
}

func (z *zipped) bufferOf(ctx context.Context, member *archive.Member) (ndarray.Buffer, error) {
	file, span, err := member.Data(ctx, z.Spool)
	return ndarray.Buffer{File: file, Span: span, Source: z.archive.Identity(), Spooled: member.Deflated()}, err
}

func (z *zipped) storage(ctx context.Context, name string) (ndarray.Buffer, error) {
	member := z.members[z.folder+name]
	switch {
	case member != nil:
		return z.bufferOf(ctx, member)
	case z.archive.CutOff:
		return ndarray.Buffer{}, z.archive.Loss("and before the end of the values of this tensor")
	}
	return ndarray.Buffer{}, fault.New(z.Name(), "the archive lacks the storage %q", name).WithCure(writeAgain)
}

// salvage finds the whole storages of a file that is cut off. Their sizes are in the pickle, and not in their headers.
func (z *zipped) salvage(ctx context.Context, data *document) error {
	if !z.archive.CutOff {
		return nil
	}
	sizes := map[string]int64{}
	for _, persistent := range data.Persistents {
		if stored, ok := storageOf(persistent); ok && stored.Size > 0 {
			sizes[z.folder+"data/"+stored.key] = stored.bytes()
		}
	}
	wanted := len(sizes)
	if err := z.archive.SalvageAll(ctx, sizes); err != nil {
		return err
	}
	for _, member := range z.archive.Members {
		delete(sizes, member.Name)
	}
	finding := format.Finding{Severity: format.Warning, Fault: z.archive.Loss("so torch cannot load it, though its tensors are whole")}
	if len(sizes) > 0 {
		loss := z.archive.Loss(fmt.Sprintf("which loses %d of its %d storages", len(sizes), wanted))
		finding = format.Finding{Severity: format.Damage, Fault: loss}
	}
	z.findings = append(z.findings, finding)
	return nil
}
