package numpy

import (
	"context"
	"fmt"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/archive"
	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/tensor"
)

// headersAtOnce is how many members are read together. Each costs a remote file one request.
const headersAtOnce = 8

// member is an array of an .npz, with what its reading gave.
type member struct {
	array
	stored *archive.Member
	named  format.Named
	damage error
}

func readArchive(ctx context.Context, source format.Source) (*format.Contents, error) {
	zip, err := archive.Open(ctx, source.File)
	if err == nil {
		err = zip.SalvageAll(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	members := arraysOf(zip, source)
	switch {
	case len(members) == 0 && zip.CutOff:
		return nil, zip.Loss("and none of its arrays is whole")
	case len(members) == 0:
		return nil, fault.New(source.Name(), "a zip archive without any .npy file in it").
			WithCure("name a file that numpy.savez wrote")
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(headersAtOnce)
	for _, one := range members {
		group.Go(func() error { return one.read(groupCtx, zip.Identity()) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	contents := &format.Contents{}
	var losses ndarray.Losses
	for _, one := range members {
		contents.Tensors = append(contents.Tensors, one.named)
		if one.damage != nil {
			losses.Add(one.name, one.damage)
		}
	}
	if zip.CutOff {
		loss := zip.Loss(fmt.Sprintf("so any array after the first %d is lost", len(members)))
		contents.Findings = []format.Finding{{Severity: format.Damage, Fault: loss}}
	}
	contents.Findings = append(contents.Findings, losses.Findings()...)
	return contents, nil
}

func arraysOf(zip *archive.Archive, source format.Source) []*member {
	var members []*member
	names := ndarray.Names{}
	for _, stored := range zip.Members {
		name, isArray := strings.CutSuffix(stored.Name, extension)
		// macOS adds a ._ twin of each file to the archives that it makes.
		if !isArray || strings.HasPrefix(path.Base(name), "._") {
			continue
		}
		if name == "" {
			name = ndarray.NameAfter(source.File)
		}
		members = append(members, &member{array: array{source: source, name: names.Claim(name)}, stored: stored})
	}
	return members
}

// read fails only if the file cannot be reached. Anything else is damage to this one array.
func (m *member) read(ctx context.Context, identity string) error {
	head, err := m.stored.Head(ctx, usualHeader)
	if err == nil {
		err = m.readHeader(ctx, head, m.stored.Head)
	}
	buffer := ndarray.Buffer{Source: identity, Spooled: m.stored.Deflated()}
	if err == nil {
		buffer.File, buffer.Span, err = m.stored.Data(ctx, m.source.Spool)
	}
	switch {
	case err == nil:
		m.named, m.damage = m.over(buffer)
	case ctx.Err() != nil || !m.stored.Reached():
		return err
	default:
		m.named, m.damage = format.Named{Name: m.name, Tensor: tensor.NewUnreadable("?", tensor.Shape{0}, 0, err)}, err
	}
	return nil
}
