package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"tensormorph/internal/stats"
)

// formatVersion rises with any change to the bytes or to what a figure means. Files of another version lie in
// other folders, and age out.
const formatVersion = 1

var (
	tableHeader = fmt.Appendf(nil, "TMIDX %d\n", formatVersion)
	tilesHeader = fmt.Appendf(nil, "TMTILES %d\n", formatVersion)
)

// key names one matrix of one tensor of one source.
type key = xxh3.Uint128

// record is a frame of the .tmidx: a matrix's profile, and where its frames lie in the .tmtiles.
type record struct {
	profile        stats.Profile
	offset, length int64 // length is 0 if the tiles could not be written
}

// store is the index of one source. Its files only grow, under a lock that other processes honour, and tiles are
// written before the record that points at them. So an interrupted index resumes, and a torn end is dropped.
type store struct {
	folder string
	seed   uint64

	writing sync.Mutex // guards believed, and the files within this process
	// believed is the length of the .tmidx that has been read and found whole.
	believed int64

	mu      sync.RWMutex
	records map[key]*record
}

func openStore(root, source string) *store {
	hash := xxh3.HashString128(fmt.Sprint(formatVersion, " ", source))
	s := &store{
		folder:  filepath.Join(root, fmt.Sprintf("%x", hash.Bytes())),
		seed:    hash.Lo,
		records: map[key]*record{},
	}
	if table, err := os.Open(s.tablePath()); err == nil {
		defer table.Close()
		_ = s.catchUp(table) // what cannot be read is rebuilt
		now := time.Now()
		_ = os.Chtimes(s.folder, now, now) // pruning goes by last use
	}
	return s
}

func (s *store) tablePath() string { return filepath.Join(s.folder, "index.tmidx") }

func (s *store) tilesPath() string { return filepath.Join(s.folder, "index.tmtiles") }

func (s *store) lookup(k key) *record {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records[k]
}

func (s *store) remember(k key, r *record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records[k] = r
}

// catchUp reads the records that follow those already believed, as far as they are whole.
func (s *store) catchUp(table *os.File) error {
	info, err := table.Stat()
	if err != nil {
		return err
	}
	if info.Size() < s.believed {
		s.believed = 0
	}
	data := make([]byte, info.Size()-s.believed)
	if _, err := table.ReadAt(data, s.believed); err != nil {
		return err
	}
	if s.believed == 0 {
		var ok bool
		if data, ok = bytes.CutPrefix(data, tableHeader); !ok {
			return nil
		}
	}
	for {
		s.believed = info.Size() - int64(len(data))
		payload, rest, ok := cutFrame(data, s.seed)
		if !ok || !s.takeRecord(payload) {
			return nil
		}
		data = rest
	}
}

func (s *store) takeRecord(payload []byte) bool {
	d := decoder{rest: payload}
	k := key{Hi: binary.LittleEndian.Uint64(d.bytes(8)), Lo: binary.LittleEndian.Uint64(d.bytes(8))}
	r := &record{offset: d.count(), length: d.count()}
	d.profile(&r.profile)
	if d.finish() != nil {
		return false
	}
	s.remember(k, r)
	return true
}

// save keeps the profile in memory even if it fails.
func (s *store) save(k key, matrix *scanned) error {
	r := &record{profile: matrix.profile}
	err := s.write(k, r, encodeTiles(k, matrix))
	s.remember(k, r)
	return err
}

// A matrix's frames in the .tmtiles are its norms, then its levels from the finest.
const normsFrame, firstLevelFrame = 0, 1

func frameSeed(k key, frame int) uint64 { return k.Lo + uint64(frame) }

func encodeTiles(k key, matrix *scanned) []byte {
	unit := matrix.profile.AbsMax()
	if unit == 0 {
		unit = 1
	}
	const usualBlockBytes = 80
	size := 4*(len(matrix.norms.Rows)+len(matrix.norms.Cols)) + 2*usualBlockBytes*len(matrix.levels[0].Blocks)
	out := appendFrame(make([]byte, 0, size), frameSeed(k, normsFrame), func(out []byte) []byte {
		return appendNorms(out, matrix.norms, unit)
	})
	for i, grid := range matrix.levels {
		out = appendFrame(out, frameSeed(k, firstLevelFrame+i), func(out []byte) []byte { return appendGrid(out, grid) })
	}
	return out
}

func (s *store) write(k key, r *record, tiles []byte) (err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := os.MkdirAll(s.folder, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.folder, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if r.offset, err = s.appendTiles(tiles); err != nil {
		return err
	}
	r.length = int64(len(tiles))
	return s.appendRecord(k, r)
}

func (s *store) appendTiles(tiles []byte) (offset int64, err error) {
	file, err := os.OpenFile(s.tilesPath(), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if offset, err = file.Seek(0, io.SeekEnd); err != nil {
		return 0, err
	}
	if offset == 0 {
		offset, tiles = int64(len(tilesHeader)), append(bytes.Clone(tilesHeader), tiles...)
	}
	_, err = file.Write(tiles)
	return offset, err
}

func (s *store) appendRecord(k key, r *record) (err error) {
	table, err := os.OpenFile(s.tablePath(), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	if err := s.catchUp(table); err != nil {
		return err
	}
	var out []byte
	if s.believed == 0 {
		out = bytes.Clone(tableHeader)
	}
	out = appendFrame(out, s.seed, func(out []byte) []byte {
		out = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(out, k.Hi), k.Lo)
		out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(r.offset)), uint64(r.length))
		return appendProfile(out, &r.profile)
	})
	if _, err := table.WriteAt(out, s.believed); err != nil {
		return err
	}
	s.believed += int64(len(out))
	return table.Truncate(s.believed)
}

// read decodes one of a matrix's frames in the .tmtiles.
func (s *store) read(k key, frame int, decode func(*decoder)) error {
	r := s.lookup(k)
	if r == nil {
		return errDamaged
	}
	file, err := os.Open(s.tilesPath())
	if err != nil {
		return err
	}
	defer file.Close()
	payload, err := readFrame(io.NewSectionReader(file, r.offset, r.length), frame, frameSeed(k, frame))
	if err != nil {
		return err
	}
	d := decoder{rest: payload}
	decode(&d)
	return d.finish()
}
