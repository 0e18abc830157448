package server

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/openapi"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestTheDescriptionNamesExactlyTheOfferedRoutes(t *testing.T) {
	service := workspace.New(workspace.Settings{CacheDir: t.TempDir(), ConfigDir: t.TempDir()}, nil)
	defer service.Close()
	var offered patternList
	addRoutes(&offered, service, Options{})
	offered = slices.DeleteFunc(offered, func(pattern string) bool { return !strings.Contains(pattern, "/api/") })

	written, err := openapi.Describe()
	testkit.Check(t, err)
	var description struct{ Paths map[string]map[string]any }
	testkit.Check(t, json.Unmarshal(written, &description))
	var described patternList
	for path, methods := range description.Paths {
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(offered)
	slices.Sort(described)
	if !slices.Equal(offered, described) {
		t.Errorf("offered:   %q\ndescribed: %q", offered, described)
	}
}
