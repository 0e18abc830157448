package cli

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// tokenPattern is what an HTTP header can carry.
var tokenPattern = regexp.MustCompile(`^[!-~]+$`)

// accessToken is new for every launch, unless a file keeps it.
func accessToken(file string) (string, error) {
	if file == "" {
		return rand.Text(), nil
	}
	stored, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		stored = []byte(rand.Text() + "\n")
		err = os.WriteFile(file, stored, 0o600)
	}
	if err != nil {
		return "", storage.Explain(file, err)
	}
	token := strings.TrimSpace(string(text.ToUTF8(stored)))
	if !tokenPattern.MatchString(token) {
		return "", fault.New(file, "holds no token, which is one word of ASCII letters, digits and signs").
			WithCure("write one there, or delete the file to have one made")
	}
	return token, nil
}
