package acceptance

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/project"
	"tensormorph/internal/testkit"
)

func (k *keptRelease) checkProject() {
	t := k.t
	saved := decoded(t, k.read("study.tmproj")).(map[string]any)
	delete(saved, "format")
	delete(saved, "version")

	k.useEmptyBucket()
	_, address := k.serve("study.tmproj")
	var opened api.Project
	testkit.Check(t, askServer(address, "/internal/project/open", api.Choice{Ref: k.file("study.tmproj")}, &opened))
	understood, err := json.Marshal(opened.Content)
	testkit.Check(t, err)
	wantHeld(t, "the open project", decoded(t, understood), saved)
	k.checkLinks(opened)

	edit := api.ProjectEdit{After: api.ProjectContent{Workspace: "compare"}}
	testkit.Check(t, askServer(address, "/internal/project/edit", edit, new(api.Project)))
	testkit.Check(t, askServer(address, "/internal/project/save", api.SaveRequest{}, new(api.Outcome)))
	saved["workspace"] = "compare"
	wantHeld(t, "the project, saved again", decoded(t, k.read("study.tmproj")), saved)
}

func (k *keptRelease) useEmptyBucket() {
	bucket := httptest.NewServer(http.NotFoundHandler())
	k.t.Cleanup(bucket.Close)
	k.setenv("AWS_ENDPOINT_URL", bucket.URL)
	k.setenv("AWS_ENDPOINT_URL_STS", bucket.URL)
	k.setenv("AWS_ACCESS_KEY_ID", "example")
	k.setenv("AWS_SECRET_ACCESS_KEY", "example")
}

// checkLinks wants each model sought where it was, and those that are kept open, with every spot in its place.
func (k *keptRelease) checkLinks(opened api.Project) {
	folder, err := filepath.EvalSymlinks(k.home)
	testkit.Check(k.t, err)
	isOpen := map[string]bool{}
	for i, link := range opened.Links {
		if want := strings.ReplaceAll(k.References[link.Model], "FOLDER/", folder+string(filepath.Separator)); link.Ref != want {
			k.t.Errorf("a model is sought at %s, want %s", link.Ref, want)
		}
		isOpen[link.Model] = link.State == "linked" && link.Open != ""
		if !isOpen[link.Model] && !slices.ContainsFunc(project.SourcesOf(opened.Content.Models[i]), needsMoreThanAFile) {
			k.t.Errorf("%s is %s: %v", link.Ref, link.State, link.Problem)
		}
	}
	if len(opened.Links) != len(k.References) {
		k.t.Errorf("%d models are sought, want %d", len(opened.Links), len(k.References))
	}
	for spot, key := range project.Spots(opened.Content) {
		if key != "" && isOpen[spot.Model] && opened.Addresses[key] != spot.Address {
			k.t.Errorf("%s leads to %q, want %s", key, opened.Addresses[key], spot.Address)
		}
	}
}

func needsMoreThanAFile(source api.ModelSource) bool {
	return source.Hub+source.URL+source.Git+source.Lob+source.Probe != ""
}
