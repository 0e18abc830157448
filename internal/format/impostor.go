package format

import (
	"bytes"
	"regexp"
	"strconv"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
)

// DownloadAgain is the cure for most damage.
const DownloadAgain = "download or copy the file again"

var lfsSize = regexp.MustCompile(`\nsize (\d+)`)

// Impostor recognises, from a file's first bytes, the things that get saved in place of a model. It returns nil
// if the file is none of them.
func Impostor(name string, head []byte) *fault.Error {
	text := bytes.ToLower(bytes.TrimLeft(head[:min(len(head), 512)], "\xef\xbb\xbf \t\r\n"))
	switch {
	case len(head) == 0:
		return fault.New(name, "the file is empty").WithCure(DownloadAgain)
	case bytes.HasPrefix(text, []byte("version https://git-lfs")):
		return fault.New(name, "a Git LFS pointer, not the %sweights it stands for", pointedSize(text)).
			WithCure("run `git lfs pull` in the repository")
	case hasAnyPrefix(text, "<!doctype", "<html", "<head", "<body", "<?xml", "<error", "<!--"):
		return fault.New(name, "an HTML or XML page saved as a model, probably an error or a sign-in page").
			WithCure("download the file itself (on the Hub, a /resolve/ link and not /blob/), with a token if it is gated")
	case hasAnyPrefix(text, `{"error"`, "entry not found", "access to model", "invalid username", "repository not found"):
		return fault.New(name, "a server's error message saved as a model (%.60q)", bytes.TrimSpace(head)).
			WithCure("check the link and your token, then download the file again")
	case len(bytes.Trim(head, "\x00")) == 0:
		return fault.New(name, "the file begins with nothing but zeros, as an unfinished download does").
			WithCure(DownloadAgain)
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return fault.New(name, "a gzip archive").WithCure("unpack it first")
	case bytes.HasPrefix(head, []byte("\x89HDF")):
		return fault.New(name, "an HDF5 file, which tmorph does not read").WithCure("open the model in another format")
	}
	return nil
}

func pointedSize(pointer []byte) string {
	match := lfsSize.FindSubmatch(pointer)
	if match == nil {
		return ""
	}
	size, err := strconv.ParseUint(string(match[1]), 10, 64)
	if err != nil {
		return ""
	}
	return humanize.IBytes(size) + " of "
}

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if bytes.HasPrefix(text, []byte(prefix)) {
			return true
		}
	}
	return false
}
