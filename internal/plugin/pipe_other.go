//go:build !linux

package plugin

import "os"

func widen(*os.File) {}
