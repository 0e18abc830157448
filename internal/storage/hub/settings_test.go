package hub_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"tensormorph/internal/storage/hub"
)

func TestSettingsFromEnv(t *testing.T) {
	home := t.TempDir()
	at := func(name string) string { return filepath.Join(home, name) }
	if err := os.WriteFile(at("token"), []byte("\ufeffhf_stored\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	type vars = map[string]string
	for _, test := range []struct {
		env    vars
		change func(*hub.Settings)
	}{
		{vars{"HF_HUB_OFFLINE": "0", "HF_HUB_ETAG_TIMEOUT": "soon"}, func(*hub.Settings) {}},
		{vars{"XDG_CACHE_HOME": at("xdg")}, func(s *hub.Settings) { s.CacheDir = at("xdg/huggingface/hub") }},
		{
			vars{"HF_HOME": "~", "XDG_CACHE_HOME": at("xdg")},
			func(s *hub.Settings) { s.CacheDir, s.Token = at("hub"), "hf_stored" },
		},
		{vars{"HUGGINGFACE_HUB_CACHE": "/old"}, func(s *hub.Settings) { s.CacheDir = "/old" }},
		{
			vars{"HF_HUB_CACHE": "$DISK/$UNSET", "DISK": "/disk", "HUGGINGFACE_HUB_CACHE": "/old"},
			func(s *hub.Settings) { s.CacheDir = "/disk/$UNSET" },
		},
		{vars{"HF_TOKEN_PATH": at("token")}, func(s *hub.Settings) { s.Token = "hf_stored" }},
		{vars{"HF_TOKEN_PATH": at("token"), "HUGGING_FACE_HUB_TOKEN": "old"}, func(s *hub.Settings) { s.Token = "old" }},
		{vars{"HF_TOKEN": " new\n", "HUGGING_FACE_HUB_TOKEN": "old"}, func(s *hub.Settings) { s.Token = "new" }},
		{vars{"HF_TOKEN": "new", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "yes"}, func(*hub.Settings) {}},
		{vars{"HF_ENDPOINT": "http://mirror/hf/"}, func(s *hub.Settings) { s.Endpoint = "http://mirror/hf" }},
		{vars{"HF_HUB_OFFLINE": "On"}, func(s *hub.Settings) { s.Offline = true }},
		{vars{"TRANSFORMERS_OFFLINE": "1"}, func(s *hub.Settings) { s.Offline = true }},
		{vars{"HF_HUB_DISABLE_SYMLINKS": "true"}, func(s *hub.Settings) { s.NoSymlinks = true }},
		{
			vars{"HF_HUB_DOWNLOAD_TIMEOUT": "300", "HF_HUB_ETAG_TIMEOUT": "1500000000"},
			func(s *hub.Settings) { s.DownloadTimeout, s.APITimeout = 5*time.Minute, 24*time.Hour },
		},
	} {
		test.env["HOME"], test.env["USERPROFILE"] = home, home
		want := hub.Settings{Endpoint: "https://huggingface.co", CacheDir: at(".cache/huggingface/hub")}
		test.change(&want)
		got := hub.SettingsFromEnv(func(name string) string { return test.env[name] })
		if !reflect.DeepEqual(got, want) {
			t.Errorf("with %v\n got %+v\nwant %+v", test.env, got, want)
		}
	}
}
