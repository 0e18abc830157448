package analysis

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	// A result's file is this line, the result as a gob, and a checksum that is seeded with what it is the result of.
	cacheHeader  = "tensormorph analysis 1\n"
	checksumSize = 8
)

// CacheName is what users see the results of analyses under, in the memory budget.
const CacheName = "Analyses"

// Cache keeps results in memory, and in a folder for later runs. A damaged file is computed again, and a folder that
// cannot be written costs only time.
type Cache struct {
	folder   string
	memo     *schedule.Memo[resultKey, kept]
	computed atomic.Int64
}

type resultKey struct {
	of   tensor.Identity
	key  string
	kind reflect.Type
}

type kept struct {
	value any
	bytes int
}

// NewCache touches no file.
func NewCache(folder string, scheduler *schedule.Scheduler) *Cache {
	size := func(result kept) int64 { return int64(result.bytes) }
	return &Cache{folder: folder, memo: schedule.NewMemo[resultKey](scheduler, CacheName, size)}
}

// Close gives back the memory of a cache that ends before its scheduler does.
func (c *Cache) Close() { c.memo.Close() }

// Computed counts the results that this run has added, so it tells one state of the cache from another.
func (c *Cache) Computed() int { return int(c.computed.Load()) }

// Cached returns the result kept for some values under a key, or else does the work, once for all who ask meanwhile.
// The key holds all else that the result depends on, a version of the method included. Only what encoding/gob saves of
// T is kept, and nobody may change a result.
func Cached[T any](
	ctx context.Context, env *Env, of tensor.Identity, key string, work func(context.Context) (T, error),
) (T, error) {
	if env.Cache == nil {
		return work(ctx)
	}
	name, subject := resultKey{of, key, reflect.TypeFor[T]()}, subjectOf(ctx)
	result, err := env.Cache.memo.Do(ctx, name, func(ctx context.Context) (kept, error) {
		if saved, found := load[T](env.Cache, name); found {
			return saved, nil
		}
		value, err := work(WithSubject(ctx, subject))
		if err != nil {
			return kept{}, err
		}
		defer env.Cache.computed.Add(1)
		return env.Cache.save(name, value)
	})
	value, _ := result.value.(T)
	return value, err
}

// Recall returns what Cached has kept, and computes nothing.
func Recall[T any](env *Env, of tensor.Identity, key string) (value T, found bool) {
	if env.Cache == nil {
		return value, false
	}
	name := resultKey{of, key, reflect.TypeFor[T]()}
	result, found := env.Cache.memo.Get(name)
	if !found {
		if result, found = load[T](env.Cache, name); found {
			env.Cache.memo.Put(name, result)
		}
	}
	value, _ = result.value.(T)
	return value, found
}

// FolderOf holds the results of one source, which are pruned as one.
func (c *Cache) FolderOf(source string) string {
	hash := sha256.Sum256([]byte(source))
	return filepath.Join(c.folder, fmt.Sprintf("%x", hash[:16]))
}

func (c *Cache) place(name resultKey) (path string, seed uint64) {
	result := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %v", name.of.Source, name.of.Key, name.key, name.kind))
	path = filepath.Join(c.FolderOf(name.of.Source), fmt.Sprintf("%x.tmres", result[:16]))
	return path, binary.LittleEndian.Uint64(result[16:])
}

func (c *Cache) save(name resultKey, value any) (kept, error) {
	file := bytes.NewBufferString(cacheHeader)
	if err := gob.NewEncoder(file).Encode(value); err != nil {
		return kept{}, fmt.Errorf("saving the result of %s: %w", name.key, err)
	}
	path, seed := c.place(name)
	checksum := xxh3.HashSeed(file.Bytes()[len(cacheHeader):], seed)
	_ = storage.WriteDisposable(path, binary.LittleEndian.AppendUint64(file.Bytes(), checksum))
	return kept{value, file.Len()}, nil
}

func load[T any](c *Cache, name resultKey) (result kept, found bool) {
	path, seed := c.place(name)
	data, err := os.ReadFile(path)
	data, isCurrent := bytes.CutPrefix(data, []byte(cacheHeader))
	if err != nil || !isCurrent || len(data) < checksumSize {
		return result, false
	}
	payload, checksum := data[:len(data)-checksumSize], data[len(data)-checksumSize:]
	var value T
	if xxh3.HashSeed(payload, seed) != binary.LittleEndian.Uint64(checksum) ||
		gob.NewDecoder(bytes.NewReader(payload)).Decode(&value) != nil {
		return result, false
	}
	now := time.Now()
	_ = os.Chtimes(filepath.Dir(path), now, now) // pruning goes by last use
	return kept{value, len(payload)}, true
}
