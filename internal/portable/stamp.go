package portable

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/storage"
)

const (
	sampleSize = 1 << 10
	// evenSamples lie from a file's first byte to its last, whatever it holds.
	evenSamples = 9
)

// Weights is one file of a model, as it is here and now.
type Weights struct {
	Name   string // from the model's folder
	File   storage.File
	SHA256 string // "" unless it is known without reading
}

// Stamp is what is recorded of a file of weights, to know it again on another machine.
type Stamp struct {
	Name, SHA256   string
	size, modified int64
	// identity and place are digests, so that a published file names no machine and no path.
	identity, place string
	samples         []sample
}

// sample is the hash of sampleSize bytes.
type sample struct {
	offset int64
	hash   uint64
}

// Digest is a short name for a text.
func Digest(text string) string { return fmt.Sprintf("%x", xxh3.HashString128(text).Bytes()) }

// IsRemote reports whether a read of the file may go over the network.
func (w Weights) IsRemote() bool { return w.File.Missing(storage.Span{Length: w.File.Size()}) > 0 }

// place is where the file lies, whatever it holds.
func (w Weights) place() string {
	host := ""
	if _, isLocal := w.File.(*storage.LocalFile); isLocal {
		host, _ = os.Hostname()
	}
	return Digest(host + " " + w.File.Name())
}

// Modified is when a file was last written, in Unix nanoseconds, or 0 if it does not tell.
func Modified(file storage.File) int64 {
	if dated, tells := file.(storage.Dated); tells && !dated.Modified().IsZero() {
		return dated.Modified().UnixNano()
	}
	return 0
}

func (w Weights) sampleSpan(offset int64) storage.Span {
	return storage.Span{Offset: offset, Length: min(sampleSize, w.File.Size()-offset)}
}

func (w Weights) hashAt(ctx context.Context, offset int64) (uint64, error) {
	data := make([]byte, w.sampleSpan(offset).Length)
	err := w.File.ReadAt(ctx, data, offset)
	return xxh3.Hash(data), err
}

// Stamp samples the file evenly, and at those of the offsets that are on this machine.
func (w Weights) Stamp(ctx context.Context, offsets []int64) (Stamp, error) {
	size := w.File.Size()
	stamp := Stamp{
		Name: w.Name, SHA256: w.SHA256, size: size, modified: Modified(w.File),
		identity: Digest(w.File.Identity()), place: w.place(),
	}
	offsets = slices.DeleteFunc(slices.Clone(offsets), func(at int64) bool {
		return at >= size || w.File.Missing(w.sampleSpan(at)) > 0
	})
	for i := range min(evenSamples, size) {
		offsets = append(offsets, max(size-sampleSize, 0)*i/(evenSamples-1))
	}
	slices.Sort(offsets)
	for _, offset := range slices.Compact(offsets) {
		hash, err := w.hashAt(ctx, offset)
		if err != nil {
			return stamp, err
		}
		stamp.samples = append(stamp.samples, sample{offset, hash})
	}
	return stamp, nil
}

// Likeness is what can be said of a stamp and a file.
type Likeness int

// The likenesses, from the least.
const (
	// Different content is certain.
	Different Likeness = iota
	// Touched is the very file that was stamped, with equal samples, which has been written or altered since.
	Touched
	// Alike is another file with equal samples. A change of a few values may lie between them.
	Alike
	// SameFile is the file that was stamped, as it was then.
	SameFile
	// SameHash is a file with an equal SHA-256.
	SameHash
)

// Compare reads at most so many samples, and none where a hash or an identity decides.
func (s *Stamp) Compare(ctx context.Context, w Weights, mostSamples int) (Likeness, error) {
	switch {
	case s.size != w.File.Size():
		return Different, nil
	case s.SHA256 != "" && s.SHA256 == w.SHA256:
		return SameHash, nil
	case s.SHA256 != "" && w.SHA256 != "":
		return Different, nil
	case s.identity == Digest(w.File.Identity()):
		return SameFile, nil
	case len(s.samples) == 0:
		return Different, nil
	}
	for _, one := range Spread(s.samples, mostSamples) {
		if hash, err := w.hashAt(ctx, one.offset); err != nil || hash != one.hash {
			return Different, err
		}
	}
	if s.place == w.place() {
		return Touched, nil
	}
	return Alike, nil
}

// KeptItsTime reports whether a file has the modification time that was recorded. Archives keep only its seconds.
func (s *Stamp) KeptItsTime(w Weights) bool {
	now := Modified(w.File)
	return now != 0 && (now == s.modified || now == wholeSeconds(s.modified))
}

func wholeSeconds(nanoseconds int64) int64 { return nanoseconds - nanoseconds%int64(time.Second) }

// CameWith reports whether weights may have been copied along with the reader's file: after that was made, and no
// later than its copy. An index that lies where it was written leaves no such time.
func (r *Reader) CameWith(w Weights) bool {
	copied, made := Modified(w.File), r.Written
	if copied == wholeSeconds(copied) {
		made = wholeSeconds(made)
	}
	return copied != 0 && made <= copied && copied <= Modified(r.file)
}

// Spread picks at most so many of all, evenly.
func Spread[T any](all []T, most int) []T {
	if len(all) <= most {
		return all
	}
	picked := make([]T, most)
	for i := range picked {
		picked[i] = all[(2*i+1)*len(all)/(2*most)]
	}
	return picked
}
