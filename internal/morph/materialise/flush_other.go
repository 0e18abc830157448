//go:build !linux

package materialise

import "os"

func reserve(*os.File, int64) error { return nil }

func beginFlush(*os.File) {}
