package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/storage"
)

// topic is a kind of thing that is remembered. Its number is the version of what is written.
type topic string

const (
	hashOfFile  topic = "sha256.1"
	branchOfRef topic = "branch.1"
)

// memory keeps short texts in small files, each with a checksum. What it loses can be found out again.
type memory struct {
	folder string
}

func (m *memory) path(about topic, key string) string {
	return filepath.Join(m.folder, fmt.Sprintf("%x.%s", xxh3.HashString128(key).Bytes(), about))
}

func record(key, value string) string {
	return fmt.Sprintf("%s\n%016x\n", value, xxh3.HashString(key+"\n"+value))
}

// get is "" for what is unknown or damaged.
func (m *memory) get(about topic, key string) string {
	content, _ := os.ReadFile(m.path(about, key))
	value, _, _ := strings.Cut(string(content), "\n")
	if string(content) != record(key, value) {
		return ""
	}
	return value
}

func (m *memory) put(about topic, key, value string) {
	if now := time.Now(); m.get(about, key) == value {
		_ = os.Chtimes(m.path(about, key), now, now) // so that it is not pruned as old
		return
	}
	_ = storage.WriteAtomic(m.path(about, key), []byte(record(key, value)))
}
