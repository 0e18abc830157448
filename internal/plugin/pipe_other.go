//go:build !linux

package plugin

import (
	"io"
	"os"
)

func requestWriter(pipe *os.File) io.Writer { return pipe }
