//go:build !linux

package native

func newCopy(name string, code []byte) (privateCopy, error) { return copyToFolder(name, code) }
