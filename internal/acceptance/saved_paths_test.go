package acceptance

import (
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
)

// oddFolder has other scripts, a decomposed accent, and every sign that means something in a reference, a pattern or a URL.
const oddFolder = "my 模型 моде\u0301ль c++ @1 a:b #2 100%d a..b [0]*?/"

// withLinks makes each link, with its folder, lead to a target that is spelt as given.
func (p *program) withLinks(targets map[string]string) *program {
	for link, target := range targets {
		testkit.Check(p.t, os.MkdirAll(filepath.Dir(p.file(link)), 0o755))
		testkit.Check(p.t, os.Symlink(target, p.file(link)))
	}
	return p
}

// valuesOf is all that a reference gives, less the reference itself.
func (p *program) valuesOf(ref string) string {
	var stats struct{ Tensors json.RawMessage }
	testkit.Check(p.t, json.Unmarshal([]byte(p.succeed("stats", ref, "--json")), &stats))
	return string(stats.Tensors)
}

func TestAnySpellingOfAPathOpensTheSameModel(t *testing.T) {
	p := newProgram(t).withFiles("", asUTF8).withFiles(oddFolder, asUTF8).withLinks(map[string]string{
		// Going by its spelling, far/inside/../base would be far/base, which is another model.
		"far/inside":            "../lora",
		"far/base":              "../tuned",
		"far/merge.yml":         "../merge.yml",
		"far/latest.index.json": "../base/model.safetensors.index.json",
		"far/lora.safetensors":  "../lora/adapter_model.safetensors",
	})
	for name, content := range smallWeights() {
		testkit.Write(t, p.file("upper/"+strings.Replace(name, "adapter_model.safetensors", "ADAPTER_MODEL.SAFETENSORS", 1)), content)
	}
	for name, content := range smallTexts {
		extension := filepath.Ext(name)
		testkit.Write(t, p.file("upper/"+strings.TrimSuffix(name, extension)+strings.ToUpper(extension)), []byte(content))
	}
	for plain, spellings := range map[string][]string{
		"base":        {oddFolder + "base/", oddFolder + "base/model-*-of-00002.safetensors", "far/inside/../base", "far/latest.index.json"},
		"base+lora":   {oddFolder + "base/+" + oddFolder + "lora/", "upper/base+upper/lora", "base+far/lora.safetensors"},
		"base..tuned": {oddFolder + "base.." + oddFolder + "tuned"},
		"merge.yml":   {oddFolder + "merge.yml/", "upper/merge.YML", "far/merge.yml"},
	} {
		want := p.valuesOf(plain)
		for _, spelling := range spellings {
			if got := p.valuesOf(spelling); got != want {
				t.Errorf("%q is not %s: %s", spelling, plain, got)
			}
		}
	}

	// A shell tells its programs the working folder as it was spelt.
	shell, args := p.throughShell(`cd far/inside && exec "$@"`, "diff", "../base", p.file("base"), "--exit-code")
	shell.succeed(args...)

	p.succeed("morph", oddFolder+"recipe.json", "-o", oddFolder+"merged/")
	if p.valuesOf(oddFolder+"merged/recipe.json") != p.valuesOf("recipe.json") {
		t.Error("the recipe beside an output gives another model")
	}
	p.succeed("morph", "upper/merge.YML", "-o", "lower")
	for _, name := range []string{"config.json", "tokenizer.json"} {
		if _, err := os.Stat(p.file("lower/" + name)); err != nil {
			t.Errorf("a morph has not passed on its input's file: %v", err)
		}
	}
}

func (p *program) wantSavedThrough(link, start string) {
	p.t.Helper()
	info, err := os.Lstat(p.file(link))
	testkit.Check(p.t, err)
	content, err := os.ReadFile(p.file(link))
	if info.Mode()&fs.ModeSymlink == 0 || !strings.HasPrefix(string(content), start) {
		p.t.Errorf("%s has the mode %v and begins %.20q (%v), want a link to %q", link, info.Mode(), content, err, start)
	}
}

func TestSavingThroughALinkLeavesItALink(t *testing.T) {
	p := newProgram(t).withFiles("", asUTF8)
	for _, output := range []struct {
		link, start string
		command     []string
	}{
		{"picture.PNG", "\x89PNG", []string{"render", "base", "embed.token", "--size", "320x320"}},
		{"values.NPY", "\x93NUMPY", []string{"export", "base", "embed.token"}},
		{"report.MD", "#", []string{"diff", "base", "tuned"}},
		{"run.TMRUN", "TMRUN", []string{"export", "demo:run@0", "/"}},
		{"pinned.JSON", "{", []string{"morph", "merge.yml"}},
	} {
		p.withLinks(map[string]string{output.link: oddFolder + output.link})
		p.succeed(append(output.command, "-o", output.link)...)
		p.wantSavedThrough(output.link, output.start)
	}
	p.succeed("info", oddFolder+"pinned.JSON")
	p.succeed("info", "demo:tuned+"+oddFolder+"run.TMRUN@0")

	p.fail([]string{"export", "base", "embed.token", "--format", "npy", "-o", "new.npy/"}, "the slash makes this a folder")
	p.fail([]string{"morph", "merge.yml", "-o", "MERGED.SAFETENSORS"}, "named like another file")
}

func TestALinkIntoTheHubsCacheIsNeverWrittenThrough(t *testing.T) {
	const blob = "hub/models--org--model/blobs/0123"
	p := newProgram(t).withFiles("", asUTF8).withLinks(map[string]string{"values.npy": blob})
	testkit.Write(t, p.file(blob), []byte("cached"))
	p.succeed("export", "base", "embed.token", "-o", "values.npy")
	if content, _ := os.ReadFile(p.file(blob)); string(content) != "cached" {
		t.Errorf("the cache now holds %.20q", content)
	}
}

func TestTheWorkbenchTakesPathsAsTheyArePasted(t *testing.T) {
	const cached = oddFolder + "models--org--model"
	p := newProgram(t).withFiles(oddFolder, asUTF8).withLinks(map[string]string{
		"latest.TMPROJ":       oddFolder + "kept.TMPROJ",
		cached + "/snapshots": "..",
	})
	testkit.Write(t, p.file(oddFolder+"wide.YML"), append([]byte{0xff, 0xfe}, strings.Join(strings.Split("merge_method\n", ""), "\x00")+"\x00"...))
	server, address := p.serve(oddFolder + "base+" + oddFolder + "lora")

	var folder api.Folder
	testkit.Check(t, askServer(address, "/internal/folder?path="+url.QueryEscape(`"~/`+oddFolder+`"`), nil, &folder))
	for _, name := range []string{"base", "models--org--model", "wide.YML"} {
		if !slices.ContainsFunc(folder.Entries, func(entry api.FolderEntry) bool { return entry.Name == name && entry.IsModel }) {
			t.Errorf("%s is not listed as a model: %+v", name, folder.Entries)
		}
	}

	testkit.Check(t, askServer(address, "/internal/project/save", api.SaveRequest{Path: ` "~/latest.TMPROJ"`}, new(any)))
	p.wantSavedThrough("latest.TMPROJ", "{")
	server.kill()

	_, address = p.serve("latest.TMPROJ")
	var project api.Project
	testkit.Check(t, askServer(address, "/internal/project", nil, &project))
	if len(project.Links) != 1 || project.Links[0].Open == "" {
		t.Errorf("the project's model is not open again: %+v", project.Links)
	}
}
