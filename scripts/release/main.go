// Command release builds Tensormorph's archives and their checksums. One commit and one version of Go give the same
// bytes on any machine.
//
// Usage: go run ./scripts/release [-o FOLDER] [-targets NAME,…]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"tensormorph/internal/version"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	output := flag.String("o", "", "write into this `folder` (default: dist in the checkout)")
	names := flag.String("targets", "", "build only these, with commas between: host, "+strings.Join(targetNames(), ", "))
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("%q is no flag; name targets after -targets", flag.Arg(0))
	}
	if err := release(*output, *names); err != nil {
		log.Fatal(err)
	}
}

func release(output, names string) error {
	wanted, err := chooseTargets(names)
	if err != nil {
		return err
	}
	tools, err := newToolchain()
	if err != nil {
		return err
	}
	defer tools.close()
	if output == "" {
		output = filepath.Join(tools.checkout, "dist")
	}
	common, err := commonMembers(tools)
	if err != nil {
		return err
	}
	// Nothing is written until all is built. Git would take a new file in the checkout for a change, and stamp it into
	// the later programs.
	files := map[string][]byte{}
	var sums strings.Builder
	for _, one := range wanted {
		log.Printf("building %s", one)
		name, packed, err := archiveOf(tools, one, common)
		if err != nil {
			return fmt.Errorf("%s: %w", one, err)
		}
		files[name] = packed
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(packed), name)
	}
	files["SHA256SUMS"] = []byte(sums.String())
	if err := writeAll(output, files); err != nil {
		return err
	}
	fmt.Print(sums.String())
	log.Printf("wrote these and SHA256SUMS to %s", output)
	return nil
}

func archiveOf(tools *toolchain, one target, common []member) (name string, packed []byte, err error) {
	notices, err := noticesOf(tools, one)
	if err != nil {
		return "", nil, err
	}
	built, err := tools.build(one)
	if err != nil {
		return "", nil, err
	}
	contents := archive{folder: fmt.Sprintf("tensormorph-%s-%s", version.Number, one), made: built.committed}
	contents.members = append(contents.members, common...)
	contents.members = append(contents.members,
		member{path: one.program(), content: built.content, isExecutable: true},
		member{path: "THIRD-PARTY-NOTICES", content: notices},
	)
	if one.system == "windows" {
		packed, err = contents.zip()
		return contents.folder + ".zip", packed, err
	}
	packed, err = contents.tarGzip()
	return contents.folder + ".tar.gz", packed, err
}

func writeAll(folder string, files map[string][]byte) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
