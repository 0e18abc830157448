// Open counts the bytes that a Hub model costs, with empty caches: to open it, to look at one tensor, and to do
// both again in a later run.
//
//	go run ./bench/open [MODEL [TENSOR]]
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/workspace"
)

func main() {
	flag.Parse()
	if err := run(cmp.Or(flag.Arg(0), "openai-community/gpt2"), cmp.Or(flag.Arg(1), "/layer/0/attn/o/weight")); err != nil {
		fmt.Fprintln(os.Stderr, "open:", err)
		os.Exit(2)
	}
}

func run(ref, tensor string) error {
	folder, err := os.MkdirTemp("", "tmorph-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	settings := workspace.SettingsFromEnv(os.Getenv)
	settings.CacheDir, settings.Hub.CacheDir = filepath.Join(folder, "own"), filepath.Join(folder, "hub")
	pinned, err := look(settings, ref, tensor)
	if err == nil {
		_, err = look(settings, pinned, tensor)
	}
	return err
}

func look(settings workspace.Settings, ref, tensor string) (pinned string, err error) {
	w := workspace.New(settings, nil)
	defer w.Close()
	m, err := w.Open(context.Background(), ref)
	if err != nil {
		return "", err
	}
	opening := w.Status().BytesFetched
	node, err := m.Node(tensor)
	if err != nil {
		return "", err
	}
	if err := m.Fetch(context.Background(), node); err != nil {
		return "", err
	}
	fmt.Printf("%s\n  opening %s bytes of weights fetched %s\n  %s, of %s bytes, fetched %s\n",
		ref, humanize.Comma(m.Graph.Root.Bytes), humanize.Comma(opening),
		node.Name, humanize.Comma(node.Bytes), humanize.Comma(w.Status().BytesFetched-opening))
	return m.Ref, nil
}
