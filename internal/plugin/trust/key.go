// Package trust makes and reads Ed25519 keys, and keeps those that the user has chosen to trust.
package trust

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// The endings of the files that NewKey writes.
const (
	PrivateSuffix = ".key"
	PublicSuffix  = ".pub"
)

const (
	privateBlock = "PRIVATE KEY"
	publicBlock  = "PUBLIC KEY"

	fingerprintBytes = 16
	longestKeyFile   = 64 << 10
	makeOne          = "make one with `tmorph plugin keygen`"
)

// Fingerprint is the first half of the SHA-256 of a key's DER, in hexadecimal.
func Fingerprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256(publicDER(key))
	return hex.EncodeToString(sum[:fingerprintBytes])
}

func publicDER(key ed25519.PublicKey) []byte {
	der, _ := x509.MarshalPKIXPublicKey(key) // It fails only for other kinds of key.
	return der
}

func publicPEM(key ed25519.PublicKey) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: publicBlock, Bytes: publicDER(key)})
}

// NewKey writes a private key and its public half to two files that begin with stem. It overwrites neither.
func NewKey(stem string) (ed25519.PublicKey, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return nil, err
	}
	if err := create(stem+PrivateSuffix, 0o600, pem.EncodeToMemory(&pem.Block{Type: privateBlock, Bytes: der})); err != nil {
		return nil, err
	}
	if err := create(stem+PublicSuffix, 0o644, publicPEM(public)); err != nil {
		_ = os.Remove(stem + PrivateSuffix) // It was made just now, and would not match that file.
		return nil, err
	}
	return public, nil
}

func create(path string, mode fs.FileMode, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fault.New(path, "this file exists, and a key is never overwritten").WithCure("choose another name")
	}
	if err != nil {
		return storage.Explain(path, err)
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(path)
		return storage.Explain(path, err)
	}
	return nil
}

// ReadPrivate reads a key in PKCS #8, as openssl writes it too.
func ReadPrivate(path string) (ed25519.PrivateKey, error) {
	block, err := readPEM(path)
	switch {
	case err != nil:
		return nil, err
	case block.Type == publicBlock:
		return nil, fault.New(path, "this is a public key, which cannot sign").WithCure("name the %s file", PrivateSuffix)
	case block.Type == "ENCRYPTED "+privateBlock:
		return nil, fault.New(path, "this key is encrypted").WithCure("pipe `openssl pkey -in FILE` into --key /dev/stdin")
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	if key, isEd25519 := parsed.(ed25519.PrivateKey); isEd25519 {
		return key, nil
	}
	return nil, fault.New(path, "this is not an Ed25519 private key in PKCS #8").WithCure(makeOne)
}

// ReadPublic reads a key as `openssl pkey -pubout` writes it.
func ReadPublic(path string) (ed25519.PublicKey, error) {
	block, err := readPEM(path)
	switch {
	case err != nil:
		return nil, err
	case block.Type == privateBlock:
		return nil, fault.New(path, "this is a private key, which only its owner should have").WithCure("name the %s file", PublicSuffix)
	}
	parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
	if key, isEd25519 := parsed.(ed25519.PublicKey); isEd25519 {
		return key, nil
	}
	return nil, fault.New(path, "this is not an Ed25519 public key").WithCure("ask the plugin's author for their %s file", PublicSuffix)
}

func readPEM(path string) (*pem.Block, error) {
	content, err := storage.Limit{Of: "a key", Bytes: longestKeyFile}.ReadPath(path)
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode([]byte(text.Decode(content))); block != nil {
		return block, nil
	}
	return nil, fault.New(path, "this is not a key in PEM").WithCure("name a file that `tmorph plugin keygen` wrote")
}
