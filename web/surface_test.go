package web

import (
	"io/fs"
	"os"
	"regexp"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/surface"
)

var (
	plainSetting = regexp.MustCompile(`(?:viewParam\(|dial: \{ key: )'(\w+)'`)
	// A choice's declaration goes on to the end of its statement.
	choiceSetting = regexp.MustCompile(`(?s)new (?:Choice|Setting)(?:<[^>]*>)?\(\s*'(\w+)'(.*?)\);\n`)
	choiceValue   = regexp.MustCompile(`value: '(\w+)'`)
)

// Bookmarks and links hold a view's settings under these keys, so a renamed one would be lost without a word.
func TestSurfaceOfTheViewsSettings(t *testing.T) {
	var lines []string
	testkit.Check(t, fs.WalkDir(os.DirFS("."), "src", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := os.ReadFile(path)
		for _, found := range plainSetting.FindAllStringSubmatch(string(source), -1) {
			lines = append(lines, found[1])
		}
		for _, found := range choiceSetting.FindAllStringSubmatch(string(source), -1) {
			lines = append(lines, found[1])
			for _, value := range choiceValue.FindAllStringSubmatch(found[2], -1) {
				lines = append(lines, found[1]+" = "+value[1])
			}
		}
		return err
	}))
	surface.Check(t, "setting", lines)
}
