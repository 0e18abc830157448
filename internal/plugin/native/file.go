// Package native signs plugins that run outside the sandbox, and starts those whose signer the user trusts.
// docs/plugins/native.md specifies their file.
package native

import (
	"bytes"
	"crypto/ed25519"
	"encoding/binary"
	"encoding/json"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/trust"
)

const (
	// Suffix ends the name of a signed file by custom only.
	Suffix = ".tmplugin"

	// firstLine begins the signed bytes, so that no signature for another purpose, or another version, passes for one.
	firstLine = family + "1\n"
	family    = plugin.SignedMagic

	lengthBytes = 4
	leastBytes  = len(firstLine) + ed25519.PublicKeySize + lengthBytes + ed25519.SignatureSize
)

// Build is a plugin's executable for one platform.
type Build struct {
	Platform string // as Go names it: linux/amd64
	Code     []byte
}

// contents is the JSON that precedes the executables, which follow in its order.
type contents struct {
	Manifest json.RawMessage `json:"manifest"`
	Programs []entry         `json:"programs"`
}

type entry struct {
	Platform string `json:"platform"`
	Bytes    int    `json:"bytes"`
}

// Sign makes a plugin's file. It runs nothing.
func Sign(key ed25519.PrivateKey, manifest []byte, builds []Build) ([]byte, error) {
	listed := contents{Manifest: manifest}
	for _, build := range builds {
		if slices.ContainsFunc(listed.Programs, func(other entry) bool { return other.Platform == build.Platform }) {
			return nil, fault.New("", "two programs are for %s", build.Platform).WithCure("give one for each platform")
		}
		listed.Programs = append(listed.Programs, entry{build.Platform, len(build.Code)})
	}
	encoded, err := json.Marshal(listed)
	if err != nil {
		return nil, err
	}
	file := append([]byte(firstLine), key.Public().(ed25519.PublicKey)...)
	file = append(binary.LittleEndian.AppendUint32(file, uint32(len(encoded))), encoded...)
	for _, build := range builds {
		file = append(file, build.Code...)
	}
	return append(file, ed25519.Sign(key, file)...), nil
}

// IsSigned says whether a file begins as a signed plugin of any version does.
func IsSigned(file []byte) bool { return bytes.HasPrefix(file, []byte(family)) }

// verify returns the fingerprint of a file's signer, and the signed bytes that follow the key.
func verify(file []byte) (signer string, body []byte, err error) {
	const getAnother = "get a new copy from its author"
	switch {
	case !IsSigned(file) && (platformOf(file) != "" || bytes.HasPrefix(file, []byte("#!"))):
		return "", nil, fault.New("", "this is a program with no signature, so it was not run").
			WithCure("get a signed copy from its author, or if it is yours, build it for the sandbox with GOOS=wasip1 GOARCH=wasm, " +
				"or see `tmorph plugin sign --help`")
	case !IsSigned(file):
		return "", nil, fault.New("", "this is neither WebAssembly nor a signed plugin").
			WithCure("name a plugin's .wasm or %s file, or if this was one, %s", Suffix, getAnother)
	case len(file) < leastBytes:
		return "", nil, fault.New("", "it is cut short").WithCure(getAnother)
	case !bytes.HasPrefix(file, []byte(firstLine)):
		return "", nil, fault.New("", "it is signed in a form that this tmorph does not know").WithCure("update tmorph, or " + getAnother)
	}
	end := len(file) - ed25519.SignatureSize
	key := ed25519.PublicKey(file[len(firstLine):][:ed25519.PublicKeySize])
	if !ed25519.Verify(key, file[:end], file[end:]) {
		return "", nil, fault.New("", "it was altered after it was signed, so it was not run").WithCure(getAnother)
	}
	return trust.Fingerprint(key), file[len(firstLine)+len(key) : end], nil
}

// unpack reads what verify returned. The builds share its memory.
func unpack(body []byte) (manifest plugin.Manifest, builds []Build, err error) {
	malformed := fault.New("", "its list of contents does not fit it").WithCure("tell its author")
	length, rest := binary.LittleEndian.Uint32(body), body[lengthBytes:]
	var listed contents
	if int64(length) > int64(len(rest)) || json.Unmarshal(rest[:length], &listed) != nil {
		return manifest, nil, malformed
	}
	rest = rest[length:]
	for _, program := range listed.Programs {
		if program.Bytes < 0 || program.Bytes > len(rest) {
			return manifest, nil, malformed
		}
		builds, rest = append(builds, Build{program.Platform, rest[:program.Bytes]}), rest[program.Bytes:]
	}
	if len(rest) > 0 || len(builds) == 0 {
		return manifest, nil, malformed
	}
	if manifest, err = plugin.ParseManifest(listed.Manifest); err != nil {
		return manifest, nil, fault.New("", "%v", err).WithCure("get another build from its author, or a newer tmorph")
	}
	return manifest, builds, nil
}
