// Package portable holds figures that travel between machines: the parts of an index or of a diff, and the index that
// is published with a model. It knows their one file format, and how to tell whether they belong to some weights.
//
// A file is a version line, the frames of every entry, the pages that list the entries, a manifest, and the manifest's
// length. All but the first and the last are sealed with a checksum. A key's hash says which page lists it, so one
// entry is found by reading the file's end and one page.
package portable

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/ledger"
	"tensormorph/internal/tensor"
)

const (
	magic   = "TMINDEX "
	version = 1

	checksumSize = 8
	trailerSize  = 4
	// A page lists about pageEntries entries, of some 200 bytes each.
	pageEntries = 256

	// Whatever a file claims, no more than this is allocated.
	largestPage, largestManifest = 1 << 20, 32 << 20
)

// The reasons why a file cannot be used. Each reads as the cause of a fault.
var (
	ErrDamaged = errors.New("it is damaged or cut short")
	ErrVersion = errors.New("it was written by a version of tmorph with another format")
)

func versionLine() []byte { return fmt.Appendf(nil, "%s%d\n", magic, version) }

// seal appends a payload and its checksum, which is seeded with what the payload is expected to be.
func seal(out, payload []byte, seed uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(out, payload...), xxh3.HashSeed(payload, seed))
}

func unseal(sealed []byte, seed uint64) ([]byte, error) {
	length := len(sealed) - checksumSize
	if length < 0 || binary.LittleEndian.Uint64(sealed[length:]) != xxh3.HashSeed(sealed[:length], seed) {
		return nil, ErrDamaged
	}
	return sealed[:length], nil
}

const manifestSeed = 0

func pageSeed(number int) uint64 { return uint64(number) + 1 }

func frameSeed(k ledger.Key, number int) uint64 { return k.Lo + uint64(number) }

func pageOf(k ledger.Key, pages int) int { return int(k.Hi % uint64(pages)) }

// Room is more than the frames of one matrix can take, and so the most that is read for it.
func Room(layout tensor.Layout) int64 {
	const smallGrids, valuesPerByte, normSize = 1 << 20, 8, 4
	return smallGrids + layout.Rows*layout.Cols/valuesPerByte + normSize*(layout.Rows+layout.Cols)
}
