package stacking_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/stacking"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const families = "../../adapter/testdata"

// family has the config, the names and the shapes that transformers saved for scripts/fixtures/families.py.
func family(t *testing.T, name, label string) *form.Model {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(families, name+".json"))
	testkit.Check(t, err)
	var saved struct {
		Config  map[string]any
		Tensors []json.RawMessage
	}
	testkit.Check(t, json.Unmarshal(data, &saved))
	contents := form.Contents{Label: label, Config: saved.Config}
	for _, row := range saved.Tensors {
		var stored, dtype string
		var shape tensor.Shape
		testkit.Check(t, json.Unmarshal(row, &[]any{&stored, &dtype, &shape}))
		contents.Tensors = append(contents.Tensors, unread(label, stored, shape))
	}
	return form.New(contents)
}

func unread(label, name string, shape tensor.Shape) form.Tensor {
	file := storage.NewMemoryFile(name, nil) // stacking reads no values
	values := tensor.NewStored(file, label+":"+name, 0, tensor.F32, shape)
	origins := []form.Origin{{Input: label, Name: name, Values: values}}
	return form.Tensor{Entry: model.Entry{Name: name, Tensor: values}, WrittenAs: tensor.F32, Origins: origins}
}

// configured removes the settings that are null.
func configured(t *testing.T, m *form.Model, settings string) *form.Model {
	t.Helper()
	contents := m.Contents
	contents.Config = form.CloneConfig(m.Config)
	testkit.Check(t, json.Unmarshal([]byte(settings), &contents.Config))
	maps.DeleteFunc(contents.Config, func(_ string, value any) bool { return value == nil })
	return form.New(contents)
}

// edited drops a tensor whose name the edit empties.
func edited(m *form.Model, edit func(*form.Tensor)) *form.Model {
	contents := m.Contents
	contents.Tensors = nil
	for _, own := range m.Tensors {
		if edit(&own); own.Name != "" {
			contents.Tensors = append(contents.Tensors, own)
		}
	}
	return form.New(contents)
}

func without(m *form.Model, part string) *form.Model {
	return edited(m, func(own *form.Tensor) {
		if strings.Contains(own.Name, part) {
			own.Name = ""
		}
	})
}

func layers(m *form.Model, start, end int64) stacking.Slice {
	return stacking.Slice{Operand: recipe.Operand{From: m.Label, Layers: &[2]int64{start, end}}, Model: m}
}

func stack(t *testing.T, module string, parts ...stacking.Slice) (*form.Model, []error) {
	t.Helper()
	var notices []error
	m, err := stacking.Stack(parts, module, func(notice error) { notices = append(notices, notice) })
	testkit.Check(t, err)
	return m, notices
}

func refusal(module string, parts ...stacking.Slice) error {
	_, err := stacking.Stack(parts, module, func(error) {})
	return err
}

// wantSources takes, by name, where each tensor's values come from, or "" for one that must be absent.
func wantSources(t *testing.T, m *form.Model, want map[string]string) {
	t.Helper()
	for name, source := range want {
		var got, origin string
		if own, found := m.ByName()[name]; found {
			got, origin = own.Tensor.Identity().Source, own.Origins[0].Input+":"+own.Origins[0].Name
		}
		if got != source || origin != source {
			t.Errorf("%s is %q with the origin %q, want %q", name, got, origin, source)
		}
	}
}

func wantSettings(t *testing.T, config map[string]any, settings string) {
	t.Helper()
	var want map[string]any
	testkit.Check(t, json.Unmarshal([]byte(settings), &want))
	for key, value := range want {
		if got, want := string(formtest.JSON(t, config[key])), string(formtest.JSON(t, value)); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
}
