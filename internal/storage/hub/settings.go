package hub

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/remote"
)

const defaultTimeout = 10 * time.Second

// Settings say which Hub to use, and how.
type Settings struct {
	Endpoint   string // such as https://huggingface.co
	Token      string // "" is anonymous
	CacheDir   string // the cache that is shared with huggingface_hub
	Offline    bool   // make no request
	NoSymlinks bool   // put real files in snapshots

	// How long the API, or a file, may send nothing before the request is given up. Zero is ten seconds.
	APITimeout, DownloadTimeout time.Duration

	// AllowDownload is asked before a whole file is downloaded because the server would not send a part of it.
	// Its error is returned to the reader. It may be called from many goroutines. Nil allows all.
	AllowDownload func(name string, bytes int64) error
	// Sleep waits between attempts. Nil uses the clock.
	Sleep func(ctx context.Context, wait time.Duration) error
}

// SettingsFromEnv reads the variables and the token file of huggingface_hub.
func SettingsFromEnv(getenv func(string) string) Settings {
	env := environment(getenv)
	home := cmp.Or(
		env.path("HF_HOME"),
		under(env.path("XDG_CACHE_HOME"), "huggingface"),
		under(env.userHome(), ".cache/huggingface"),
	)
	return Settings{
		Endpoint:        cmp.Or(strings.TrimRight(env.text("HF_ENDPOINT"), "/"), "https://huggingface.co"),
		Token:           env.token(cmp.Or(env.path("HF_TOKEN_PATH"), under(home, "token"))),
		CacheDir:        cmp.Or(env.path("HF_HUB_CACHE"), env.path("HUGGINGFACE_HUB_CACHE"), under(home, "hub")),
		Offline:         isTrue(cmp.Or(env.text("HF_HUB_OFFLINE"), env.text("TRANSFORMERS_OFFLINE"))),
		NoSymlinks:      isTrue(env.text("HF_HUB_DISABLE_SYMLINKS")),
		APITimeout:      remote.ParseSeconds(env.text("HF_HUB_ETAG_TIMEOUT")),
		DownloadTimeout: remote.ParseSeconds(env.text("HF_HUB_DOWNLOAD_TIMEOUT")),
	}
}

type environment func(string) string

func (env environment) text(name string) string { return strings.TrimSpace(env(name)) }

func (env environment) userHome() string {
	if runtime.GOOS == "windows" {
		return env("USERPROFILE")
	}
	return env("HOME")
}

// path expands ~ and $VAR as Python does: a variable that is not set stays as written.
func (env environment) path(name string) string {
	path := env(name)
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		path = cmp.Or(env.userHome(), "~") + path[1:]
	}
	return os.Expand(path, func(variable string) string { return cmp.Or(env(variable), "$"+variable) })
}

func (env environment) token(file string) string {
	if isTrue(env.text("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		return ""
	}
	token := cmp.Or(env.text("HF_TOKEN"), env.text("HUGGING_FACE_HUB_TOKEN"))
	if token == "" {
		stored, _ := storage.Limit{Of: "a token", Bytes: 64 << 10}.ReadPath(file)
		token = string(stored)
	}
	// Editors add line ends and byte order marks.
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r >= unicode.MaxASCII {
			return -1
		}
		return r
	}, token)
}

func under(folder, name string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, name)
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}
