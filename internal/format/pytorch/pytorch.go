// Package pytorch reads what torch.save writes: a pickle that describes tensors, and the storages that it refers to.
// Nothing in the pickle is run.
package pytorch

import (
	"bytes"
	"context"
	"errors"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/archive"
	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/format/pickle"
	"tensormorph/internal/storage"
)

const (
	writeAgain     = "download the file again, or write it again with torch.save"
	saveStateDict  = "save the model's state_dict() with torch.save, or convert it to safetensors"
	nameCheckpoint = "name a file that torch.save wrote"
)

// Container describes the format.
var Container = format.Container{
	Name:       "PyTorch",
	Extensions: []string{".bin", ".pt", ".pth", ".ckpt"},
	Recognise:  func(head []byte) bool { return archive.Recognise(head) || isLegacy(head) },
	Read:       read,
}

// saved is a checkpoint in any of its forms, with its pickles read.
type saved struct {
	format.Source
	documents []*document
	// form is how it was saved, for people.
	form      string
	bigEndian bool
	findings  []format.Finding
}

// document is one pickle, and the way to what it refers to.
type document struct {
	*pickle.Pickle
	// prefix begins the names of its tensors.
	prefix string
	// own is the bytes of the pickle, which hold NumPy's arrays.
	own ndarray.Buffer
	// storage finds the bytes of a storage by its key.
	storage func(key string) (ndarray.Buffer, error)
}

func read(ctx context.Context, source format.Source) (*format.Contents, error) {
	head := make([]byte, min(source.Size(), format.HeadSize))
	if err := source.ReadAt(ctx, head, 0); err != nil {
		return nil, err
	}
	file := &saved{Source: source}
	var err error
	switch {
	case archive.Recognise(head):
		err = file.readZip(ctx)
	case isLegacy(head):
		err = file.readLegacy(ctx, head)
	case len(head) > 1 && head[0] == pickleStart:
		err = file.readPlain(ctx, head)
	default:
		err = explainOther(source.Name(), head)
	}
	if err != nil {
		return nil, err
	}
	contents, err := file.list()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return contents, err
}

func explainOther(name string, head []byte) error {
	const tarMagicAt = 257
	if impostor := format.Impostor(name, head); impostor != nil {
		return impostor
	}
	if bytes.HasPrefix(head[min(len(head), tarMagicAt):], []byte("ustar")) {
		return fault.New(name, "a tar archive, such as torch's earliest releases wrote").
			WithCure("unpack it, or if it is such a checkpoint, load it in torch and save it again")
	}
	return fault.New(name, "not a PyTorch checkpoint").WithCure(nameCheckpoint)
}

func (s *saved) load(in *storage.Reader) (*pickle.Pickle, error) {
	loaded, err := pickle.Load(in)
	var problem *pickle.Error
	switch {
	case !errors.As(err, &problem):
		return loaded, err
	case problem.OverLimit:
		return nil, fault.New(s.Name(), "%v", problem).WithCure(saveStateDict)
	}
	return nil, fault.New(s.Name(), "%v", problem).WithCure(writeAgain)
}
