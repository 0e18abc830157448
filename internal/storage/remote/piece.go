package remote

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/storage"
)

const (
	// LargestPiece is the most bytes that a Receiver is handed at once from the network.
	LargestPiece = 8 << 20
	// Small enough that reading one value checks little else.
	blockSize = 4 << 10
	sumSize   = 8
)

// ErrUnusable says that bytes which were on disk are gone or damaged, and must be fetched again.
var ErrUnusable = errors.New("the cached bytes are unusable")

// piece is a run of a file's bytes on this machine.
//
// In the range cache it is a file named {offset}-{length}, which appears by rename and never changes: the bytes,
// then a checksum for each block of them. A checksum is seeded with the content's id and the block's offset, so it
// holds nowhere else. Every read checks, which is why writing needs neither a lock nor a sync.
type piece struct {
	storage.Span
	path string
	seed uint64
	// A piece of a download in progress lies at its own offset in that file, without checksums.
	inDownload bool
	leased     bool // deleted once nobody holds it
}

// Unfinished reads a download in progress at path.
func Unfinished(path string) Source { return piece{path: path, inDownload: true} }

func pieceName(span storage.Span) string { return fmt.Sprintf("%d-%d", span.Offset, span.Length) }

func parsePieceName(name string) (storage.Span, bool) {
	first, second, _ := strings.Cut(name, "-")
	offset, _ := strconv.ParseInt(first, 10, 64)
	length, _ := strconv.ParseInt(second, 10, 64)
	span := storage.Span{Offset: offset, Length: length}
	return span, length > 0 && length <= LargestPiece && span.End() > offset && name == pieceName(span)
}

func writePiece(folder string, seed uint64, offset int64, data []byte) (piece, error) {
	span := storage.Span{Offset: offset, Length: int64(len(data))}
	written := piece{Span: span, path: filepath.Join(folder, pieceName(span)), seed: seed}
	return written, storage.WritePrivateDisposable(written.path, data, written.sums(data, 0))
}

// sums returns the checksums of blocks, which begin at start within the piece.
func (p piece) sums(blocks []byte, start int64) []byte {
	sums := make([]byte, 0, (len(blocks)/blockSize+1)*sumSize)
	for block := range slices.Chunk(blocks, blockSize) {
		sums = binary.LittleEndian.AppendUint64(sums, xxh3.HashSeed(block, p.seed+uint64(p.Offset+start)))
		start += blockSize
	}
	return sums
}

// ReadAt takes an offset in the whole file, and fails only with ErrUnusable.
func (p piece) ReadAt(_ context.Context, into []byte, offset int64) error {
	stored, err := os.Open(p.path)
	if err != nil {
		return ErrUnusable
	}
	defer stored.Close()
	if p.inDownload {
		_, err = stored.ReadAt(into, offset)
	} else {
		err = p.readChecked(stored, into, offset-p.Offset)
	}
	if err != nil {
		return ErrUnusable
	}
	return nil
}

// readChecked reads whole blocks in place, and the blocks at the two ends by way of a copy.
func (p piece) readChecked(stored *os.File, into []byte, start int64) error {
	for len(into) > 0 {
		var n int
		var err error
		if skip := start % blockSize; skip == 0 && len(into) >= blockSize {
			n = len(into) - len(into)%blockSize
			err = p.readBlocks(stored, into[:n], start)
		} else {
			block := make([]byte, min(blockSize, p.Length-(start-skip)))
			err = p.readBlocks(stored, block, start-skip)
			n = copy(into, block[skip:])
		}
		if err != nil {
			return err
		}
		into, start = into[n:], start+int64(n)
	}
	return nil
}

func (p piece) readBlocks(stored *os.File, blocks []byte, start int64) error {
	if _, err := stored.ReadAt(blocks, start); err != nil {
		return err
	}
	found := p.sums(blocks, start)
	recorded := make([]byte, len(found))
	if _, err := stored.ReadAt(recorded, p.Length+start/blockSize*sumSize); err != nil {
		return err
	}
	if !slices.Equal(found, recorded) {
		return ErrUnusable
	}
	return nil
}
