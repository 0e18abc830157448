package cli

import (
	"crypto/rand"
	"errors"
	"io/fs"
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
	stored, err := storage.Limit{Of: "a token", Bytes: 4 << 10}.ReadPath(file)
	if errors.Is(err, fs.ErrNotExist) {
		stored = []byte(rand.Text() + "\n")
		err = storage.CannotWrite(file, storage.WritePrivate(storage.FollowLink(file), stored))
	}
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text.ToUTF8(stored)))
	if !tokenPattern.MatchString(token) {
		return "", fault.New(file, "holds no token, which is one word of ASCII letters, digits and signs").
			WithCure("write one there, or delete the file to have one made")
	}
	return token, nil
}
